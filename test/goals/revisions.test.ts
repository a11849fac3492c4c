import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createsFile, FAILING } from "../support/daemon.ts";
import { expectOutputs } from "../support/output.ts";
import { write } from "../support/projects.ts";
import { call, createWorld, expectDone, learn, say } from "../support/world.ts";

const LINES = "one\n2\n3\n4\n5\nsix\n";
const SLOW = { tags: "slow" };
const readyIds = async (world) => (await world.goal("status")).ready.map(({ id }) => id);

test("a revision knows the earlier work, must change it, stands for both and is learned from", async () => {
  const worker = [write("a.txt", "hi\n"), say("Add a greeting\n\nIt was MISSING.")];
  const world = await createWorld({
    worker,
    reflector: [learn({ text: "Every greeting here has a farewell beside it." })],
  });
  await world.goal("add a greeting");

  world.scripts.worker = [say("It is there."), write("b.txt", "bye\n"), say("Add a farewell\n\nIt says hi and BYE.")];
  const revision = await world.goal("revise", 1, "say goodbye too");
  expect(revision).toMatchObject({ status: "done", revises: 1, attempts: 2, title: "Add a greeting" });
  expect(world.workerRequests()[2].text).toMatch(/add a greeting[\s\S]*MISSING[\s\S]*\+hi[\s\S]*say goodbye too/);
  expect(world.reviewerRequests().at(-1).text).toMatch(/add a greeting[\s\S]*say goodbye too[\s\S]*\+hi[\s\S]*\+bye/);
  expect(world.git("log", "--format=%s", `main..${revision.branch}`)).toBe("Add a greeting\n");
  expect(world.git("log", "-1", "--format=%b", revision.branch)).toMatch(/^It says hi and BYE.\n\nWhat/);
  expect(world.reflectorRequests()[0].text).toMatch(/say goodbye too[\s\S]*asked for this revision/);

  expect(await readyIds(world)).toEqual([2]);
  expect(await world.goal("show", 1)).toMatchObject({ review: "revised", revisedBy: 2 });
  expect((await world.goal("apply", 2)).files).toEqual(["a.txt", "b.txt"]);
});

test("after an apply, a revision changes only what differs, and is undone by itself", SLOW, async () => {
  const world = await createWorld({ files: { lines: LINES } });
  await world.goal("spell six", "--run", "sed -i s/six/SIX/ lines; echo x > extra; echo y > kept");
  await world.goal("apply", 1);
  world.git("add", "--all");
  world.git("commit", "--message=Take it");
  world.put({ lines: world.read("lines").replace("one", "mine") });
  world.git("rm", "--quiet", "kept");

  expectDone(
    await world.goal("revise", 1, "use a digit, and delete extra", "--run", "sed -i s/SIX/6/ lines; rm extra"),
  );
  expect((await world.goal("apply", 2)).files).toEqual(["extra", "kept", "lines"]);
  expect([world.read("lines"), existsSync(join(world.folder, "extra"))]).toEqual(["mine\n2\n3\n4\n5\n6\n", false]);

  await world.goal("undo", 2);
  expect([world.read("lines"), world.read("extra")]).toEqual(["mine\n2\n3\n4\n5\nSIX\n", "x\n"]);
});

test(
  "only the latest finished version can be revised, and a discarded revision brings back the one before",
  SLOW,
  async () => {
    const world = await createWorld();
    await world.goal("add a", ...createsFile("a"), "--until", "test -f a");
    await world.goal("fail it", ...FAILING);
    expect(await world.goal("revise", 1, "drop it", "--run", "mv a b", "--attempts", 1)).toMatchObject({
      status: "failed",
    });
    expect(await readyIds(world)).toEqual([1]);

    expect(await world.goal("revise", 1, "add b", ...createsFile("b"))).toMatchObject({ id: 4, evidence: "proven" });
    expect(world.filesOf(await world.goal("add c", "--after", 1, ...createsFile("c")))).toContain("b");
    await expectOutputs(world, [
      [["revise", 1, "again"], 2, /revised by goal 4[\s\S]*goal revise 4/],
      [["revise", 2, "again"], 2, /failed, not done[\s\S]*goal retry 2/],
      [["retry", 3], 2, /Goal 4 has taken the place of goal 3/],
      [["revise", 4, " "], 2, /Say what to change/],
      [["refresh", 5], 2, /builds on goal 4/],
      [["discard", 4], 0, /Goal 1, which it revised, is ready/],
    ]);
    expect(await readyIds(world)).toEqual([5, 1]);
  },
);

