import { expect, test } from "vitest";
import { goTest } from "./go-test.ts";

/** Reads a package that failed, from events written as `[action, test, output]`. Says what a further run would skip. */
function readCrash(...events) {
  const lines = [...events, ["fail"]].map(([Action, Test, Output]) => ({ Action, Package: "shop", Test, Output }));
  const check = { command: "go test ./...", expanded: "go test ./..." };
  const output = lines.map((line) => `${JSON.stringify(line)}\n`).join("");
  const run = { check, exitCode: 1, output, reports: {}, paths: [], read() {} };
  const report = goTest.read(run);
  return { tests: report.tests, skip: /-skip=([^']*)/.exec(goTest.keepGoing(run, report)?.before[0])?.[1] };
}

test("a panic is found after a long log", () => {
  const { tests, skip } = readCrash(
    ["output", "TestPay", "    pay_test.go:9: retrying\n".repeat(20)],
    ["output", "TestPay", "panic: no card\n"],
    ["fail", "TestPay"],
  );
  expect(tests[0].message).toMatch(/^panic: no card\n.*retrying/);
  expect(skip).toBe("^TestPay$");
});

test("an exit is blamed on the only test that was running", () => {
  const { skip } = readCrash(["pause", "TestTax"], ["run", "TestPay"], ["output", "TestPay/card", "no card\n"]);
  expect(skip).toBe("^TestPay$/^card$");
});

test("an exit is blamed on no test if several were running", () => {
  expect(readCrash(["pause", "TestTax"], ["cont", "TestTax"], ["run", "TestPay"]).skip).toBeUndefined();
});

test("a timeout is blamed on no test", () => {
  expect(readCrash(["output", "TestPay", "panic: test timed out after 10m0s\n"]).skip).toBeUndefined();
});

test("a panic that Go prints under a parent is blamed on the innermost subtest", () => {
  const names = ["TestPay", "TestPay/card", "TestPay/card/expired"];
  const { skip } = readCrash(...names.map((name) => ["fail", name]), ["output", "TestPay", "panic: no card\n"]);
  expect(skip).toBe("^TestPay$/^card$/^expired$");
});

test("a failure that has a reason is listed before its parent", () => {
  const { tests } = readCrash(["fail", "TestPay"], ["output", "TestPay/card", "got 1\n"], ["fail", "TestPay/card"]);
  expect(tests.map(({ name }) => name)).toEqual(["TestPay/card", "TestPay"]);
});

test.each([
  "\n        \tError Trace:\t/shop/pay_test.go:9\n        \tError:      \tNot equal\n",
  "\n        error:\n          Not equal\n",
])("the reason that an assertion library gives is on the first line: %j", (printed) => {
  const { tests } = readCrash(["output", "TestPay", `    pay_test.go:9: ${printed}`], ["fail", "TestPay"]);
  expect(tests[0].message).toBe("pay_test.go:9: Not equal");
});
