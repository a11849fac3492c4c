import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createsFile, eventually, FAILING, runSql } from "../support/daemon.ts";
import { addRemote } from "../support/github.ts";
import { expectOutputs } from "../support/output.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { createDaemonWorld, expectDone, KEY } from "../support/world.ts";

const EVERY_SECOND = "* * * * * *";
const YEARLY = "0 0 1 1 *";
const NEW_FILE = ["--run", "echo new > $(mktemp new-XXXXXX)"];

async function resultOf(world, id) {
  await eventually(async () => (await world.raw(["show", id])).code).toBe(0);
  return world.goal("wait", id);
}

test("a schedule waits until its last result is reviewed, in whichever way", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  await world.goal("cron", "add", EVERY_SECOND, "add a file", ...NEW_FILE);
  await eventually(async () => (await world.raw(["status"])).out).toMatch(
    /Needs you.*\n.*add a file\n.*skipped 3 times in a row: the result of goal 1 is unreviewed → goal show 1/,
  );
  expect(await world.goal("list")).toMatchObject([{ id: 1, scheduleId: 1 }]);

  const ways = [
    ({ id }) => world.goal("discard", id),
    ({ branch }) => world.git("merge", branch),
    ({ branch }) => world.git("merge", "--squash", branch) + world.git("commit", "--message=Squashed"),
    ({ branch }) => world.git("branch", "-D", branch),
    ({ id }) => world.goal("apply", id),
  ];
  for (const [index, review] of ways.entries()) await review(await resultOf(world, index + 1));
  await resultOf(world, 6);
  await world.goal("cron", "pause", 1);

  const reviews = (await world.goal("list")).reverse().map(({ review }) => review);
  expect(reviews).toEqual(["discarded", "merged", "merged", "deleted", "applied", null]);
  const times = (await world.goal("cron", "history", 1, "--limit", 1000)).map(({ dueAt }) => Date.parse(dueAt));
  expect(times).toEqual(times.map((_, index) => times[0] - index * 1000));
});

test("after downtime a schedule runs once or not at all, on its branch's tip, and records each slot", async () => {
  const world = await createDaemonWorld({ worker: inEveryConversation(write("a", "a")), server: { key: KEY } });
  const added = await world.raw(["cron", "add", YEARLY, "write a file", "--until", "test -f a"]);
  await world.goal("cron", "add", YEARLY, "never late", "--missed", "skip", ...createsFile("b"));
  expect(added.out).toMatch(/on main: write a file\nNext runs:(\n.* 1 Jan .*){3}\n$/);
  expect(added.err).toContain("goal daemon install");

  world.put({ later: "" });
  world.git("add", "later");
  world.git("commit", "--message=Later");
  world.git("switch", "--create", "elsewhere", "HEAD~");
  world.put({ uncommitted: "" });
  await world.goal("daemon", "stop");
  runSql(world, `UPDATE schedules SET next_at = ${Date.UTC(new Date().getUTCFullYear() - 2)}`);
  await world.goal("daemon", "start");

  expect(world.filesOf(await resultOf(world, 1))).toEqual([".gitignore", "README.md", "a", "later"]);
  const missed = { outcome: "missed", message: "the daemon was not running" };
  expect(await world.goal("cron", "history", 1)).toMatchObject([{ outcome: "ran", goalId: 1 }, missed, missed]);
  expect(await world.goal("cron", "history", 2)).toMatchObject([missed, missed, missed]);
  expect(await world.goal("list")).toHaveLength(1);
});

test("a schedule whose branch is gone is skipped, and says why", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  await world.goal("cron", "add", EVERY_SECOND, "nothing to do", "--until", "true");
  world.git("branch", "--move", "renamed");

  await eventually(async () => (await world.raw(["cron", "history", 1])).out).toMatch(
    /skipped +The branch main is no longer/,
  );
});

