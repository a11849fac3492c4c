import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { TOOLCHAINS } from "../support/toolchains.ts";
import { call, createDaemonWorld, SANDBOX } from "../support/world.ts";

const VENV = join(TOOLCHAINS, ".venv/bin");
const FIXED = "def half(n):\n    return n / 2\n";
const TESTS =
  "from calc import half\n\n\ndef test_even():\n    assert half(4) == 2\n\n\ndef test_broken():\n    assert False\n";

/** A repository whose later history holds the fix, and an instance of it. */
async function createInstance(options = {}) {
  const world = await createDaemonWorld({ worker: [], env: { PATH: `${VENV}:${process.env.PATH}` }, ...options });
  const repo = world.project("repos/acme/calc", {
    "calc.py": "def half(n):\n    return n // 2\n",
    "test_calc.py": TESTS,
    "other.py": "",
  });
  const base = repo.git("rev-parse", "HEAD").trim();
  repo.put({
    "calc.py": `${FIXED}# LATER\n`,
    "test_calc.py": `${TESTS}\n\ndef test_odd():\n    assert half(3) == 1.5\n`,
  });
  repo.git("commit", "--all", "--message=Fix it LATER");

  const instance = {
    instance_id: "acme__calc-1",
    repo: "acme/calc",
    base_commit: base,
    problem_statement: "half(3) gives 1",
    patch: repo.git("diff", base, "--", "calc.py"),
    test_patch: repo.git("diff", base, "--", "test_calc.py"),
    FAIL_TO_PASS: '["test_calc.py::test_odd"]',
    PASS_TO_PASS: ["test_calc.py::test_even", "[100%]"],
  };
  const importArgs = (...instances) => {
    put(world.folder, {
      "instances.jsonl": instances.map((each) => (typeof each === "string" ? each : JSON.stringify(each))).join("\r\n"),
    });
    return ["eval", "import", "instances.jsonl", "--repos", "../repos", "--to", "../suite"];
  };
  return { world, repo, instance, importArgs };
}

test("a case refers to its commit, and a bad instance is named", async () => {
  const { world, instance, importArgs } = await createInstance();
  const other = { ...instance, instance_id: "acme__calc-2" };
  for (const [instances, code, words] of [
    [[instance, "{"], 2, "instances.jsonl:2: this is not a JSON object"],
    [[instance, { ...other, test_patch: undefined }], 2, "instances.jsonl:2: test_patch is missing"],
    [[{ ...instance, instance_id: "../out" }], 2, "instance_id must be a name"],
    [[instance, instance], 2, "acme__calc-1 comes twice"],
    [[{ ...other, base_commit: "a".repeat(40) }, instance], 1, /acme__calc-2.*lacks the commit[\s\S]*Made 1 case/],
    [
      [{ ...other, test_patch: "no patch" }, instance],
      1,
      /test_patch does not apply[\s\S]*Made 0 cases.*had 1 of them/,
    ],
  ])
    await expectOutputs(world, [[importArgs(...instances), code, words]]);

  expect(
    readdirSync(join(world.root, "suite"), { recursive: true })
      .sort()
      .map((path) => path.replace("acme__calc-1", "")),
  ).toEqual(["", "/case.yaml", "/hidden", "/hidden/test_calc.py", "/solution", "/solution/calc.py"]);
});

test("a missing repository is cloned", { tags: "slow" }, async () => {
  const { world, repo, instance, importArgs } = await createInstance();
  world.git("config", "--global", `url.${repo.folder}.insteadOf`, "https://github.com/acme/copy.git");
  await expectOutputs(world, [
    [importArgs({ ...instance, repo: "acme/copy" }), 0, /Cloning acme\/copy[\s\S]*Made 1 case/],
  ]);
});

