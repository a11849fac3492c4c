import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import ts from "typescript";
import { bundleCommand } from "./bundle-command.mjs";

const shared = { bundle: true, platform: "node", target: "node20", packages: "external", logLevel: "warning" };

/** Code that is bundled has to bring its licence along. */
const licences = (...names) => names.map((name) => `/*! ${name}\n${readLicence(`node_modules/${name}`)}*/`).join("\n");

function readLicence(folder) {
  const file = readdirSync(folder).find((name) => /^license/i.test(name));
  return readFileSync(`${folder}/${file}`, "utf8");
}

/** As a dependency, this package would need Node 20.19, which can `require` a module. Bundled, it does not. */
const bundleDecoder = {
  name: "decoder",
  setup({ onResolve }) {
    onResolve({ filter: /^@exodus\/bytes\// }, ({ path }) => ({ path: createRequire(import.meta.url).resolve(path) }));
  },
};

rmSync("dist", { recursive: true, force: true });
await Promise.all([
  bundleCommand(resolve("dist")),
  // Split, so that a program loads only what it uses.
  build({
    ...shared,
    entryPoints: ["src/frontends/library/index.ts"],
    outExtension: { ".js": ".mjs" },
    outdir: "dist",
    format: "esm",
    splitting: true,
    plugins: [bundleDecoder],
  }),
  build({
    ...shared,
    entryPoints: ["src/workspace/sandbox/runtime/launcher.ts"],
    outfile: "dist/sandbox-launcher.mjs",
    format: "esm",
  }),
  // One file, because only that file is mounted into the sandbox.
  build({ ...shared, entryPoints: ["src/attempt/executors/fixers/typescript/main.ts"], outfile: "dist/fix-types.cjs" }),
  build({
    entryPoints: {
      page: "src/frontends/web/page/main.tsx",
      index: "src/frontends/web/page/index.html",
      icon: "src/frontends/web/page/icon.svg",
    },
    outdir: "dist/page",
    loader: { ".html": "copy", ".svg": "copy" },
    target: "es2022",
    format: "esm",
    bundle: true,
    minify: true,
    logLevel: "warning",
    banner: { js: licences("pretty-ms", "parse-ms", "preact", "uplot", "marked", "eventsource", "eventsource-parser") },
  }),
]);

const pageBytes = gzipSync(readFileSync("dist/page/page.js")).length;
if (pageBytes > 100_000) throw new Error(`The page's script is ${pageBytes} bytes gzipped, and the limit is 100,000.`);

// The library's types are all in these two files, so nothing internal is declared.
const DECLARED = { "index.d.mts": "src/frontends/library/index.ts", "public.d.mts": "src/base/extensions/public.ts" };
for (const [name, source] of Object.entries(DECLARED)) {
  const { outputText, diagnostics } = ts.transpileDeclaration(readFileSync(source, "utf8"), {});
  if (diagnostics.length) throw new Error(`${source}: ${diagnostics[0].messageText}`);
  writeFileSync(`dist/${name}`, outputText.replace(/"[./\w]+\/public\.ts"/g, '"./public.mjs"'));
}