test("three failures in a row pause a schedule until it is resumed", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  const { nextRunAt } = await world.goal("cron", "add", YEARLY, "always fails", "--tz", "Asia/Tokyo", ...FAILING);
  expect(nextRunAt).toMatch(/-12-31T15:00:00/);

  for (const _ of [1, 2, 3]) await world.goal("wait", (await world.goal("cron", "run", 1)).id);

  await eventually(async () => (await world.raw(["status"])).out).toContain(
    "its last 3 goals failed → goal cron resume 1",
  );
  await expectOutputs(world, [
    [["cron", "list"], 0, /1 +0 0 1 1 \* \(Asia\/Tokyo\) +paused: its last 3/],
    [["cron", "pause", 1], 0, "To go on: goal cron resume 1"],
    [["cron", "resume", 1], 0, /Next runs:\n.* 1 Jan .*00:00:00 GMT\+9/],
  ]);
  expect(await world.goal("cron", "list")).toMatchObject([{ paused: false, nextRunAt }]);

  await expectOutputs(world, [
    [["cron", "rm", 1], 0, "Removed schedule 1."],
    [["cron", "list"], 0, "No schedules. Add one with"],
    [["cron", "run", 1], 2, "There is no schedule 1"],
  ]);
});

test("next shows when an expression is due, and a schedule that could not work is refused", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ files: { "goals/once.md": "---\nkey: once\n---\nDo it once\n" } });
  const next = ["cron", "next", "0 9 * * *", "--tz", "Asia/Tokyo"];
  world.git("switch", "--detach");

  const runs = await world.goal(...next, "--from", "2027-01-01T08:00", "-n", 2);

  expect(runs).toEqual(["2027-01-01T00:00:00.000Z", "2027-01-02T00:00:00.000Z"]);
  await expectOutputs(world, [
    [next, 0, /^(.* 09:00:00 GMT\+9\n){5}$/],
    [[...next, "--from", "9999-12-31T12:00"], 0, "never due"],
    [[...next, "--from", "2027-02-31"], 2, '--from: "2027-02-31" is not an ISO time'],
    [[...next, "-n", 1001], 2, "the limit is 1,000"],
    [["cron", "add", "fix lint"], 2, "Give a schedule and a goal"],
    [["cron", "add", "@daily", "fix lint", "--missed", "all"], 2, '--missed: "all" is not one of once, skip'],
    [["cron", "add", "@daily", "-f", "once"], 2, "Take them out of the goal file"],
    [["cron", "add", "@daily", "fix lint"], 2, "HEAD is on none"],
    [["cron", "sync"], 0, "No file in goals/ has a schedule"],
  ]);

  world.git("checkout", "--orphan", "unborn");
  await expectOutputs(world, [[["check"], 2, "no commit to compare with"]]);
  const unborn = await world.goal("cron", "add", "@yearly", ...createsFile("a"), "make a file");
  expect(unborn.branch).toBe("unborn");
  expectDone(await world.goal("wait", (await world.goal("cron", "run", unborn.id)).id));
});

test("sync follows the goal files, as far as they are trusted", async () => {
  const file = (schedule) => ({ "goals/tidy.md": `---\nschedule: ${schedule}\nrun: touch a\n---\nTidy up\n` });
  const world = await createDaemonWorld({ files: { ...file("@yearly"), "goals/plain.md": "No schedule here\n" } });
  const sync = () => world.goal("cron", "sync");
  expect(await sync()).toMatchObject({ schedules: [], skipped: ["goals/tidy.md"] });

  await world.goal("trust");
  expect(await sync()).toMatchObject({ schedules: [{ id: 1, text: "Tidy up", file: "goals/tidy.md" }] });
  expectDone(await world.goal("wait", (await world.goal("cron", "run", 1)).id));

  world.put(file("0 0 1 6 *"));
  expect(await sync()).toMatchObject({ removed: [], skipped: ["goals/tidy.md"] });
  await world.goal("trust");
  world.git("switch", "--create", "elsewhere");
  expect((await sync()).schedules).toMatchObject([
    { id: 1, branch: "main", nextRunAt: expect.stringMatching("-06-01") },
  ]);

  rmSync(join(world.folder, "goals/tidy.md"));
  expect(await sync()).toMatchObject({ schedules: [], removed: [{ id: 1 }] });
});

test("the goal files that ship are usable by name, and three of them aim at a check", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ settings: { checks: { typecheck: "true", lint: "true", test: "true" } } });
  const add = async (...names) =>
    (await Promise.all(names.map((name) => world.goal("-f", name)))).map(({ reason }) => reason);

  expect(await add("type-errors", "lint", "failing-tests")).toEqual(Array(3).fill("already_met"));
  expect(await add("missing-tests", "dependency-updates", "stale-docs")).toEqual(Array(3).fill("no_model"));
  expect((await world.goal("-f", "stale-doc")).error).toContain('Did you mean "stale-docs"');
});

