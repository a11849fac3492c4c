import { expect, test } from "vitest";
import { scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, linkPackages, prepareChecks, testOutcomes } from "../../../../test/support/toolchains.ts";

const suite = (header) => `${header}
describe("math", () => {
  it("adds", () => {});
  it("divides", () => assert.equal(6 / 2, 4));
  it.skip("later", () => {});
});
`;
const EXPECTED = ["fail a.test.js math > divides", "pass a.test.js math > adds", "skip a.test.js math > later"];
const ASSERT = 'const assert = require("node:assert");';
const NODE_TEST = `${ASSERT} const { describe, it } = require("node:test");`;

function project(context, script, files, packages = []) {
  const root = scratch({ "package.json": { scripts: { test: script } }, ...files });
  linkPackages(context, root, packages);
  return root;
}

test.for([
  ["node's runner", "node --test", NODE_TEST, []],
  ["node's runner with a reporter of its own", "node --test --test-reporter=dot", NODE_TEST, []],
  ["jest under the script's own NODE_OPTIONS", "NODE_OPTIONS=--no-warnings jest", ASSERT, ["jest"]],
  ["vitest amid other steps", "true && vitest --globals && true", 'import assert from "node:assert";', ["vitest"]],
])(
  "%s gives tests by name, and a file that cannot load as a finding",
  { tags: "tools" },
  async ([, script, header, packages], context) => {
    const files = { "a.test.js": suite(header), "b.test.js": 'throw new TypeError("no database");' };
    const result = await (await prepareChecks(project(context, script, files, packages))).run("test");

    expect(testOutcomes(result)).toEqual(EXPECTED);
    expect(result.tests.find(({ status }) => status === "fail").message).toMatch(/3[^/]*4|4[^/]*3/);
    expect(findingLocations(result)).toEqual(["b.test.js:null suite"]);
    expect(result.findings[0].message).toContain("no database");
    expect(result).toMatchObject({ passed: false, empty: false, stoppedEarly: true });
  },
);

test.for([
  ["node --test", NODE_TEST, []],
  ["jest", ASSERT, ["jest"]],
])("%s: an early exit leaves no tests", { tags: "tools" }, async ([script, header, packages], context) => {
  const root = project(context, script, { "a.test.js": suite(`${header} process.exit(0);`) }, packages);
  expect(await (await prepareChecks(root, { sandbox: "off" })).run("test")).toMatchObject({ tests: [], empty: true });
});

test("a failing test counts although the script hides the exit code", async (context) => {
  const root = project(context, "node --test || true", { "a.test.js": suite(NODE_TEST) });
  const result = await (await prepareChecks(root, { sandbox: "off" })).run("test");

  expect(testOutcomes(result)).toEqual(EXPECTED);
  expect(result).toMatchObject({ exitCode: 0, passed: false });
});

test("tests behind a failing compiler are not known to be missing", { tags: "tools" }, async (context) => {
  const files = { "tsconfig.json": { compilerOptions: { types: [], lib: ["es5"] } }, "a.ts": "const a: 1 = 2;" };
  const root = project(context, "tsc --noEmit && node --test", files, ["typescript@7"]);
  const result = await (await prepareChecks(root)).run("test");

  expect(findingLocations(result)).toEqual(["a.ts:1 TS2322"]);
  expect(result).toMatchObject({ empty: false, stoppedEarly: true });
});
