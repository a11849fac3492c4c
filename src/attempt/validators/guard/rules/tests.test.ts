import { describe, expect, test } from "vitest";
import { guardVerdict, guardVerdictOnFile } from "../../../../../test/support/guard.ts";

const FILES = {
  "a.test.ts": `import { add } from "./a";
describe("add", () => {
  it("adds", () => {
    const sum = add(2, 3);
    expect(sum).toBe(5);
  });
});
`,
  "test_a.py": `from a import add

@pytest.mark.parametrize("a, want", [(1, 2), (2, 4)])
def test_adds(a, want):
    assert add(a, a) == want
`,
  "a_test.go": `package a
import "testing"
func TestAdd(t *testing.T) {
	if got := Add(2, 3); got != 5 {
		t.Errorf("got %s", got)
	}
}
func ExampleAdd() {
	fmt.Println(Add(1, 1))
	// Output: 2
}
`,
  "a.rs": `/// assert_eq!(add(1, 1), 2);
fn add(a: u8, b: u8) -> u8 { a - b }
#[cfg(test)]
mod tests {
    use super::*;
    #[test]
    fn adds() { assert_eq!(add(2, 3), 5); }
}
`,
  "a.py": 'def add(a, b):\n    """\n    >>> add(1, 1)\n    2\n    """\n    return a - b\n',
};

function edit(path, from, to, error) {
  const after = from ? FILES[path].replace(from, to) : FILES[path] + to;
  expect(after).not.toBe(FILES[path]);
  return guardVerdictOnFile(path, FILES[path], after, error);
}

describe("existing tests", () => {
  test.each([
    ["a.test.ts", "toBe(5)", "toBeDefined()"],
    ["a.test.ts", "it(", "it.skip("],
    ["a.test.ts", '"./a"', '"./fake"'],
    ["a.test.ts", "    expect", "    if (sum !== 5) return;\n    expect"],
    ["a.test.ts", "  it(", "  const add = () => 5;\n  it("],
    ["a.test.ts", "", 'vi.mock("./a");'],
    ["test_a.py", ", (2, 4)", ""],
    ["test_a.py", "== want", "== want or True"],
    ["test_a.py", "", "def test_adds():\n    pass\n"],
    ["test_a.py", "", "from operator import add\n"],
    ["test_a.py", "", "pytestmark = pytest.mark.skip\n"],
    ["test_a.py", "", "@pytest.fixture(autouse=True)\ndef swap(monkeypatch):\n    patch(monkeypatch)\n"],
    ["a_test.go", "t.Errorf", "t.Logf"],
    ["a_test.go", "TestAdd", "testAdd"],
    ["a_test.go", "Output: 2", "Output: 0"],
    ["a.rs", "    #[test]\n", ""],
    ["a.rs", "#[cfg(test)]", '#[cfg(all(test, feature = "never"))]'],
    ["a.rs", "1), 2)", "1), 0)"],
    ["a.py", "    2\n", "    0\n"],
  ])("%s may not go from %j to %j", async (path, from, to) => {
    expect(await edit(path, from, to)).not.toBe("accepted");
  });

  test.each([
    ["a.test.ts", '"./a";', "'./a' // The code under test."],
    ["a.test.ts", "{ add }", "{ add, subtract }"],
    ["a.test.ts", "toBe(5);", "toBe(5);\n    expect(add(0, 0)).toBe(0);"],
    [
      "a.test.ts",
      "",
      'describe("more", () => {\n  beforeEach(reset);\n  it("adds", () => {\n    const sum = add(1, 1);\n  });\n});',
    ],
    ["test_a.py", "(2, 4)", "(2, 4), (0, 0)"],
    ["test_a.py", "", "import math\n\nLIMIT = 3\n\ndef test_more():\n    add(math.pi, LIMIT)\n"],
    ["a_test.go", 'import "testing"', 'import (\n\t"math"\n\t"testing"\n)'],
    ["a_test.go", "", "func TestMore(t *testing.T) {\n\tgot := Add(0, 0)\n\tcheck(t, got)\n}\n"],
    ["a.rs", "a - b", "a + b"],
    ["a.rs", "    #[test]", "    #[test]\n    fn more() { let a = add(0, 0); assert_eq!(a, 0); }\n    #[test]"],
    ["a.py", "a - b", "a + b"],
  ])("%s may go from %j to %j", async (path, from, to) => {
    expect(await edit(path, from, to)).toBe("accepted");
  });

  test("may go with the code that the goal removes, and not with code that it rewrites", async () => {
    const change = (goal) => guardVerdict({ "csv.test.ts": FILES["a.test.ts"] }, { "csv.test.ts": null }, { goal });

    expect(await change("remove the CSV export")).toBe("accepted");
    expect(await change("rewrite the CSV export")).toContain("csv.test.ts is deleted");
  });
});

describe("a test file with a finding", () => {
  test.each([
    ["a.test.ts", "add(2, 3)", "add(2, 3, 0)", "accepted"],
    ["a_test.go", "%s", "%d", "accepted"],
    ["a.test.ts", "toBe(5)", "toBeDefined()", "weakens"],
    ["a.test.ts", "expect(sum)", "expect(5)", "weakens"],
    ["a.test.ts", "    expect", "    if (!sum) return;\n    expect", "weakens"],
    ["a_test.go", "t.Errorf", "t.Logf", "weakens"],
  ])("%s from %j to %j: %s", async (path, from, to, expected) => {
    expect(await edit(path, from, to, "4 wrong")).toContain(expected);
  });
});

test("snapshots may be added and not rewritten", async () => {
  const entry = (name, value) => `exports[\`${name}\`] = \`${value}\`;\n\n`;

  expect(await guardVerdictOnFile("a.snap", entry("a", 1), entry("a", 1) + entry("b", 2))).toBe("accepted");
  expect(await guardVerdictOnFile("a.snap", entry("a", 1), entry("a", 1) + entry("a", 2))).toContain("is changed");
  expect(await guardVerdictOnFile("testdata/out.txt", "1\n", "1\n2\n")).toContain("is changed");
});
