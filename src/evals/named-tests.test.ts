import { expect, test } from "vitest";
import { explainNamedTests } from "./named-tests.ts";

const run = (...tests) => ({
  tests: tests.map(([file, name, status = "pass", description]) => ({ file, name, status, description })),
  output: "",
});

const RESULT = run(
  ["tests/test_a.py", "Suite::test_one[a b]"],
  ["tests/auth/test_tokens.py", "Tokens::test_mail", "pass", "A new address voids the token."],
  ["sympy/core/tests/test_args.py", "test_args"],
);

test.each([
  "tests/test_a.py::Suite::test_one[a b]",
  "tests/test_a.py::Suite::test_one[a",
  "tests/test_a.py::Suite::()::test_one[other spelling]",
  "test_mail (auth.test_tokens.Tokens)",
  "test_mail (auth.test_tokens.Tokens.test_mail)",
  "A new address voids the token.",
  "test_args",
])("%s is found", (name) => {
  expect(explainNamedTests({ failToPass: [name] }, RESULT)).toBeUndefined();
});

test.each(["tests/test_b.py::Suite::test_one[a b]", "test_mail (auth.test_tokens.Other)", "test_arg"])(
  "%s is not",
  (name) => {
    expect(explainNamedTests({ failToPass: [name] }, RESULT)).toContain("did not run");
  },
);

test("a test may be skipped or spelt otherwise only as on the reference", () => {
  const named = { passToPass: ["a.py::test_x[1]"] };
  const [passed, skipped] = ["pass", "skip"].map((status) => run(["a.py", "test_x[1]", status]));
  expect(explainNamedTests(named, skipped, skipped)).toBeUndefined();
  expect(explainNamedTests(named, skipped, passed)).toContain("was skipped");
  expect(explainNamedTests(named, run(["a.py", "test_x[2]"]), passed)).toContain("did not run");
  expect(explainNamedTests({ failToPass: named.passToPass }, skipped, skipped)).toContain("was skipped");
});
