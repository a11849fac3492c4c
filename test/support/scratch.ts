import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** Creates a temporary folder with these files, and removes it when the current test ends. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "goal-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  put(folder, files);
  return folder;
}

/** Writes files. Objects become JSON, and a file that starts with `#!` is executable. */
export function put(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = join(folder, name);
    const data = typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, data, { mode: String(data).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/**
 * Skips the test, and says why, unless this shell command succeeds. In CI it fails the test instead. The test must have
 * the tag "tools", which keeps it out of `npm test`.
 */
export function needs(context, command) {
  if (!context.task.tags.includes("tools")) throw new Error('Add { tags: "tools" } to a test that calls `needs`.');
  if (spawnSync("sh", ["-c", command], { stdio: "ignore" }).status === 0) return;
  const why = `this test needs \`${command}\` to work`;
  if (process.env.CI) throw new Error(why);
  console.warn(`Skipped "${context.task.name}": ${why}`);
  context.skip(why);
}
