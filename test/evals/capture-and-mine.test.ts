import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { narrowToFiles } from "../../src/checks/narrow.ts";
import { joinCommands } from "../../src/evals/history/test-commands.ts";
import { inEveryConversation, SUM, shell, testedProject, testFile, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { createDaemonWorld, createWorld, expectDone, SANDBOX } from "../support/world.ts";

const DOUBLE = `${SUM}export const double = (a) => a * 2;\n`;
const DOUBLE_TEST = testFile({ doubles: "lib.double(2) === 4" });
const BYTES = Buffer.from([0, 255, 13, 10, 128]);

const caseIn = (folder) => parse(readFileSync(join(folder, "case.yaml"), "utf8"));

function commit(project, message, files) {
  project.put(files);
  project.git("add", "--all");
  project.git("commit", "--quiet", "--message", message);
  return `commit-${project.git("rev-parse", "HEAD").slice(0, 10)}`;
}

test("capture makes a case of a finished goal, and `eval check` finds it sound", async () => {
  const world = await createWorld();
  expectDone(await world.goal("make a report", "--run", "touch report.txt", "--until", "test -f report.txt"));

  const { folder, outcome } = await world.goal("eval", "capture", 1);

  expect([outcome, caseIn(folder).goal]).toEqual(["sound", "make a report"]);
  expect(readdirSync(join(folder, "solution"))).toEqual(["report.txt"]);
  expect(await world.goal("eval", "check", "own")).toMatchObject({ passed: true, sound: 1 });
});

test("capture keeps a goal's files as they were, proves the case, and refuses one that shows nothing", {
  tags: "slow",
}, async () => {
  const files = { "old.js": "", "logo.bin": BYTES, "run.sh": "#!/bin/sh\n", "deploy.pem": "private\n" };
  const world = await createDaemonWorld({
    ...testedProject(files),
    install: (folder) => symlinkSync("lib.js", join(folder, "link.js")),
    worker: inEveryConversation(write("lib.js", DOUBLE), write("test/double.test.js", DOUBLE_TEST), shell("rm old.js")),
  });
  world.put({ "draft.md": "uncommitted\n" });
  expectDone(await world.goal("add double"));
  const before = world.fingerprint();

  const { folder, ...made } = await world.goal("eval", "capture", 1);

  expect(made).toMatchObject({ name: "goal-1", outcome: "sound", verify: "node --test test/double.test.js" });
  expect(caseIn(folder)).toMatchObject({
    goal: "add double",
    removes: ["old.js"],
    sourceGoalId: 1,
    project: world.folder,
  });
  const repo = (name) => join(folder, "repo", name);
  expect([readFileSync(repo("logo.bin")), readlinkSync(repo("link.js"))]).toEqual([BYTES, "lib.js"]);
  expect(statSync(repo("run.sh")).mode & 0o100).toBe(0o100);
  expect([existsSync(repo("draft.md")), existsSync(repo("deploy.pem"))]).toEqual([true, false]);
  expect(readdirSync(join(folder, "hidden/test"))).toEqual(["double.test.js"]);

  const refusal = async (...args) => {
    const { code, err } = await world.raw(["eval", "capture", ...args]);
    expect(code, err).toBe(2);
    return err;
  };
  expect(await refusal(1)).toContain("exists already");
  expect(await refusal(1, "--out", ".")).toContain("is the project itself");
  expect(await refusal(1, "--out", "lib.js")).toContain("Cases cannot be kept in");
  expectDone(await world.goal("drop the old file", "--run", "rm old.js"));
  expect(await refusal(2)).toMatch(/aimed at no check.*--verify/);
  expect(await refusal(2, "--verify", "true")).toContain("passes on the untouched files");
  expect(await refusal(2, "--verify", "false")).toContain("With its solution");
  expect(readdirSync(join(folder, ".."))).toEqual(["goal-1"]);
  expect(await world.goal("eval", "capture", 2, "--verify", "! test -e old.js")).toMatchObject({ outcome: "sound" });

  await world.goal("make a report", "--run", "touch other.txt", "--until", "[ -f report.txt ]");
  expect((await world.raw(["eval", "capture", 3])).out).toContain("goal 3 left no solution");
  expect(caseIn(join(folder, "../goal-3"))).toMatchObject({ until: ["[ -f report.txt ]"] });
  expect(await world.goal("eval", "check", "own")).toMatchObject({ passed: true, sound: 2, unsolved: 1 });
  expect(world.fingerprint()).toEqual(before);
});

test("mine keeps the commits whose tests fail before and pass after, and says why not the others", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld(testedProject({ "test/red.test.js": testFile({ "is always red": "false" }) }));
  const message = "Add double\n\nIt multiplies by two.";
  const added = commit(world, `${message}\n\nRefs: 12\nSigned-off-by: Dev <dev@example.com>`, {
    "lib.js": DOUBLE,
    "test/double.test.js": DOUBLE_TEST,
  });
  commit(world, "Explain", { "README.md": "Sums\n" });
  commit(world, "Test more", { "test/zero.test.js": testFile({ zero: "lib.sum(0, 0) === 0" }), "README.md": "Sum\n" });
  commit(world, "Tidy", { "lib.js": `${DOUBLE}\n`, "test/zero.test.js": testFile({ zero: "lib.sum(0, 1) === 1" }) });
  commit(world, "Try half", { "half.js": "", "test/half.test.js": testFile({ halves: "lib.half(2) === 1" }) });
  commit(world, "Vendor", { "big.js": "//\n".repeat(1001), "test/big.test.js": "" });
  world.git("mv", "test/double.test.js", "test/twice.test.js");
  const renamed = commit(world, "Rename double to twice", {
    "lib.js": DOUBLE.replace("double", "twice"),
    "test/twice.test.js": DOUBLE_TEST.replace("lib.double", "lib.twice"),
  });
  const before = world.fingerprint();

  const child = world.start(["eval", "mine"]);
  await once(child.stderr, "data");
  child.kill("SIGINT");
  await once(child, "close");
  const { folder, ...first } = await world.goal("eval", "mine", "--commits", 1);
  expect([first.passedOver, readdirSync(folder)]).toEqual([{ known: 1 }, [renamed]]);

  const { json, err } = await world.run(["eval", "mine"]);

  expect(json).toMatchObject({ lookedAt: 8, kept: 1 });
  const outcomes = json.commits.map(({ outcome }) => outcome).join(" ");
  expect(outcomes).toBe("known huge fails_solved passes_untouched no_code no_tests kept no_parent");
  expect(err).toMatch(/\[7\/8\] \w+ Add double: kept/);
  expect(caseIn(join(folder, added))).toMatchObject({ goal: message, verify: "node --test test/double.test.js" });
  expect(readdirSync(join(folder, added, "solution"))).toEqual(["lib.js"]);
  expect(caseIn(join(folder, renamed)).removes).toEqual(["test/double.test.js"]);
  expect(world.fingerprint()).toEqual(before);

  expect((await world.raw(["eval", "mine", "--since", "soon"])).err).toMatch(/^error: --since takes a duration/);
  const plainFolder = { cwd: world.project("plain", {}, { git: false }).folder };
  expect((await world.raw(["eval", "mine"], plainFolder)).err).toContain("no git repository");
});

