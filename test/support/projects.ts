import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { call } from "./model-server/index.ts";

export const write = (path, content) => call("write_file", { path, content });
export const edit = (path, old_text, new_text) => call("edit_file", { path, old_text, new_text });
export const shell = (command, more) => call("run_command", { command, ...more });

/** A script that gives these replies in every conversation, and then "Done.". */
export const inEveryConversation =
  (...replies) =>
  (request) =>
    replies[request.turn];

/** Copies TypeScript into a project. It leaves out the large files that no test project uses. */
export function installTypeScript(folder) {
  const unused = /(typescript\.(js|d\.ts)|tsserver.*|lib\.(dom|webworker).*|lib\/[a-z]{2}(-[a-z]{2})?)$/;
  const from = join(import.meta.dirname, "../../node_modules/typescript");
  cpSync(from, join(folder, "node_modules/typescript"), { recursive: true, filter: (path) => !unused.test(path) });
  mkdirSync(join(folder, "node_modules/.bin"));
  symlinkSync("../typescript/bin/tsc", join(folder, "node_modules/.bin/tsc"));
}

export const TSCONFIG = {
  compilerOptions: { strict: true, noEmit: true, lib: ["es5"], module: "preserve", types: [], skipLibCheck: true },
  include: ["src"],
};

/** A type error that no fixer repairs. */
export const TYPE_ERROR = 'export const port: number = "80";\n';
export const TYPE_ERROR_FIXED = "export const port: number = 80;\n";

export const typeScriptProject = (files = { "src/port.ts": TYPE_ERROR }) => ({
  files: {
    "package.json": { name: "sample", type: "module", scripts: { typecheck: "tsc" } },
    "tsconfig.json": TSCONFIG,
    ...files,
  },
  install: installTypeScript,
});

export const SUM = "export const sum = (a, b) => a + b;\n";

/** Returns a file for Node's test runner. `assertions` maps each test's name to an expression about `lib`. */
export const testFile = (assertions) =>
  [
    'import assert from "node:assert";\nimport { test } from "node:test";\nimport * as lib from "../lib.js";\n',
    ...Object.entries(assertions).map(
      ([name, expression]) => `test("${name}", () => {\n  assert.ok(${expression});\n});\n`,
    ),
  ].join("\n");

export const testedProject = (files) => ({
  files: {
    "package.json": { name: "sample", type: "module", scripts: { test: "node --test" } },
    "lib.js": SUM,
    "test/sum.test.js": testFile({ sums: "lib.sum(2, 3) === 5" }),
    ...files,
  },
});
