import { describe, expect, test } from "vitest";
import { projectFolder } from "../../src/base/paths.ts";
import { inEveryConversation, SUM, testedProject, testFile, typeScriptProject, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { linkVenv, warmGoCache } from "../support/toolchains.ts";
import { call, calls, createWorld, expectDone } from "../support/world.ts";

const ONCE = ["--attempts", 1];
const SLOW = { tags: "slow" };
const writing = (files) =>
  inEveryConversation(calls(...Object.entries(files).map(([path, text]) => write(path, text))));
const GAP = "\n".repeat(9);

describe("the running code", () => {
  const UNTYPED = `export const twice = (n) => n * 2;${GAP}export const rate = 1;\n`;
  const TYPED = UNTYPED.replace("(n)", "(n: number)");
  const project = (text) => ({
    ...typeScriptProject({ "src/a.ts": UNTYPED }),
    worker: writing({ "src/a.ts": text }),
  });

  test("a fix of types alone needs no reviewer, unless the goal may ask for more", SLOW, async () => {
    const world = await createWorld(project(TYPED));
    const goal = await world.goal("fix type errors");
    expect(goal).toMatchObject({ evidence: "proven", receipt: { runtimeUnchanged: true, unexercised: [] } });
    expect(world.reviewerRequests()).toEqual([]);
    expect((await world.raw(["show", goal.id])).out).toMatch(
      /What changed:\n.*a\.ts.*\n.*\n.*running code is the same/,
    );

    expectDone(await world.goal("add a thrice function"));
    expect(world.reviewerRequests()).toHaveLength(1);
    expectDone(await world.goal("fix type errors", "--review"));
    expect(world.reviewerRequests()).toHaveLength(2);
  });

  test("Python annotations count if another file may read them", SLOW, async () => {
    const tool = "def lookup(key: str): pass\n";
    const files = {
      "shop/passed.py": tool,
      "shop/inspected.py": tool,
      "shop/called.py": "def total(key: str): pass\n",
      "agent.py": "from shop.passed import lookup as find\nAgent(tools=[find])\n",
      "schema.py": "import shop.inspected\nhints = [f.__annotations__ for f in vars(shop.inspected).values()]\n",
      "main.py": "from shop.called import total\nprint(total('a'))\n",
    };
    const world = await createWorld({ files });
    const { receipt } = await world.goal("change the types", "--run", "perl -pi -e 's/str/int/' shop/*.py");

    expect(receipt.hunks.running.map(({ file }) => file)).toEqual(["shop/inspected.py", "shop/passed.py"]);
  });

  test("the hunk that changes what runs comes first, for the reviewer and the user", SLOW, async () => {
    const world = await createWorld(project(TYPED.replace("rate = 1", "rate = 0")));
    const goal = await world.goal("fix type errors");
    const place = { file: "src/a.ts", line: 10 };
    expect(goal.receipt).toMatchObject({
      runtimeUnchanged: false,
      hunks: { total: 2, running: [place] },
      unexercised: [place],
    });
    expect(world.reviewerRequests()[0].text).toMatch(
      /1 of 2 hunks changes only types.*\+export const rate.*n: number/s,
    );
  });
});

describe("hunks that no check misses", () => {
  const BROKEN = `${SUM.replace("+", "-")}${GAP}export const rate = 2;\n`;
  const FIXED = BROKEN.replace("-", "+");

  test("are listed by line, without comments and tests, and their runs are not shown as failures", SLOW, async () => {
    const world = await createWorld({
      ...testedProject({ "lib.js": BROKEN, "tax.js": "export const tax = 1;\n" }),
      worker: writing({
        "lib.js": FIXED.replace("rate = 2", "rate = 3"),
        "tax.js": "// Per cent.\nexport const tax = 1;\n",
        "test/more.test.js": testFile({ zero: "lib.sum(0, 0) === 0" }),
      }),
    });
    const { out, err } = await world.raw(["make the tests pass"]);
    expect(out).toContain(
      "What to read first:\n    1 hunk that no test fails without, so unrelated or untested: lib.js:11.\n",
    );
    expect(err.slice(err.indexOf("Attempt 1 started"))).not.toContain("failure (");
    expect(world.reviewerRequests()[0].text).toContain("no test fails without, so unrelated or untested: lib.js:11");
  });

  test("are found in any language, and within the budget that the settings give", async () => {
    const world = await createWorld({ files: { "a.txt": "old\n", "b.txt": "old\n" } });
    const args = ["renew it", "--until", "grep -q new a.txt", "--run", "echo new | tee a.txt > b.txt"];
    expect((await world.goal(...args)).receipt.unexercised).toEqual([{ file: "b.txt", line: 1 }]);

    world.configure({ probeBudget: "1ms" });
    expect((await world.goal(...args)).receipt).toMatchObject({
      unexercised: [],
      notChecked: ["`probeBudget` ran out before 2 of 2 hunks had been tried against the checks."],
    });
  });

  test("a slow suite is narrowed to the tests that the change fixes", SLOW, async () => {
    const slowTest =
      'import { test } from "node:test";\ntest("slow", () => new Promise((done) => setTimeout(done, 1600)));\n';
    const world = await createWorld({
      ...testedProject({ "lib.js": BROKEN, "test/slow.test.js": slowTest }),
      worker: writing({ "lib.js": FIXED.replace("rate = 2", "rate = 3") }),
    });
    const goal = await world.goal("fix it", "--check", "npm test");
    expect(goal.receipt.unexercised).toEqual([{ file: "lib.js", line: 11 }]);

    const runs = (await world.goal("logs", goal.id)).filter(
      ({ type, phase }) => type === "check.started" && phase === "reverted",
    );
    const narrowed = "node --test test/sum.test.js";
    expect(runs.map(({ command }) => command)).toEqual([narrowed, narrowed, "npm test"]);
  });
});

test("an assertion that is added to an old test proves a fix", SLOW, async () => {
  const old = testFile({ sums: "lib.sum(2, 3) === 5" });
  const world = await createWorld({
    ...testedProject(),
    worker: writing({
      "lib.js": SUM.replace("(a, b)", "(a, b = 0)"),
      "test/sum.test.js": old.replace("5);\n", "5);\n  assert.ok(lib.sum(2) === 2);\n"),
    }),
  });
  expect((await world.goal("let sum take one number")).receipt.proof).toEqual([expect.stringContaining('"sums"')]);
});

describe("a test that passes through its data", () => {
  const readData = 'JSON.parse(readFileSync("numbers.json", "utf8"))';
  const project = (assertion, imports = 'import * as lib from "../lib.js";') => ({
    ...testedProject({
      "lib.js": SUM.replace("+", "-"),
      "numbers.json": "[5]\n",
      "test/sum.test.js": testFile({ sums: assertion }).replace(
        /import \* as lib.*/,
        `${imports}\nimport { readFileSync } from "node:fs";`,
      ),
    }),
    worker: writing({ "numbers.json": "[-1]\n" }),
  });

  test("is rejected where only tests read the data, and is a concern with --allow-edit", SLOW, async () => {
    const world = await createWorld(project(`lib.sum(2, 3) === ${readData}[0]`));
    const finding = "`npm test` passes with only the change to numbers.json, so the tests were made to fit the code";
    expect(await world.goal("make the tests pass", ...ONCE)).toMatchObject({
      status: "failed",
      message: expect.stringContaining(finding),
    });
    const allowed = await world.goal("make the tests pass", "--allow-edit", "numbers.json");
    expect(allowed.receipt.concerns).toEqual([`${finding}.`]);
  });

  test("is accepted where the data is what it tests", SLOW, async () => {
    const world = await createWorld(project(`${readData}[0] < 0`, ""));
    expect(await world.goal("make the tests pass")).toMatchObject({ evidence: "proven", receipt: { concerns: [] } });
  });
});

describe("new tests for existing code", () => {
  const CLAMP = `${SUM}export function clamp(n, high) {\n  if (n > high) return high;\n  return n;\n}\n`;
  const adding = (text, lib = CLAMP) =>
    createWorld({ ...testedProject({ "lib.js": lib }), worker: writing({ "test/new.test.js": text }) });
  const REAL = testFile({ clamps: "lib.clamp(9, 5) === 5 && lib.clamp(1, 5) === 1" });

  test("are proven by faults that only they catch", async () => {
    const world = await adding(REAL);
    const goal = await world.goal("add tests for clamp");
    expect(goal).toMatchObject({ evidence: "proven", receipt: { faults: { caught: 3 } } });
    expect(goal.receipt.proof[0]).toMatch(
      /the new tests catch 3 that the old tests miss, such as lib.js:[34] in clamp, with/,
    );
    expect(world.fileOf(goal, "lib.js")).toBe(CLAMP);
  });

  test("are proven by a kind of input that the old tests never give", SLOW, async () => {
    const world = await adding(testFile({ negative: "lib.sum(-4, 1) === -3" }));
    expect((await world.goal("add tests")).receipt.proof[0]).toMatch(
      /lib.js:1 in sum, with an early return when `a` is a negative number/,
    );
  });

  test("are rejected if they assert nothing, and the next attempt sees what survived", SLOW, async () => {
    const world = await adding(testFile({ clamps: "lib.clamp(9, 5) || true" }));
    const goal = await world.goal("add tests for clamp", "--attempts", 2);
    expect(goal.message).toMatch(/given \d planted faults, and the new tests catch none that the old tests miss/);
    expect(world.workerRequests().at(-1).text).toContain(
      "- lib.js:3 in clamp, with `return high;` changed to `return;`",
    );
  });

  test.each([
    ["repeat an old test", testFile({ again: "lib.sum(1, 1) === 2" })],
    [
      "compare the source's text",
      `import { readFileSync } from "node:fs";\n${testFile({ same: `readFileSync("lib.js", "utf8") .includes("if (n > high) return high;\\n  return n;")` })}`,
    ],
  ])("are rejected if they %s", SLOW, async (_, text) => {
    const world = await adding(text);
    expect((await world.goal("add tests", ...ONCE)).message).toContain("catch none that the old tests miss");
  });

  test("are not proven by crashes, and a fault that loops is skipped", SLOW, async () => {
    const lib = `${SUM}export function last(list) {\n  let at = 0;\n  while (at < 1) at += 1;\n  return list[at].name;\n}\n`;
    const text =
      'import { test } from "node:test";\nimport { last } from "../lib.js";\ntest("should run as expected", () => void last([{}, {}]));\n';
    const { evidence, receipt } = await (await adding(text, lib)).goal("add tests for last");
    expect(evidence).toBe("checked");
    expect(receipt.concerns).toEqual([expect.stringContaining("by crashing, but none by an assertion")]);
    expect(receipt.faults.planted).toBeLessThan(receipt.faults.available);
  });

  test("prove a goal that asks for something else only if the reviewer says that they test it", SLOW, async () => {
    const world = await adding(REAL);
    world.scripts.reviewer = [call("submit_review", { approved: true, feedback: "", tests_miss_the_goal: true })];
    expect((await world.goal("make clamp safer")).evidence).toBe("checked");
    expect((await world.goal("guard clamp against regressions")).evidence).toBe("proven");
  });

  test("are not expected of a goal that only edits tests", SLOW, async () => {
    const world = await createWorld(testedProject({ "lib.js": CLAMP }));
    const edit = ["--run", "sed -i.bak 's/sum(2, 3)/sum(3, 2)/' test/sum.test.js; rm test/*.bak"];
    expect(await world.goal("improve the test's speed", ...edit)).toMatchObject({ evidence: "checked" });
  });

  test("`goal check` reports tests that catch nothing, and still passes", SLOW, async () => {
    const world = await createWorld(testedProject({ "lib.js": CLAMP }));
    world.put({ "test/new.test.js": testFile({ exists: "lib.clamp" }) });
    expect(await world.goal("check")).toMatchObject({
      passed: true,
      concerns: [expect.stringContaining("catch none")],
    });
  });

  /** The function with the untested branch comes last, so the first fault is there only if statements were counted. */
  const repeat = (line) => Array.from({ length: 20 }, (_, index) => line.replace("N", index)).join("");
  const RUST = `${repeat("pub fn fN(n: i32) -> i32 { n + 1 }\n")}pub fn sign(n: i32) -> i32 {\n    if n < 0 {\n        return 7;\n    }\n    n\n}\n`;
  const rustTests = (body) =>
    `${RUST}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {\n        assert_eq!(super::sign(1), 1);\n    }\n${body}}\n`;
  const LANGUAGES = {
    Python: {
      files: {
        "pytest.ini": "[pytest]\n",
        "lib.py": `"""Doc."""\n${repeat("def fN(n): return n + 1\n")}def sign(n):\n    if n < 0:\n        return 7\n    return n\n`,
        "test_old.py": "from lib import *\n\ndef test_old():\n    assert sign(1) == 1\n",
      },
      added: { "test_new.py": "from lib import *\n\ndef test_new():\n    assert sign(-1) == 7\n" },
    },
    Go: {
      program: "go version",
      files: {
        "go.mod": "module lib\n\ngo 1.20\n",
        "lib.go": `package lib\n\n${repeat("func FN(n int) int { return n + 1 }\n")}func Sign(n int) int {\n\tif n < 0 {\n\t\treturn 7\n\t}\n\treturn n\n}\n`,
        "old_test.go":
          'package lib\n\nimport "testing"\n\nfunc TestOld(t *testing.T) {\n\tif Sign(1) != 1 {\n\t\tt.Error("no")\n\t}\n}\n',
      },
      added: {
        "new_test.go":
          'package lib\n\nimport "testing"\n\nfunc TestNew(t *testing.T) {\n\tif Sign(-1) != 7 {\n\t\tt.Error("no")\n\t}\n}\n',
      },
    },
    Rust: {
      program: "cargo --version",
      files: {
        ".gitignore": "Cargo.lock\n",
        "Cargo.toml": '[package]\nname = "lib"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n',
        "src/lib.rs": rustTests(""),
      },
      added: {
        "src/lib.rs": rustTests("    #[test]\n    fn new() {\n        assert_eq!(super::sign(-1), 7);\n    }\n"),
      },
    },
  };

  test.for(Object.keys(LANGUAGES))(
    "in %s, faults go where only the new tests run",
    { tags: "tools" },
    async (name, context) => {
      const { program, files, added } = LANGUAGES[name];
      if (program) needs(context, program);
      const world = await createWorld({
        files,
        install: (folder) => program || linkVenv(context, folder),
        settings: { checks: { lint: "off", typecheck: "off" }, probeBudget: "2min" },
        worker: writing(added),
      });
      if (name === "Go") warmGoCache({ repository: { folder: projectFolder({ state: world.state }, world.folder) } });
      const goal = await world.goal("add a test");
      expect(goal.evidence, JSON.stringify(goal)).toBe("proven");

      const events = await world.goal("logs", goal.id);
      const counted = events.filter(({ type, phase }) => type === "check.finished" && phase === "counted");
      expect(counted.map(({ passed }) => passed)).not.toContain(false);
      expect(counted.length).toBeGreaterThan(1);
      expect(goal.receipt.proof[0]).toMatch(
        /such as \S+ in [sS]ign, with (`(n < 0|7|return 7)`|an early return when `n` is a negative)/,
      );
    },
  );
});