test("a refresh without a conflict needs no model, and answers to the old id", async () => {
  const world = await createWorld({ files: { lines: LINES } });
  await world.goal("spell six", "--run", "sed -i s/six/SIX/ lines", "--until", "grep -q SIX lines");
  world.put({ lines: LINES.replace("one", "mine") });

  const refreshed = await world.goal("refresh", 1);
  expect(refreshed).toMatchObject({ status: "done", evidence: "proven", revises: 1, attempts: 0, title: "spell six" });
  expect(world.fileOf(refreshed, "lines")).toBe("mine\n2\n3\n4\n5\nSIX\n");
  expect(await world.goal("apply", 1)).toMatchObject({ id: 2, verified: true });
  expect(await world.goal("stats")).toMatchObject({ goals: 1 });
});

test("a conflict goes to a worker with both sides, and no marker may stay", SLOW, async () => {
  const world = await createWorld({
    files: { lines: LINES, "package.json": '{"version": "1"}\n', old: "a\n" },
    worker: [],
  });
  await world.goal(
    "spell six",
    "--run",
    "sed -i s/six/SIX/ lines; sed -i s/1/2/ package.json; echo b > old; echo goal > new",
  );
  world.git("rm", "--quiet", "old");
  world.put({ lines: LINES.replace("six", "6"), "package.json": '{"version": "3"}\n', new: "user\n" });
  await expectOutputs(world, [[["apply", 1], 1, /conflicts with yours[\s\S]*goal refresh 1/]]);

  world.scripts.worker = [
    write("lines", LINES.replace("six", "SIX (6)")),
    say("Resolved one"),
    write("package.json", '{"version": "3"}\n'),
    write("new", "user\ngoal\n"),
    say("Resolved the others"),
  ];
  const refreshed = await world.goal("refresh", 1);
  expect(refreshed).toMatchObject({
    status: "done",
    receipt: { rejected: [{ why: "conflict markers are left in new, package.json" }] },
  });
  expect(world.workerRequests()[0].text).toMatch(
    /<{7} current\n 6\n\+\|{7} base\n\+six\n\+={7}\n\+SIX[\s\S]*- lines\n- new\n- old\n/,
  );
  expect(world.fileOf(refreshed, "lines")).toContain("SIX (6)");
  await expectOutputs(world, [[["discard", 2], 0, /Goal 1, which it revised, is ready/]]);
});

test("a clean merge that breaks a check goes to a worker", SLOW, async () => {
  const settings = { checks: { test: "test ! -f copy || cmp name copy" } };
  const world = await createWorld({
    files: { name: "old\n" },
    settings,
    worker: [write("copy", "new\n"), say("Follow the new name")],
  });
  await world.goal("copy the name", "--run", "cp name copy");
  world.put({ name: "new\n" });

  await expectOutputs(world, [[["apply", 1], 1, /Together with your files[\s\S]*goal refresh 1/]]);
  expect(await world.goal("refresh", 1)).toMatchObject({ status: "done", attempts: 1 });
  expect(world.workerRequests()[0].text).toMatch(/rejected[\s\S]*cmp name copy/);
});