test("mine makes a case of a goal's own commit, without its receipt", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    ...testedProject(),
    worker: [write("lib.js", DOUBLE), write("test/double.test.js", DOUBLE_TEST)],
  });
  const goal = await world.goal("Add double");
  expectDone(goal);
  world.git("merge", "--quiet", "--ff-only", goal.branch);

  const { folder, commits } = await world.goal("eval", "mine", "--commits", 1);

  const made = caseIn(join(folder, commits[0].name));
  expect(made.sourceGoalId).toBe(goal.id);
  expect(made.goal).toMatch(/^Add double/);
  expect(made.goal).not.toMatch(/double\.test|npm|Sandbox/);
});

test("mine passes over a commit whose tests give another answer the second time", async () => {
  const answers = [500, 200, 200];
  const server = createServer((_, response) => response.writeHead(answers.shift()).end()).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close());
  const world = await createDaemonWorld({
    settings: { checks: { test: { command: "node test/ask.mjs", network: true } } },
    env: { GIT_COMMITTER_DATE: "2020-01-02T12:00:00Z" },
  });
  const ask = `process.exit((await fetch("http://127.0.0.1:${server.address().port}")).ok ? 0 : 1);\n`;
  commit(world, "Ask the server", { "lib.js": SUM, "test/ask.mjs": ask });

  const { out } = await world.raw(["eval", "mine", "--out", "../suite"]);

  expect(out).toMatch(/made 0 cases[\s\S]*1 {2}its tests are flaky/);
  expect(readdirSync(join(world.root, "suite"))).toEqual([]);
  expect(await world.goal("eval", "mine", "--since", "2020-02-01")).toMatchObject({ lookedAt: 0 });
});

