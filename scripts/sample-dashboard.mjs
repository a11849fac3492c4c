// Serves the dashboard on sample data in a scratch folder. Given a folder, it saves a picture of every view there
// instead, in light, dark and narrow; names after the folder pick among the pictures.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { build } from "esbuild";
import { launchChromium } from "../test/support/chromium.mjs";

const [pictures, ...wanted] = process.argv.slice(2);
const THEMES = {
  light: { colorScheme: "light", viewport: { width: 1200, height: 760 } },
  dark: { colorScheme: "dark", viewport: { width: 1200, height: 760 } },
  narrow: { colorScheme: "light", viewport: { width: 375, height: 760 } },
};

async function takePictures(url, views, env) {
  const browser = await launchChromium(env);
  for (const [look, options] of Object.entries(THEMES)) {
    const page = await browser.newPage(options);
    await page.goto(url);

    for (const [view, path] of Object.entries(views)) {
      const name = `${view}-${look}`;
      if (wanted.length && !wanted.some((part) => name.includes(part))) continue;
      await page.goto(new URL(path, url).href);
      await page.getByText("Daemon running").waitFor();
      await page.locator("main:not(:has(.loading))").waitFor();
      await page.screenshot({ path: join(pictures, `${name}.png`), fullPage: true, animations: "disabled" });
    }
  }
  await browser.close();
}

const bundle = { bundle: true, platform: "node", format: "esm", packages: "external" };
await build({ ...bundle, entryPoints: ["bench/support/seed/index.ts"], outfile: "bench/.seed.mjs" });
const { seedSample } = await import("../bench/.seed.mjs");

const root = realpathSync(mkdtempSync(join(tmpdir(), "sample-")));
const env = { PATH: process.env.PATH, HOME: root, GOAL_HOME: join(root, "state") };
const sample = await seedSample(root, env);
const command = ["dist/goal.js", "-C", root, "ui", "--port=0", "--no-open", "--json"];
const server = spawn(process.execPath, command, { env, stdio: ["ignore", "pipe", "inherit"] });

try {
  const { url } = JSON.parse((await once(createInterface(server.stdout), "line"))[0]);
  if (pictures) await takePictures(url, sample.views, env);
  else {
    console.log(`Sample data is at ${url} until you press Ctrl-C.`);
    await once(process, "SIGINT");
  }
} finally {
  server.kill();
  sample.close();
  rmSync(root, { recursive: true, force: true });
}
