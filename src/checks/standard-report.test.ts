import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { findingLocations, prepareChecks, testOutcomes } from "../../test/support/toolchains.ts";
import { parseSettings } from "../base/config/schema.ts";
import { explainInconclusive } from "./conclusive.ts";
import { readRun } from "./read-run.ts";
import { findCheckReaders } from "./standard-report.ts";

const junit = (cases) => `<?xml version="1.0"?>\n<testsuites><testsuite name="all">${cases}</testsuite></testsuites>`;
const RED = junit(`
  <testcase classname="shop.SumTest" name="adds"><failure message="expected 3">\u001b[31m&#27;got 2</failure></testcase>
  <testcase classname="shop.SumTest" name="later"><skipped/></testcase>
  <testcase name="rounds" file="./src/a b.c"/>`);
const RED_OUTCOMES = [
  "fail test/shop/SumTest.java shop.SumTest > adds",
  "pass src/a b.c all > rounds",
  "skip test/shop/SumTest.java shop.SumTest > later",
];
const PATHS = ["src/a b.c", "test/shop/SumTest.java"];

function read(kind, files, exitCode = 1) {
  const check = { kind, command: "./run", expanded: "./run", scope: [], report: ["out"] };
  const reports = Object.fromEntries(Object.entries(files).map(([name, text]) => [`./out/${name}`, text]));
  const report = readRun(findCheckReaders(check), { check, exitCode, output: "", reports, paths: PATHS });
  return { ...report, gap: explainInconclusive(check, { ...report, passed: false }) };
}

test("JUnit XML gives tests with their files, although it holds control characters", () => {
  const report = read("test", { "a.xml": RED, "a.txt": "a log" });

  expect(testOutcomes(report)).toEqual(RED_OUTCOMES);
  expect(report.tests[0].message).toMatch(/^expected 3\n.*got 2/);
  expect(report.gap).toBeUndefined();
});

test("a class that could not be set up is a finding, because it is no test once it is mended", () => {
  const report = read("test", {
    "a.xml": junit('<testcase classname="shop.SumTest" name="initializationError"><error/></testcase>'),
  });
  expect([findingLocations(report), report.tests]).toEqual([["test/shop/SumTest.java:null suite"], []]);
});

test("a linter's JUnit report gives findings", () => {
  const report = read("lint", { "a.xml": RED });
  expect([findingLocations(report), report.tests]).toEqual([["test/shop/SumTest.java:null failed"], []]);
});

test.for([
  ["no report", {}, "wrote no report at out"],
  ["a report that is cut off", { "a.xml": RED, "b.xml": RED.slice(0, 90) }, "out/b.xml, which is not complete"],
  ["fewer tests than TAP's plan", { "a.tap": "1..3\nnot ok 1 a\nok 2 b\n" }, "stopped at an error"],
  ["no test after the failure", { "a.tap": "ok 1 a\nnot ok 2 b\n1..2\n" }, "does not show whether"],
  ["an empty report", { "a.xml": junit("") }, "does not show whether"],
])("a failed run with %s is no evidence", ([, files, why]) => {
  expect(read("test", files)).toMatchObject({ empty: false, gap: expect.stringContaining(why) });
});

const at = (artifactLocation, startLine) => [{ physicalLocation: { artifactLocation, region: { startLine } } }];
const SARIF = JSON.stringify({
  runs: [
    {
      tool: { driver: { rules: [{ id: "leak", defaultConfiguration: { level: "error" } }] } },
      artifacts: [{ location: { uri: "src/a%20b.c" } }],
      results: [
        { ruleIndex: 0, message: { text: "Leaks." }, locations: at({ index: 0 }, 3) },
        { ruleId: "style", message: { text: "Ugly." }, locations: at({ uri: "a%20b.c" }, 4) },
        { ruleId: "hint", level: "note" },
        { ruleId: "leak", suppressions: [{ kind: "inSource" }] },
        { ruleId: "leak", kind: "pass" },
      ],
    },
  ],
});

test("SARIF's errors always count, and its warnings only in a failed run", () => {
  expect(findingLocations(read("lint", { "a.sarif": SARIF }, 0))).toEqual(["src/a b.c:3 leak"]);
  expect(findingLocations(read("lint", { "a.sarif": SARIF }))).toEqual(["src/a b.c:3 leak", "src/a b.c:4 style"]);
  expect(read("other", { "a.sarif": SARIF }).gap).toBeUndefined();
});

test.for(["auto", "off"])("only the reports that this run wrote are read, with sandbox: %s", async (sandbox) => {
  const root = scratch({
    "out/stale.xml": junit('<testcase name="stale"/>'),
    "red.txt": RED,
    "src/a b.c": "",
    [PATHS[1]]: "",
  });
  const checks = {
    test: { command: "ln -s ../red.txt out/link.xml && cp red.txt out/new.xml", report: ["**/*.xml"] },
    idle: { command: "true", report: ["out/stale.xml"] },
  };
  const { run } = await prepareChecks(root, { sandbox, checks });

  const result = await run("test");
  expect(testOutcomes(result)).toEqual(RED_OUTCOMES);
  expect(result).toMatchObject({ exitCode: 0, passed: false });
  expect(await run("idle")).toMatchObject({
    passed: false,
    tests: [],
    reportProblem: "wrote no report at out/stale.xml",
  });
});

test.for(["/tmp/a.xml", "../a.xml"])("the setting refuses %s", (path) => {
  expect(() => parseSettings(`checks: { test: { report: ${path} } }`, "config.yaml")).toThrow("inside the project");
});

test("a known runner's failing report is no evidence, because the runner may have stopped after a file", () => {
  const tests = ["fail", "pass"].map((status) => ({ name: status, file: null, status }));
  const explain = (expanded) =>
    explainInconclusive({ kind: "test", expanded, report: ["out"] }, { tests, findings: [] });

  expect(explain("./run")).toBeUndefined();
  expect(explain("jest --bail")).toContain("does not show whether it checked everything");
});
