import { expect, test } from "vitest";
import { createDaemonWorld, createWorld } from "../support/world.ts";

const RUNNER = `import { writeFileSync } from "node:fs";
const { add } = await import("./dist/math.mjs");
const cases = { "was always red": false, adds: add(1, 2) === 3, "adds zero": add(0, 0) === 0 };
const xml = Object.entries(cases).map(([name, holds]) => \`<testcase name="\${name}">\${holds ? "" : "<failure/>"}</testcase>\`);
writeFileSync("report.xml", \`<testsuite>\${xml.join("")}</testsuite>\`);
process.exit(1);
`;
const PROJECT = {
  "src/math.mjs": "export const add = (a, b) => a + b;\n",
  "run.mjs": RUNNER,
  ".goal/config.yaml": `checks:
  build: mkdir dist && cp src/* dist
  test: { command: node run.mjs, report: report.xml, dependsOn: build }
`,
};

test("a break behind a red test is found through a build and a report", { tags: "slow" }, async () => {
  const world = await createWorld({ files: PROJECT });
  const change = (command) => world.goal("tidy up", "--run", command, "--attempts", "1");

  const broken = await change("sed -i 's/a + b/a - b/' src/math.mjs");
  expect(broken).toMatchObject({ status: "failed", message: expect.stringContaining("1 new failure (failed adds)") });
  expect(await change("sed -i 's/a + b/b + a/' src/math.mjs")).toMatchObject({ status: "done", evidence: "checked" });
});

test("a dependency that is no check blocks the goal before any attempt", { tags: "slow" }, async () => {
  const world = await createWorld({
    files: { ".goal/config.yaml": "checks: { test: { command: ls, dependsOn: build } }" },
  });
  expect(await world.goal("tidy up", "--run", "touch a")).toMatchObject({ reason: "setup", attempts: 0 });
});

test("the doctor names the source folders that no check reads", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    files: {
      ".goal/config.yaml": "checks: { lint: node --check src/a.js }",
      "src/a.js": "",
      "ruby/lib/sum.rb": "",
      "examples/a.js": "",
    },
  });

  expect((await world.raw(["doctor"])).out).toMatch(
    /coverage +No check notices a syntax error in ruby\/\. .*Ready for goals/s,
  );
});

test.for([
  ["finds no test", { "a.js": "" }, /finds nothing to look at/],
  ["cannot load its tests", { "a.test.js": 'require("nothing");' }, /It ran no test/],
])("the doctor is not ready if a runner %s", { tags: "slow" }, async ([, files, message]) => {
  const world = await createDaemonWorld({ files: { ".goal/config.yaml": "checks: { test: node --test }", ...files } });
  const { code, out } = await world.raw(["doctor"]);

  expect([code, out]).toEqual([1, expect.stringMatching(message)]);
});

test("fixing a test is no regression when a later step fails as it did before", { tags: "slow" }, async () => {
  const files = {
    ".goal/config.yaml": "checks: { test: node --test && false }",
    "a.test.js": 'require("node:test").test("reads", () => { require("node:assert").ok(require("./a.js")); });',
    "a.js": "module.exports = false;",
  };
  const world = await createWorld({ files });

  const goal = await world.goal("tidy up", "--run", "echo 'module.exports = true;' > a.js", "--attempts", "1");
  expect(goal).toMatchObject({ status: "done", evidence: "unchecked" });
});
