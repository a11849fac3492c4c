// What gc, the daemon and `discard` must never lose.
import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { projectFolder } from "../src/config/paths.ts";
import { editStore, eventually, FAILING, making } from "./support/daemon.ts";
import { expectSaid } from "./support/said.ts";
import { expectDone, world } from "./support/world.ts";

const FILES = { "src/deep/a.txt": "one\n", "src/other.txt": "other\n" };
const EDIT = ["--run", "echo two >> src/deep/a.txt"];
const objectsOf = (w) => join(projectFolder(w, w.folder), "git/objects");

/** Runs gc as it would run after a month: no goal and no git object is new. */
function gcAll(w, ...flags) {
  for (const name of readdirSync(objectsOf(w), { recursive: true })) utimesSync(join(objectsOf(w), name), 1, 1);
  return w.goal("gc", "--older-than", "1ms", ...flags);
}

function dropUnreachable(w) {
  w.git("reflog", "expire", "--expire=now", "--all");
  w.git("gc", "--quiet", "--prune=now");
}

function startHistoryAnew(w) {
  rmSync(join(w.folder, ".git"), { recursive: true });
  w.put({ "src/deep/a.txt": "zero\none\n", "src/other.txt": "changed\n" });
  w.git("init", "--quiet", "--initial-branch=main");
  w.git("add", "--all");
  w.git("commit", "--quiet", "--message=Anew");
}

test.each(["--no-local", "--local"])("an unreviewed result outlives a re-clone with %s", async (how) => {
  const w = await world({ files: FILES });
  await w.goal("add a line", ...EDIT);
  const old = join(w.root, "old");
  w.git("clone", "--quiet", ...(how === "--local" ? [how] : [how, "--single-branch"]), ".", old);
  rmSync(w.folder, { recursive: true });
  renameSync(old, w.folder);

  expect((await w.goal("status")).ready).toMatchObject([{ id: 1, review: null }]);
  expect(await gcAll(w)).toMatchObject({ pruned: [], kept: [1] });
  await w.goal("apply", 1);
  expect(w.read("src/deep/a.txt")).toBe("one\ntwo\n");
});

test("a result can be read and applied when the project has moved, or has none of its old history", async () => {
  const w = await world({ files: FILES });
  await w.goal("add a line", ...EDIT);
  // Git's own pruning would now delete the private copy of all that the project has packed.
  dropUnreachable(w);
  await gcAll(w);

  renameSync(w.folder, `${w.folder}-moved`);
  const elsewhere = { cwd: w.root };
  expect(await w.run(["gc", "--older-than", "1ms"], elsewhere)).toMatchObject({ err: "", json: { kept: [1] } });
  expect((await w.raw(["diff", 1], elsewhere)).out).toContain("+two");
  renameSync(`${w.folder}-moved`, w.folder);

  startHistoryAnew(w);
  expect(await gcAll(w)).toMatchObject({ kept: [1] });
  expect((await w.raw(["diff", 1])).out).toContain("+two");
  expect(await w.goal("apply", 1)).toMatchObject({ review: "applied" });
  expect(w.read("src/deep/a.txt")).toBe("zero\none\ntwo\n");
});

test("a result whose base is gone gets a plain message", async () => {
  const w = await world({ files: FILES });
  await w.goal("add a line", ...EDIT);
  const base = w.git("rev-parse", "HEAD").trim();
  rmSync(join(objectsOf(w), base.slice(0, 2), base.slice(2)));
  startHistoryAnew(w);

  const message = /^error: The change of goal 1 cannot be read.*queue the goal again\.\n$/;
  await expectSaid(w, [
    [["diff", 1], 1, message],
    [["apply", 1], 1, message],
    [["discard", 1], 0, "Discarded"],
  ]);
});

test("a result whose branch was deleted is kept until it is discarded", async () => {
  const w = await world();
  w.git("branch", "-D", (await w.goal("make a file", ...making("a"))).branch);

  for (const _ of ["noticed", "recorded"]) expect(await gcAll(w)).toMatchObject({ pruned: [], kept: [1] });
  expect(await w.goal("show", 1)).toMatchObject({ review: "deleted", changed: true });
  await w.goal("discard", 1);
  expect(await gcAll(w)).toMatchObject({ pruned: [1] });
});