test("a project's goal file comes first, yields to options, and gets no network untrusted", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({
    files: { "goals/lint.md": "---\npriority: 7\nnetwork: true\nrun: touch a\n---\nOur own\n" },
  });

  const { json, err } = await world.run(["-f", "lint", "-p", 3]);

  expect(json).toMatchObject({ status: "done", text: "Our own", priority: 3 });
  expect(err).toContain("Skipped `network`");
});

test("a schedule starts from the upstream if its branch is only behind, and leaves the user's refs alone", {
  tags: "slow",
}, async () => {
  const world = addRemote(await createDaemonWorld(), "https://git.example/acme/site.git");
  await world.goal("cron", "add", "@yearly", "add a file", ...createsFile("a"));
  const run = async () => world.filesOf(await world.goal("wait", (await world.goal("cron", "run", 1)).id));
  const lastMessage = async () => (await world.goal("cron", "history", 1))[0].message;
  const start = world.git("rev-parse", "main", "origin/main");

  world.pushAsTeammate("main", { theirs: "" });
  expect(await run()).toContain("theirs");
  expect(await lastMessage()).toContain("from origin/main");
  expect(world.git("rev-parse", "main", "origin/main")).toBe(start);
  world.git("fsck", "--connectivity-only");

  world.git("commit", "--allow-empty", "--message=Mine");
  expect(await run()).not.toContain("theirs");
  expect(await lastMessage()).toContain("diverged");

  world.git("remote", "set-url", "origin", join(world.root, "gone"));
  expect(await run()).toContain("a");
  expect(await lastMessage()).toContain("could not be fetched");
});

test("a schedule whose check does not exist is refused, and an edit changes only what it names", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  await expectOutputs(world, [
    [["cron", "add", "@daily", "fix lint"], 2, /No lint check was found/],
    [["cron", "add", "@daily", "do it", "--until", "no-such-program --check"], 2, /no-such-program/],
    [["cron", "add", "@daily", "add a", ...createsFile("a"), "--until", "test -f a", "--max-cost", 1], 0, /Schedule 1/],
    [["cron", "edit", 1], 2, /Say what to change/],
    [["cron", "edit", 1, "--check", "no-such-program"], 2, /no-such-program/],
    [["cron", "edit", 1, "--expression", "0 0 31 2 *"], 2, /never/],
  ]);

  const edited = await world.goal(
    "cron",
    "edit",
    1,
    "--expression",
    "@yearly",
    "--text",
    "add the file a",
    "--attempts",
    2,
  );
  expect(edited).toMatchObject({ id: 1, expression: "@yearly", nextRunAt: expect.stringContaining("-01-01T") });
  expect(await world.goal("wait", (await world.goal("cron", "run", 1)).id)).toMatchObject({
    text: "add the file a",
    evidence: "proven",
    limits: { attempts: 2, maxCostUsd: 1 },
  });

  await expectOutputs(world, [[["cron", "edit", 1, "--unset", "text"], 2, /--unset: .*max-cost/]]);
  expect(await world.goal("cron", "edit", 1, "--model", "ollama/small")).toMatchObject({ model: "ollama/small" });
  const cleared = await world.goal("cron", "edit", 1, "--unset", "model", "--unset", "max-cost");
  expect(cleared).toMatchObject({ model: null, maxCostUsd: null, until: ["test -f a"] });
  const next = await world.goal("cron", "run", 1);
  expect(next.model).not.toBe("ollama/small");
  expect(next.limits).toMatchObject({ attempts: 2, maxCostUsd: 5 });
});

test("a schedule keeps its key when a shell without one discards its result", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ worker: inEveryConversation(write("a.txt", "a\n")), server: { key: KEY } });
  const withoutKey = { env: { OPENAI_API_KEY: "" } };
  await world.raw(["daemon", "start"], withoutKey);
  await world.goal("cron", "add", "@yearly", "write a file");
  const runWithoutKey = async () => {
    const { json } = await world.run(["cron", "run", 1], withoutKey);
    return (await world.run(["wait", json.id], withoutKey)).json;
  };

  const first = await runWithoutKey();
  expect((await world.raw(["discard", first.id, "not that file"], withoutKey)).code).toBe(0);
  expectDone(await runWithoutKey());
});
