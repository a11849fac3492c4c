import fc from "fast-check";
import { expect, test } from "vitest";
import { findingLocations, testOutcomes } from "../../../test/support/toolchains.ts";
import { ECOSYSTEMS, findReaders } from "../ecosystems/index.ts";
import { readRun } from "../read-run.ts";
import { readPlainOutput } from "./plain-output.ts";

const runOf = (output, expanded = "./check", more = {}) => ({
  check: { command: expanded, expanded, kind: "other" },
  exitCode: 1,
  output,
  reports: {},
  read: () => undefined,
  paths: ["src/a.c", "pkg/package.json", "pkg/a.ts", "pkg/a.test.js", "test_a.py"],
  ...more,
});

test("lines that name a file of the project are findings, unless they only warn", () => {
  const output = "src/a.c:3:1: error: no\nsrc/a.c:4:1: warning: hm\na.c(7,2): bad\n/usr/include/x.h:1: error: theirs";
  expect(findingLocations(readPlainOutput(runOf(output)))).toEqual(["src/a.c:3 ", "src/a.c:7 "]);
});

test("two runs that failed alike have the same findings", () => {
  const run = (n) =>
    runOf(`10:0${n}:00 ERROR lost 0x7ffd00${n} in /tmp/x${n}/f after ${n}.5s\n${n} failed\nmake: *** Error ${n}\nfine`);

  expect(readPlainOutput(run(1)).findings).toHaveLength(1);
  expect(readPlainOutput(run(1))).toEqual(readPlainOutput(run(2)));
});

test("TAP gives tests with their suites, also when all pass", () => {
  const output =
    "TAP version 13\n# Subtest: math\n    ok 1 - adds\n    not ok 2 - sums\n      ---\n      error: 3 != 4\n      ...\n    ok 3 - later # SKIP\nnot ok 1 - math\n1..1";
  const report = readRun([], runOf(output));

  expect(testOutcomes(report)).toEqual([
    "fail null math",
    "fail null math > sums",
    "pass null math > adds",
    "skip null math > later",
  ]);
  expect(report.tests[1].message).toBe("error: 3 != 4");
  expect(readRun([], runOf("1..1\nok 1 works", "./check", { exitCode: 0 })).tests).toHaveLength(1);
});

test.for([
  ["tsc", "pkg typecheck: a.ts(1,2): error TS2322: No.", "pkg/a.ts:1 TS2322"],
  ["eslint .", "\npkg/a.ts\n  2:1  error  No  no-debugger\n  3:1  warning  Hm  eqeqeq", "pkg/a.ts:2 no-debugger"],
  ["jest", "FAIL pkg/a.test.js (5.1 s)\n  ● math › adds\n  ● Console", "pkg/a.test.js:null failed"],
  ["vitest", " FAIL  a.test.js > math > adds", "pkg/a.test.js:null failed"],
  ["pytest --junitxml=own.xml", "FAILED test_a.py::test_adds - assert 1 == 2", "test_a.py:null failed"],
  ["cargo build", "error[E0308]: mismatched types\n --> src/a.c:5:1", "src/a.c:5 E0308"],
])("%s is read from its text when it left no report", ([command, output, place]) => {
  expect(findingLocations(readRun(findReaders(command), runOf(output, command)))).toEqual([place]);
});

test("no reader throws on odd output", () => {
  const pieces = fc.constantFrom(
    "\n",
    "{",
    "}",
    '{"reason":1}',
    '{"Action":"pass","Package":""}',
    "<testcase ",
    "/>",
    "a.go:1: ",
    "error TS1: ",
    "ok ",
    "1..1",
    "null",
  );
  const text = fc.array(fc.oneof(pieces, fc.string())).map((parts) => parts.join(""));
  const start = JSON.stringify({ folder: "", words: [] });

  fc.assert(
    fc.property(text, (output) => {
      const recorded = ["tsc", "eslint", "biome", "jest", "vitest"].flatMap((tool) => [
        [`${tool}-1.start`, start],
        [`${tool}-1.out`, output],
      ]);
      for (const reports of [{}, { ...Object.fromEntries(recorded), "pytest.xml": output, "node-test-1": output }]) {
        for (const reader of ECOSYSTEMS.flatMap(({ readers = [] }) => readers))
          reader.read(runOf(output, "x", { reports }));
      }
      readPlainOutput(runOf(output));
    }),
  );
});

test.for(["a", " ", "a.go:", "/a", "\n"])("300,000 characters of %j are read quickly", (piece) => {
  const run = runOf(`start${piece.repeat(300_000 / piece.length)}`);
  const started = performance.now();
  readRun(
    ECOSYSTEMS.flatMap(({ readers = [] }) => readers),
    run,
  );

  expect(performance.now() - started).toBeLessThan(5000);
});
