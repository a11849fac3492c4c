// @module-tag tools
import { expect, test } from "vitest";
import { needs, scratch } from "../../../../test/support/scratch.ts";
import { findingLocations, prepareChecks, testOutcomes } from "../../../../test/support/toolchains.ts";

const TESTS = `import sys, unittest

class Sum(unittest.TestCase):
    def test_a_rows(self):
        for row in (1, 2):
            with self.subTest(row=row):
                self.assertEqual(row, 1)

    def test_documented(self):
        """Adds two numbers."""
        print("FAIL: noise", file=sys.stderr)

    @unittest.skip("later")
    def test_later(self): ...
`;

async function run(context, command, files) {
  needs(context, "python3 --version && make --version");
  return (await prepareChecks(scratch({ "tests/test_sum.py": TESTS, ...files }))).run(command);
}

test.for(["python3 -m unittest discover -s tests", "python3 -m unittest -q -f tests.test_sum"])(
  "%s gives every test by name",
  async (command, context) => {
    const result = await run(context, command);

    expect(testOutcomes(result)).toEqual([
      "fail tests/test_sum.py Sum::test_a_rows",
      "pass tests/test_sum.py Sum::test_documented",
      "skip tests/test_sum.py Sum::test_later",
    ]);
    expect(result.tests[0].message).toBe("(row=2) AssertionError: 2 != 1");
    expect(result).toMatchObject({ findings: [], stoppedEarly: false });
  },
);

test("a module that cannot be imported is a finding", async (context) => {
  const result = await run(context, "python3 -m unittest discover -s tests", {
    "tests/test_tax.py": "import nothing\n",
  });

  expect(result.findings).toEqual([
    { file: "tests/test_tax.py", line: null, code: "suite", message: "ModuleNotFoundError: No module named 'nothing'" },
  ]);
  expect([result.tests.length, result.stoppedEarly]).toEqual([3, true]);
});

test("in a Makefile, where no flag can be added, failures are findings", async (context) => {
  const result = await run(context, "make test", { Makefile: "test:\n\tpython3 -m unittest discover -s tests\n" });
  expect([findingLocations(result), result.tests]).toEqual([["tests/test_sum.py:null failed"], []]);
});

test("a run that finds no test is empty", async (context) => {
  expect(await run(context, "python3 -m unittest discover -p 'none*.py'")).toMatchObject({ empty: true });
});
