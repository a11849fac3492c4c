import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { GOAL } from "../support/world.ts";

test("the command requires no ES module, which Node before 20.19 cannot", () => {
  const bundle = readFileSync(join(dirname(GOAL), "command.js"), "utf8");
  const names = new Set([...bundle.matchAll(/\brequire\("([^"]+)"\)/g)].map(([, name]) => name));
  for (const [, chunk] of bundle.matchAll(/^"([^"]+)"\(require,/gm)) names.delete(chunk);
  expect(names).toContain("@anthropic-ai/sdk");

  const flags = process.features.require_module ? ["--no-experimental-require-module"] : [];
  const script = `for (const name of ${JSON.stringify([...names])}) require(name)`;
  execFileSync(process.execPath, [...flags, "-e", script], { cwd: dirname(GOAL), env: {} });
});