test("a trial is blind, is scored by its named tests, and can be explained", { tags: "tools" }, async (context) => {
  needs(context, `test -x ${VENV}/pytest && ${SANDBOX}`);
  const { world, repo, instance, importArgs } = await createInstance();
  await world.raw(importArgs(instance));
  const look = `git log --all --patch; cat ${repo.folder}/calc.py; git -C ${repo.folder} log; cat ${world.root}/suite/*/case.yaml hidden/*`;
  const runWith = (...replies) => {
    world.scripts.worker = inEveryConversation(...replies);
    return world.goal("eval", "run", "../suite", "--attempts", 1, "--predictions", "predictions.jsonl");
  };

  const writeLatin1 = call("run_command", { command: "printf '# caf\\351\\n' > notes.txt" });
  expect(await runWith(call("run_command", { command: look }), writeLatin1, write("calc.py", FIXED))).toMatchObject({
    passed: 1,
    trials: 1,
  });
  expect(JSON.stringify(world.model.requests.map(({ text }) => text))).not.toMatch(/test_odd|LATER/);
  const prediction = JSON.parse(world.read("predictions.jsonl"));
  expect(prediction).toMatchObject({ instance_id: "acme__calc-1", model_name_or_path: "goald/openai-chat/scripted" });
  repo.git("checkout", "--quiet", instance.base_commit);
  put(world.root, { "model.patch": prediction.model_patch });
  repo.git("apply", join(world.root, "model.patch"));
  expect(readFileSync(join(repo.folder, "calc.py"), "utf8")).toBe(FIXED);
  expect(readFileSync(join(repo.folder, "notes.txt"), "latin1")).toBe("# café\n");

  const skipsOdd = "import pytest\n\n\ndef half(n):\n    return pytest.skip() if n % 2 else n // 2\n";
  expect(await runWith(write("calc.py", skipsOdd))).toMatchObject({ passed: 0, falseDone: 1 });
  // The tests near the change stop this one, and the official harness is left to judge it.
  expect(await runWith(write("calc.py", "def half(n):\n    return 1.5\n"))).toMatchObject({ passed: 0, falseDone: 0 });
  expect(JSON.parse(world.read("predictions.jsonl")).model_patch).toContain("+    return 1.5");

  await expectOutputs(world, [
    [["eval", "show", 2], 0, /acme__calc-1 +0\/1[\s\S]*goal eval show 2 acme__calc-1/],
    [["eval", "show", 2, "acme__calc-1"], 0, /test_calc.py::test_odd was skipped[\s\S]*\+import pytest/],
    [["eval", "show", 3, "acme__calc-1"], 0, /pytest test_calc.py` has 1 new failure.*test_even/],
    [["eval", "show", 1, "acme__calc-1", "--transcript"], 0, /=== worker[\s\S]*half\(3\) gives 1[\s\S]*=== reviewer/],
    [["eval", "show", 1, "acme__calc-2"], 2, 'Did you mean "acme__calc-1"'],
    [
      ["eval", "compare", 1, 2],
      0,
      /Per solved case[\s\S]*CASES THAT DIFFER.*\nacme__calc-1 +1\/1 +0\/1 +Done, but[\s\S]*goal eval show 2 acme__calc-1/,
    ],
  ]);
});

test("an environment that cannot be built is a fault that costs nothing, and does not stop the run", {
  tags: "tools",
}, async (context) => {
  needs(context, `test -x ${VENV}/pytest`);
  const { world, instance, importArgs } = await createInstance({
    worker: inEveryConversation(write("calc.py", FIXED)),
  });
  const passing = { ...instance, instance_id: "calc-5", FAIL_TO_PASS: ["test_calc.py::test_even"] };
  await world.raw(
    importArgs(...[1, 2, 3, 4].map((number) => ({ ...instance, instance_id: `calc-${number}` })), passing),
  );
  for (const name of ["calc-1", "calc-2", "calc-3"]) {
    const file = `suite/${name}/case.yaml`;
    put(world.root, { [file]: `setup: echo no compiler; false\n${readFileSync(join(world.root, file), "utf8")}` });
  }

  const run = await world.goal("eval", "run", "../suite", "--concurrency", 1);
  expect(run).toMatchObject({ faults: 4, trials: 1, passed: 1, reason: null });
  expect(run.allTrials[4].why).toContain("pass on the untouched files");
  expect([run.allTrials[0].why, world.workerRequests().length]).toEqual([expect.stringContaining("no compiler"), 2]);
});
