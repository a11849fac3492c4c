// What gc, the daemon and `discard` must never lose.
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../../src/base/paths.ts";
import { createsFile, eventually, FAILING, runSql } from "../support/daemon.ts";
import { expectOutputs } from "../support/output.ts";
import { createDaemonWorld, createWorld, expectDone } from "../support/world.ts";

const FILES = { "src/deep/a.txt": "one\n", "src/other.txt": "other\n" };
const EDIT = ["--run", "echo two >> src/deep/a.txt"];
const objectsOf = (world) => join(projectFolder(world, world.folder), "git/objects");

/** Runs gc as it would run after a month: no goal and no git object is new. */
function gcAll(world, ...flags) {
  for (const name of readdirSync(objectsOf(world), { recursive: true })) utimesSync(join(objectsOf(world), name), 1, 1);
  return world.goal("gc", "--older-than", "1ms", ...flags);
}

function dropUnreachable(world) {
  world.git("reflog", "expire", "--expire=now", "--all");
  world.git("gc", "--quiet", "--prune=now");
}

function startHistoryAnew(world) {
  rmSync(join(world.folder, ".git"), { recursive: true });
  world.put({ "src/deep/a.txt": "zero\none\n", "src/other.txt": "changed\n" });
  world.git("init", "--quiet", "--initial-branch=main");
  world.git("add", "--all");
  world.git("commit", "--quiet", "--message=Anew");
}

test.each(["--no-local", "--local"])(
  "an unreviewed result outlives a re-clone with %s",
  { tags: "slow" },
  async (how) => {
    const world = await createWorld({ files: FILES });
    await world.goal("add a line", ...EDIT);
    const old = join(world.root, "old");
    world.git("clone", "--quiet", ...(how === "--local" ? [how] : [how, "--single-branch"]), ".", old);
    rmSync(world.folder, { recursive: true });
    renameSync(old, world.folder);

    expect((await world.goal("status")).ready).toMatchObject([{ id: 1, review: null }]);
    expect(await gcAll(world)).toMatchObject({ pruned: [], kept: [1] });
    await world.goal("apply", 1);
    expect(world.read("src/deep/a.txt")).toBe("one\ntwo\n");
  },
);

test("a result can be read and applied when the project has moved, or has none of its old history", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ files: FILES });
  await world.goal("add a line", ...EDIT);
  // Git's own pruning would now delete the private copy of all that the project has packed.
  dropUnreachable(world);
  await gcAll(world);

  renameSync(world.folder, `${world.folder}-moved`);
  const elsewhere = { cwd: world.root };
  expect(await world.run(["gc", "--older-than", "1ms"], elsewhere)).toMatchObject({ err: "", json: { kept: [1] } });
  expect((await world.raw(["diff", 1], elsewhere)).out).toContain("+two");
  renameSync(`${world.folder}-moved`, world.folder);

  startHistoryAnew(world);
  expect(await gcAll(world)).toMatchObject({ kept: [1] });
  expect((await world.raw(["diff", 1])).out).toContain("+two");
  expect(await world.goal("apply", 1)).toMatchObject({ review: "applied" });
  expect(world.read("src/deep/a.txt")).toBe("zero\none\ntwo\n");
});

test("a result whose base is gone gets a plain message", { tags: "slow" }, async () => {
  const world = await createWorld({ files: FILES });
  await world.goal("add a line", ...EDIT);
  const base = world.git("rev-parse", "HEAD").trim();
  rmSync(join(objectsOf(world), base.slice(0, 2), base.slice(2)));
  startHistoryAnew(world);

  const message = /^error: The change of goal 1 cannot be read.*queue the goal again\.\n$/;
  await expectOutputs(world, [
    [["diff", 1], 1, message],
    [["apply", 1], 1, message],
    [["discard", 1], 0, "Discarded"],
  ]);
});

test("a result whose branch was deleted is kept until it is discarded", async () => {
  const world = await createWorld();
  world.git("branch", "-D", (await world.goal("make a file", ...createsFile("a"))).branch);

  for (const _ of ["noticed", "recorded"]) expect(await gcAll(world)).toMatchObject({ pruned: [], kept: [1] });
  expect(await world.goal("show", 1)).toMatchObject({ review: "deleted", changed: true });
  await world.goal("discard", 1);
  expect(await gcAll(world)).toMatchObject({ pruned: [1] });
});