test("the model's last message is shown apart from the evidence, and makes a commit in the log's style", async () => {
  const suggestion = "remove the dead export in math.js";
  const summary = "Fix the total of an empty cart\n\nThe sum had no start value. The tax rate looks WRONG too.";
  const suggest = call("suggest_goal", { text: suggestion });
  const world = await createWorld({ worker: [suggest, suggest, write("cart.txt", "0\n"), say(summary)] });
  for (const subject of ["feat: add a cart", "fix(cart): round the total (#4)", "chore: tidy the imports"])
    world.git("commit", "--allow-empty", `--message=${subject}`);
  world.put({ ".git/hooks/pre-commit": "#!/bin/sh\nexit 1\n" });

  const goal = await world.goal(
    "something is off with the cart, could you have a look at what happens when nothing is in it",
  );
  expect(goal).toMatchObject({ title: "fix: fix the total of an empty cart", summary, suggestions: [suggestion] });
  expect(goal.receipt.notChecked).toContain("The project's commit hooks were not run: pre-commit.");
  expect(world.workerRequests()[0].text).toContain("- fix(cart): round the total\n");
  expect(world.git("log", "-1", "--format=%B", goal.branch)).toMatch(
    /^fix: fix the total of an empty cart\n\nThe sum had no start/,
  );
  await expectOutputs(world, [
    [
      ["show", 1],
      0,
      /In the model's words:\n.*│ Fix the total[\s\S]*WRONG[\s\S]*What changed[\s\S]*goal --suggestion 1.1/,
    ],
    [["status"], 0, /The model says: .*WRONG/],
  ]);
});

test("a suggestion is queued only when asked for and only once, and is then no longer offered", SLOW, async () => {
  const suggestions = ["add b", "add c", "add d"].map((text) => call("suggest_goal", { text }));
  const world = await createWorld({ worker: [...suggestions, write("a", "a"), say("Add a\n\nIt was MISSING.")] });
  await world.goal("add a");
  expect(await world.goal("list")).toHaveLength(1);

  for (const _ of [1, 2])
    expect(await world.goal("--suggestion", "1.1", ...createsFile("b"))).toMatchObject({ id: 2, text: "add b" });
  const revision = await world.goal("revise", 1, "Please add c.", ...createsFile("c"));
  expect(world.git("log", "-1", "--format=%b", revision.branch)).toMatch(/^It was MISSING/);
  await expectOutputs(world, [
    [["show", revision.id], 0, /Suggested next:\n +add d\n +→ goal --suggestion 3.3\n/],
    [["--suggestion", "1.4"], 2, /Goal 1 has no suggestion 4/],
  ]);
});

test("an answer is in the status, reaches the goal after it, and can be revised", SLOW, async () => {
  const world = await createWorld({ worker: [say("It is the GANNET parser."), write("a", "a"), say("Speed it up")] });
  await world.goal("find out why start-up is slow", "--team", "researcher");
  await expectOutputs(world, [[["status"], 0, /Answered \(1\)\n.*start-up is slow\n.*GANNET/]]);

  expectDone(await world.goal("now fix that", "--after", 1));
  for (const { text } of [world.workerRequests().at(-1), world.reviewerRequests().at(-1)])
    expect(text).toMatch(/> find out why start-up is slow[\s\S]*> It is the GANNET/);

  world.scripts.worker = [say("The GANNET parser takes 2 seconds.")];
  expect(await world.goal("revise", 1, "say how slow")).toMatchObject({
    answer: "The GANNET parser takes 2 seconds.",
    branch: null,
  });
  expect((await world.goal("status")).answered.map(({ id }) => id)).toEqual([3]);
});

test("undoing each version of a change leaves only the latest to review", { tags: "slow" }, async () => {
  const world = await createWorld({
    worker: [write("a.txt", "a\n"), say("Done."), write("b.txt", "b\n"), say("Done.")],
  });
  await world.goal("add a file");
  await world.goal("apply", 1);
  await world.goal("revise", 1, "add another");
  for (const args of [
    ["apply", 2],
    ["undo", 2],
    ["undo", 1],
  ])
    expect((await world.run(args)).code).toBe(0);

  expect((await world.goal("status")).ready.map(({ id }) => id)).toEqual([2]);
});
