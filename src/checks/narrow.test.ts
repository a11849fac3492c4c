import { expect, test } from "vitest";
import { narrowCheck } from "./narrow.ts";

const narrow = (command, path, only) =>
  narrowCheck({ command, expanded: command }, [{ path, text: "", only }])?.command;

test.each([
  ["mocha --check-leaks test/ test/acceptance/", "mocha --check-leaks test/a.js"],
  ["mocha --require test/support/ 'test/**/*.js'", "mocha --require test/support/ test/a.js"],
  ["vitest run --root web/", "vitest run --root web/ test/a.js"],
])("`%s` loses its other targets, and keeps its options", (command, narrowed) => {
  expect(narrow(command, "test/a.js")).toBe(narrowed);
});

test("pytest and Go select the wanted tests by name", () => {
  expect(narrow("pytest tests", "tests/test_a.py", ["Sums::test_one[a[0]]", "test_two"])).toBe(
    "pytest tests/test_a.py -k 'test_one or test_two'",
  );
  expect(narrow("go test ./...", "a_test.go", ["TestOne/empty", "TestOne"])).toBe(
    "go test -vet=off -run '^(TestOne)$' .",
  );
});