test("discard and gc keep the last copy of uncommitted work, and recover brings it back", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ files: FILES });
  world.put({ "src/deep/a.txt": "one\nmine\n", "src/other.txt": "draft\n", "new/run.sh": "staged\n" });
  chmodSync(join(world.folder, "new/run.sh"), 0o755);
  world.git("add", "new");
  await world.goal("make a file", ...createsFile("a"));
  await world.goal("build on it", "--after", 1, ...createsFile("b"));
  world.git("reset", "--hard");
  world.put({ "src/other.txt": "newer\n" });

  // The second goal's branch still has it.
  expect((await world.raw(["discard", 1])).err).toBe("");
  expect((await world.raw(["discard", 2])).err).toMatch(
    /last copy of your uncommitted work in new\/run.sh.*\n.*goal recover 2/,
  );
  dropUnreachable(world);
  expect(await gcAll(world)).toMatchObject({ pruned: [], uncommitted: [1, 2] });
  expect((await world.raw(["gc", "--older-than", "1ms"])).out).toContain("goal recover 1");

  expect((await world.raw(["recover", 2])).out).toContain("src/other.txt.goal-2 (you have another src/other.txt now)");
  const names = ["src/deep/a.txt", "src/other.txt", "src/other.txt.goal-2", "new/run.sh"];
  expect(names.map(world.read)).toEqual(["one\nmine\n", "newer\n", "draft\n", "staged\n"]);
  expect(statSync(join(world.folder, "new/run.sh")).mode & 0o100).toBeTruthy();
  expect(existsSync(join(world.folder, "a"))).toBe(false);
  expect(await gcAll(world, "--delete-uncommitted")).toMatchObject({ pruned: [1, 2] });
});

test("work that was committed, stashed or edited further is no last copy", { tags: "slow" }, async () => {
  const world = await createWorld({ files: FILES });
  world.put({ committed: "1\n", stashed: "2\n", edited: "3\n", same: "4\n" });
  await world.goal("make a file", ...createsFile("a"));
  world.git("add", "committed");
  world.git("commit", "--message=Mine");
  world.git("stash", "--include-untracked", "--", "stashed");
  world.put({ committed: "rewritten\n", edited: "3\nmore\n" });

  expect((await world.raw(["discard", 1])).err).toBe("");
  expect(await gcAll(world)).toMatchObject({ pruned: [1] });
});

test("uncommitted work is recovered from a failed goal of a project that was deleted", { tags: "slow" }, async () => {
  const world = await createWorld();
  world.put({ "notes.txt": "mine\n" });
  await world.goal("bound to fail", ...FAILING);
  rmSync(world.folder, { recursive: true });

  const elsewhere = { cwd: world.root };
  expect((await world.run(["gc", "--older-than", "1ms"], elsewhere)).json).toMatchObject({ uncommitted: [1] });
  const { folder } = (await world.run(["recover", 1], elsewhere)).json;
  expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("mine\n");
});

test("a starting daemon frees old goals, but not what is unreviewed, waited for, a last copy or just applied", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  for (const name of ["old", "unreviewed", "parent", "late"])
    expectDone(await world.goal(`make ${name}`, ...createsFile(name)));
  world.put({ mine: "mine\n" });
  await world.goal("bound to fail", ...FAILING);
  rmSync(join(world.folder, "mine"));
  expect(await world.goal("needs a model", "--after", 3)).toMatchObject({ status: "blocked" });
  await world.goal("discard", 1);
  await world.goal("apply", 3);
  await world.goal("daemon", "stop");
  runSql(world, "UPDATE goals SET finished_at = 1 WHERE finished_at", "UPDATE events SET time = 1");
  await world.goal("apply", 4);
  utimesSync(join(world.state, "swept"), 1, 1);

  await world.goal("daemon", "start");

  await eventually(() => readFileSync(join(world.state, "daemon.log"), "utf8")).toMatch(/past retention: 1\n/);
  expect(await world.goal("undo", 4)).toMatchObject({ files: ["late"] });
});
