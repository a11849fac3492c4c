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
  [
    "vitest by its path",
    "node node_modules/vitest/dist/cli.js --globals",
    'import assert from "node:assert";',
    ["vitest"],
  ],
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

test("a failing compiler before a runner without tests is a failure, and not an empty check", {
  tags: "tools",
}, async (context) => {
  const files = { "tsconfig.json": { compilerOptions: { types: [], lib: ["es5"] } }, "a.ts": "const a: 1 = 2;" };
  const root = project(context, "tsc --noEmit && node --test", files, ["typescript@7"]);
  const result = await (await prepareChecks(root)).run("test");

  expect(findingLocations(result)).toEqual(["a.ts:1 TS2322"]);
  expect(result).toMatchObject({ empty: false, passed: false });
});

test("a runner that another program starts gives tests by name", { tags: "tools" }, async (context) => {
  const files = { "a.test.js": suite(ASSERT), "check.sh": "jest" };
  const result = await (await prepareChecks(project(context, "sh check.sh", files, ["jest"]))).run("test");

  expect(testOutcomes(result)).toEqual(EXPECTED);
  expect(result).toMatchObject({ passed: false, unreadStep: "npm test" });
});

test("a runner that is expected to fail does not fail the check", { tags: "tools" }, async (context) => {
  const files = { "a.test.js": suite(ASSERT), "check.sh": "! mocha a.test.js > /dev/null" };
  const result = await (await prepareChecks(project(context, "sh check.sh", files, ["mocha"]))).run("test");

  expect(result).toMatchObject({ passed: true, tests: [] });
});

test("tests in Jest's own process do not see goald's flags", { tags: "tools" }, async (context) => {
  const files = { "a.test.js": 'test("parses", () => expect(process.argv.slice(2)).toEqual(["-i"]));' };
  const result = await (await prepareChecks(project(context, "jest -i", files, ["jest"]))).run("test");

  expect(testOutcomes(result)).toEqual(["pass a.test.js parses"]);
});

const BAILING = `${ASSERT}
describe("math", () => {
  it("divides", () => assert.equal(6 / 2, 4));
  it("adds", () => {});
  it.skip("later", () => {});
});
`;

test.for([
  ["mocha --bail", "mocha", {}],
  ["mocha --reporter dot --no-warnings", "mocha", { ".mocharc.json": { bail: true } }],
  ["mocha --parallel -b", "mocha", {}],
  ["jest --bail 1", "jest", {}],
  ["vitest --globals", "vitest", { "vitest.config.mjs": "export default { test: { bail: 1 } };" }],
])("%s goes on after a failure", { tags: "tools" }, async ([script, runner, settings], context) => {
  const root = project(context, `${script} a.test.js`, { "a.test.js": BAILING, ...settings }, [runner]);
  const result = await (await prepareChecks(root)).run("test");

  expect(testOutcomes(result)).toEqual(EXPECTED);
  expect(result).toMatchObject({ passed: false, stoppedEarly: false });
});

test.for([
  ["a failed hook", 'describe("a", () => { before(() => { throw new Error("no database"); }); it("b", () => {}); });'],
  ["a file that cannot load", 'throw new Error("no database");'],
  ["an exit in a test", 'it("a", () => { console.log("Error: no database"); process.exit(1); });'],
])("mocha: %s is a finding, and no test", { tags: "tools" }, async ([, source], context) => {
  const result = await (await prepareChecks(project(context, "mocha", { "test/a.js": source }, ["mocha"]))).run("test");

  expect(result).toMatchObject({ tests: [], passed: false, stoppedEarly: true });
  expect(JSON.stringify(result.findings)).toContain("no database");
});

const AVA = `import test from "ava";
test.serial("divides", (t) => t.is(6 / 2, 4, "by two"));
test.serial("adds", (t) => t.pass());
test.skip("later", () => {});
`;
const AVA_EXPECTED = ["fail test/math.js divides", "pass test/math.js adds", "skip test/math.js later"];
const avaProject = (context, script, files) =>
  project(
    context,
    script,
    { "package.json": { type: "module", scripts: { test: script } }, "test/math.js": AVA, ...files },
    ["ava"],
  );

test.for(["ava --fail-fast", "ava --tap"])(
  "%s: a test keeps its name when another file is added",
  { tags: "tools" },
  async (script, context) => {
    const alone = await (await prepareChecks(avaProject(context, script))).run("test");
    expect(testOutcomes(alone)).toEqual(AVA_EXPECTED);
    expect(alone.tests.find(({ status }) => status === "fail").message).toMatch(/- 3[^/]*\+ 4/);
    expect(alone).toMatchObject({ findings: [], stoppedEarly: false });

    const broken = { "test/more/b.test.js": 'import "ava";\nthrow new TypeError("no database");' };
    const both = await (await prepareChecks(avaProject(context, script, broken))).run("test");
    expect(testOutcomes(both)).toEqual(AVA_EXPECTED);
    expect(JSON.stringify(both.findings)).toContain("no database");
    expect(both.stoppedEarly).toBe(true);
  },
);

const TAPE = `const test = require("tape");
test("divides", (t) => { t.equal(1, 1); t.equal(6 / 2, 4); t.end(); });
test("adds", (t) => { t.equal(2, 2); t.equal(3, 3); t.end(); });
`;

test.for(["tape test.js", "tape test.js | wc -l", "node test.js"])(
  "%s gives tests, and not assertions",
  { tags: "tools" },
  async (script, context) => {
    const result = await (await prepareChecks(project(context, script, { "test.js": TAPE }, ["tape"]))).run("test");

    expect(testOutcomes(result)).toEqual(["fail null divides", "pass null adds"]);
    expect(result.tests[0].message).toMatch(/expected: 4\s+actual: 3/);
    expect(result).toMatchObject({ passed: false, stoppedEarly: false });
  },
);