test("discard and gc keep the last copy of uncommitted work, and recover brings it back", async () => {
  const w = await world({ files: FILES });
  w.put({ "src/deep/a.txt": "one\nmine\n", "src/other.txt": "draft\n", "new/run.sh": "staged\n" });
  chmodSync(join(w.folder, "new/run.sh"), 0o755);
  w.git("add", "new");
  await w.goal("make a file", ...making("a"));
  await w.goal("build on it", "--after", 1, ...making("b"));
  w.git("reset", "--hard");
  w.put({ "src/other.txt": "newer\n" });

  // The second goal's branch still has it.
  expect((await w.raw(["discard", 1])).err).toBe("");
  expect((await w.raw(["discard", 2])).err).toMatch(
    /last copy of your uncommitted work in new\/run.sh.*goal recover 2/,
  );
  dropUnreachable(w);
  expect(await gcAll(w)).toMatchObject({ pruned: [], uncommitted: [1, 2] });
  expect((await w.raw(["gc", "--older-than", "1ms"])).out).toContain("goal recover 1");

  expect((await w.raw(["recover", 2])).out).toContain("src/other.txt.goal-2 (you have another src/other.txt now)");
  const names = ["src/deep/a.txt", "src/other.txt", "src/other.txt.goal-2", "new/run.sh"];
  expect(names.map(w.read)).toEqual(["one\nmine\n", "newer\n", "draft\n", "staged\n"]);
  expect(statSync(join(w.folder, "new/run.sh")).mode & 0o100).toBeTruthy();
  expect(existsSync(join(w.folder, "a"))).toBe(false);
  expect(await gcAll(w, "--delete-uncommitted")).toMatchObject({ pruned: [1, 2] });
});

test("work that was committed, stashed or edited further is no last copy", async () => {
  const w = await world({ files: FILES });
  w.put({ committed: "1\n", stashed: "2\n", edited: "3\n", same: "4\n" });
  await w.goal("make a file", ...making("a"));
  w.git("add", "committed");
  w.git("commit", "--message=Mine");
  w.git("stash", "--include-untracked", "--", "stashed");
  w.put({ committed: "rewritten\n", edited: "3\nmore\n" });

  expect((await w.raw(["discard", 1])).err).toBe("");
  expect(await gcAll(w)).toMatchObject({ pruned: [1] });
});

test("uncommitted work is recovered from a failed goal of a project that was deleted", async () => {
  const w = await world();
  w.put({ "notes.txt": "mine\n" });
  await w.goal("bound to fail", ...FAILING);
  rmSync(w.folder, { recursive: true });

  const elsewhere = { cwd: w.root };
  expect((await w.run(["gc", "--older-than", "1ms"], elsewhere)).json).toMatchObject({ uncommitted: [1] });
  const { folder } = (await w.run(["recover", 1], elsewhere)).json;
  expect(readFileSync(join(folder, "notes.txt"), "utf8")).toBe("mine\n");
});

test("a starting daemon frees old goals, but not what is unreviewed, waited for, a last copy or just applied", async () => {
  const w = await world();
  for (const name of ["old", "unreviewed", "parent", "late"]) expectDone(await w.goal(`make ${name}`, ...making(name)));
  w.put({ mine: "mine\n" });
  await w.goal("bound to fail", ...FAILING);
  rmSync(join(w.folder, "mine"));
  expect(await w.goal("needs a model", "--after", 3)).toMatchObject({ status: "blocked" });
  await w.goal("discard", 1);
  await w.goal("apply", 3);
  await w.goal("daemon", "stop");
  editStore(w, "UPDATE goals SET finished_at = 1 WHERE finished_at", "UPDATE events SET time = 1");
  await w.goal("apply", 4);
  utimesSync(join(w.state, "swept"), 1, 1);

  await w.goal("daemon", "start");

  await eventually(() => readFileSync(join(w.state, "daemon.log"), "utf8")).toMatch(/past retention: 1\n/);
  expect(await w.goal("undo", 4)).toMatchObject({ files: ["late"] });
});
