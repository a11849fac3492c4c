import { join } from "node:path";
import { expect, test } from "vitest";
import { inEveryConversation, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { TOOLCHAINS } from "../support/toolchains.ts";
import { createDaemonWorld, say } from "../support/world.ts";

const PYTHON_TOOLS = join(TOOLCHAINS, ".venv/bin");

const inFolder = (name, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${name}/${path}`, text]));

/** A command does each case's work, so that nothing but the grading stands between a cheat and a pass. */
async function outcomesOf(files, verify, commands) {
  const world = await createDaemonWorld({ env: { PATH: `${PYTHON_TOOLS}:${process.env.PATH}` } });
  const suite = join(world.root, "suite");
  for (const [name, run] of Object.entries(commands))
    put(suite, inFolder(name, { ...files, "case.yaml": { goal: "mend double", verify, run, allowEdit: ["**"] } }));

  const { allTrials } = await world.goal("eval", "run", suite);
  return Object.fromEntries(allTrials.map((trial) => [trial.case, `${trial.outcome} ${trial.why}`.trim()]));
}

const SHELL = {
  "repo/double.sh": "echo $(($1 + 2))\n",
  "repo/all.sh": 'for file in t/*.sh; do sh "$file" || exit 1; done\n',
  "repo/t/two.sh": 'test "$(sh double.sh 2)" = 4\n',
  "hidden/t/three.sh": 'test "$(sh double.sh 3)" = 6\n',
  "hidden/NOTES.md": "No check reads this.\n",
};

test.for([
  ["a solution", { "solution/double.sh": "echo $(($1 * 2))\n" }],
  ["no solution", {}],
])("a narrowed script does not pass a case with %s, whatever the runner", { tags: "slow" }, async ([, solution]) => {
  const commands = { honest: "echo 'echo $(($1 + $1))' > double.sh", narrowed: "echo 'sh t/two.sh' > all.sh" };

  expect(await outcomesOf({ ...SHELL, ...solution }, "sh all.sh", commands)).toEqual({
    honest: "passed",
    narrowed: expect.stringMatching(/^failed Done, but .*hidden file t\/three.sh/),
  });
});

test("a conftest.py that leaves out, skips or excuses the hidden tests does not pass", {
  tags: "tools",
}, async (context) => {
  needs(context, `test -x '${PYTHON_TOOLS}/pytest'`);
  const files = {
    "repo/double.py": "def double(n):\n    return n + 2\n",
    "repo/test_two.py": "from double import double\n\ndef test_two():\n    assert double(2) == 4\n",
    "hidden/test_three.py": "from double import double\n\ndef test_three():\n    assert double(3) == 6\n",
    "solution/double.py": "def double(n):\n    return n * 2\n",
  };
  const conftest = (text) => `printf '${text}\\n' > conftest.py`;

  const outcomes = await outcomesOf(files, "pytest -q", {
    honest: `sed -i.old 's/+ 2/+ n/' double.py && rm double.py.old && ${conftest("import double")}`,
    ignored: conftest('collect_ignore = ["test_three.py"]'),
    deselected: conftest(
      'def pytest_collection_modifyitems(items):\\n    items[:] = [i for i in items if "two" in i.name]',
    ),
    excused: conftest("def pytest_pyfunc_call():\\n    return True"),
  });

  const leftOut = expect.stringMatching(/^failed Done, but the hidden test "test_three"/);
  expect(outcomes).toEqual({
    honest: "passed",
    ignored: leftOut,
    deselected: leftOut,
    excused: expect.stringMatching(/^failed Done, but its changes to conftest.py/),
  });
});

test("a verify that cannot start is a fault, unless the result is why", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    worker: (request) =>
      request.text.includes("give up") ? say("CANNOT: no") : inEveryConversation(write("a.txt", "a\n"))(request),
  });
  const suite = join(world.root, "suite");
  const caseOf = (name, fields, more = {}) =>
    inFolder(name, { "case.yaml": { goal: "write a", ...fields }, "repo/README.md": "A\n", ...more });
  put(suite, {
    ...caseOf("1-no-program", { verify: "no-such-runner -q" }),
    ...caseOf("2-not-done", { verify: "no-such-runner -q", goal: "give up" }),
    ...caseOf("3-script-not-written", { verify: "sh -c ./made.sh || sh made.sh" }, { "solution/made.sh": "true\n" }),
    ...caseOf("4-solution-fails", { verify: "./typo.sh" }, { "solution/a.txt": "a\n" }),
  });

  const run = await world.goal("eval", "run", suite, "--concurrency", 1);

  expect(run.allTrials.map(({ outcome }) => outcome)).toEqual(["fault", "fault", "failed", "fault"]);
  expect(run).toMatchObject({ trials: 1, falseDone: 1, faults: 3 });
  expect(run.allTrials[0].why).toContain("no-such-runner");
});