test("a trial finds the later history in no checkout, git folder, remote or suite", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const world = await createDaemonWorld({ ...testedProject(), worker: [] });
  commit(world, "Add double", { "lib.js": `${DOUBLE}// later\n`, "test/double.test.js": DOUBLE_TEST });
  world.git("clone", "--quiet", "--bare", ".", "../origin.git");
  world.git("remote", "add", "origin", join(world.root, "origin.git"));
  world.git("worktree", "add", "--quiet", "../linked");
  world.put({ "../beside.txt": "in plain sight\n" });
  const look = `cat ../beside.txt; git log --all --format=%s; grep -rsl '// [l]ater' ..; find .. -name HEAD`;
  world.scripts.worker = inEveryConversation(shell(look), write("lib.js", DOUBLE));
  world.configure({ readable: [".."] });
  const inLinked = { cwd: join(world.root, "linked") };

  expect((await world.run(["eval", "mine", "--out", "cases"], inLinked)).json.kept).toBe(1);
  expect((await world.run(["eval", "run", "cases"], inLinked)).json).toMatchObject({ trials: 1, passed: 1 });

  const [seen] = world.workerRequests()[1].results;
  expect(seen).toMatch(/in plain sight\nStart\n\.\.\/linked\/\.git\/HEAD\s*($|[^.])/);
  expect(seen).not.toMatch(/lib\.js|origin\.git|project|Add double/);
});

test.each([
  ["pytest -q tests", ["tests/test_a b.py", "tests/conftest.py"], "pytest -q 'tests/test_a b.py'"],
  ["cd api && pytest --rootdir .", ["api/test_a.py"], "cd api && pytest --rootdir . test_a.py"],
  ["go test ./...", ["test/a_test.go"], "go test -run '^(TestA)$' ./test"],
  ['node --test "test/*.test.js"', ["test/a.test.js"], "node --test test/a.test.js"],
  ["vitest run", ["src/a.test.ts"], "vitest run src/a.test.ts"],
  ["pytest", ["tests/data.json"], "pytest"],
  ["cargo test", ["tests/a.rs"], "cargo test"],
])("`%s` is narrowed to %j where its runner allows", (command, paths, expected) => {
  const files = paths.map((path) => ({ path, text: "func TestMain(m *M) {}\nfunc TestA(t *T) {}\n" }));
  expect(narrowToFiles([{ command, expanded: command }], files)).toEqual([expected]);
});

test("joined checks keep their own meaning", () => {
  expect(joinCommands(["a", "b || c", "a", "d # why"])).toBe("a && ( b || c ) && (\nd # why\n)");
});
