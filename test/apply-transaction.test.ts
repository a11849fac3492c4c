import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { shell } from "./support/projects.ts";
import { expectSaid } from "./support/said.ts";
import { needs, scratch } from "./support/scratch.ts";
import { say, world } from "./support/world.ts";

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\n";
const FILES = { "a.txt": LINES, "gone/file": "x\n", "to-folder": "x\n", "z.txt": LINES };
const NUMBER = "sed -i.old s/one/1/ a.txt z.txt; rm *.old";
const EVERY_KIND = `${NUMBER}; rm -r gone to-folder; mkdir to-folder; echo y > to-folder/inner`;

/** Runs the command, and `does` just before its nth write to the project or the journal. Undefined past the last one. */
async function atStep(w, step, does, args) {
  const result = await w.raw(args, {
    env: {
      NODE_OPTIONS: `--require ${join(import.meta.dirname, "support/at-step.cjs")}`,
      STEP: String(step),
      STEP_FOLDERS: `${w.folder}/:${w.state}/applies/`,
      STEP_DOES: does,
    },
  });
  return result.err.includes("reached the step") ? result : undefined;
}

const KILL = "kill -9 $COMMAND";

async function withResult(change = EVERY_KIND) {
  const w = await world({ files: FILES });
  await w.goal("change it", "--run", change);
  return w;
}

describe("a killed command", { timeout: 300_000 }, () => {
  test.each(["apply", "undo"])(
    "%s leaves no file missing at any step, and the next command settles it",
    async (command) => {
      const w = await world({ files: FILES });
      w.put({ "a.txt": `${LINES}uncommitted\n` });
      await w.goal("change it", "--run", EVERY_KIND);
      const states = { null: w.fingerprint() };
      await w.goal("apply", 1);
      states.applied = w.fingerprint();

      const [from, back] = command === "apply" ? [null, "undo"] : ["applied", "apply"];
      let review = "applied";
      const seen = new Set();
      for (let step = 1; ; step++) {
        if (review !== from) await w.goal(back, 1);
        if (!(await atStep(w, step, KILL, [command, 1]))) break;
        expect([w.read("a.txt"), w.read("z.txt")]).toEqual([expect.stringMatching(/uncommitted/), expect.any(String)]);

        ({ review } = await w.goal("show", 1));
        expect(w.fingerprint(), `step ${step}`).toEqual(states[review]);
        expect(readdirSync(w.folder).filter((name) => name.startsWith(".goal"))).toEqual([]);
        seen.add(review);
      }
      expect(seen).toEqual(new Set([null, "applied"]));
    },
  );

  /** Kills an apply once it has changed a.txt and not yet z.txt. */
  async function killHalfway(w) {
    for (let step = 1; !w.read("a.txt").startsWith("1"); step++) await atStep(w, step, KILL, ["apply", 1]);
    expect(w.read("z.txt")).toBe(LINES);
  }

  test("keeps what the user saved on top of half an apply, which undo can still take out", async () => {
    const w = await withResult(NUMBER);
    await killHalfway(w);
    w.put({ "a.txt": `${w.read("a.txt")}mine\n` });

    await expectSaid(w, [[["status"], 0, /interrupted.*except in a\.txt.*goal undo 1/]]);
    await w.goal("undo", 1);

    expect(w.read("a.txt")).toBe(`${LINES}mine\n`);
  });

  test("is finished by another apply even after git clean has removed the old files", async () => {
    const w = await withResult(NUMBER);
    await killHalfway(w);
    w.git("clean", "-fdx");

    await w.goal("apply", 1, "--no-verify");
    expect(w.git("status", "--porcelain")).toBe(" M a.txt\n M z.txt\n");
    await w.goal("undo", 1);
    expect(w.git("status", "--porcelain")).toBe("");
  });
});

test.each([
  ["in place", "echo mine >> z.txt; echo mine >> gone/file"],
  ["as a new file", "echo mine > to-folder/inner; echo mine > new.txt"],
])("what the user saves %s at any step of an apply is kept", async (_, save) => {
  const w = await withResult(`${EVERY_KIND}; echo goal > new.txt`);
  const codes = new Set();

  for (let step = 1; ; step++) {
    const saved = join(w.root, "saved");
    const result = await atStep(w, step, `cd ${w.folder}; (${save}) 2>/dev/null; grep -rlx mine * > ${saved}`, [
      "apply",
      1,
    ]);
    if (!result) break;

    codes.add(result.code);
    expect(execFileSync("sh", ["-c", "grep -rlx mine *"], { cwd: w.folder }), `step ${step}`).toEqual(
      execFileSync("cat", [saved]),
    );
    if (result.err.includes("Nothing was changed")) expect(w.read("a.txt")).toBe(LINES);
    if (result.code === 0) expect(w.read("a.txt")).toMatch(/^1/);
    w.git("reset", "--hard");
    w.git("clean", "-fd");
  }
  expect(codes).toEqual(new Set([0, 1]));
});

test("two applies at once take turns, and both changes are in the files", async () => {
  const w = await withResult(NUMBER);
  await w.goal("change the end", "--run", "sed -i.old s/six/6/ a.txt z.txt; rm *.old");

  const results = await Promise.all([w.raw(["apply", 1]), w.raw(["apply", 2])]);

  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  expect(w.read("z.txt")).toBe("1\ntwo\nthree\nfour\nfive\n6\n");
});

test("an apply that cannot be recorded is rolled back", async () => {
  const w = await withResult();
  const before = w.fingerprint();
  const database = new Database(join(w.state, "goal.db"));
  database.exec("CREATE TRIGGER fail BEFORE UPDATE OF applied ON goals BEGIN SELECT RAISE(ABORT, 'no room'); END");
  database.close();

  await expectSaid(w, [[["apply", 1], 1, "no room"]]);

  expect(w.fingerprint()).toEqual(before);
});

test("however little room the state's disk has, an apply is whole or changes nothing", async (context) => {
  const probe = scratch();
  needs(context, `mount -t tmpfs tmpfs ${probe} && umount ${probe}`);
  const w = await world({ files: FILES });
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", w.state]);
  onTestFinished(() => execFileSync("umount", ["--lazy", w.state]));
  w.configure();
  await w.goal("change it", "--run", EVERY_KIND);
  await w.raw(["daemon", "stop"]);
  const before = w.fingerprint();

  const ballast = join(w.state, "ballast");
  for (let room = 0; ; room += 8192) {
    const { bavail, bsize } = statfsSync(w.state);
    writeFileSync(ballast, Buffer.alloc(bavail * bsize - room));
    const { code, err } = await w.raw(["apply", 1]);
    rmSync(ballast);
    if (code === 0) break;
    expect(err).toMatch(/disk/);
    expect(w.fingerprint(), err).toEqual(before);
  }
  await w.goal("undo", 1);
  expect(w.fingerprint()).toEqual(before);
});

describe("the record of an apply", () => {
  test("outlasts an undo while all or part of the change is stashed, and a discard", async () => {
    const w = await withResult(`${NUMBER}; touch new.txt`);
    await w.goal("apply", 1);

    w.git("stash", "--include-untracked");
    await expectSaid(w, [[["undo", 1], 0, /is not in a\.txt.*stashed/]]);
    w.git("stash", "pop");
    w.git("stash");
    expect((await w.goal("undo", 1)).files).toEqual(["new.txt"]);
    w.git("stash", "pop");
    await w.goal("discard", 1);

    expect(await w.goal("undo", 1)).toMatchObject({ files: ["a.txt", "z.txt"], review: "discarded" });
    expect(w.git("status", "--porcelain")).toBe("");
  });

  test("outlasts a retry, and the finished result takes the place of the partial one", async () => {
    const draft = [shell("echo draft > a.txt; touch draft.txt"), say("Done.")];
    const w = await world({ files: FILES, worker: [...draft, shell("echo final > a.txt; rm draft.txt")] });
    await w.goal("finish it", "--until", "grep -q final a.txt", "--attempts", 1);
    await w.goal("apply", 1, "--partial");
    await w.goal("retry", 1);
    expect(await w.goal("wait", 1)).toMatchObject({ status: "done", review: null });

    await w.goal("apply", 1);
    expect([w.read("a.txt"), existsSync(join(w.folder, "draft.txt"))]).toEqual(["final\n", false]);
    await w.goal("undo", 1);
    expect(w.git("status", "--porcelain")).toBe("");
  });
});

describe("the state of the user's repository", () => {
  test.each(["rebase", "merge", "cherry-pick"])(
    "an unfinished %s stops apply, and a goal that would hold its conflicts",
    async (operation) => {
      const w = await withResult("touch new.txt");
      for (const branch of ["other", "mine"]) {
        w.git("switch", "--quiet", "--create", branch, "main");
        w.put({ "a.txt": `${branch}\n` });
        w.git("commit", "--quiet", "--all", "--message=Change");
      }
      expect(() => w.git(operation, "other")).toThrow();
      const before = w.fingerprint();

      await expectSaid(w, [
        [["apply", 1], 1, `git ${operation} --continue`],
        [["add b", "--run", "touch b"], 2, /unresolved conflicts in a\.txt.*--clean/],
        [["add b", "--run", "touch b", "--clean"], 0, "done"],
      ]);
      expect(w.fingerprint()).toEqual(before);
    },
  );

  test("a change outside the sparse checkout is refused until its folder is added", async () => {
    const w = await world({ files: { "web/app.txt": "web\n", "api/app.txt": "api\n", "api/old.txt": "x\n" } });
    w.git("sparse-checkout", "set", "--cone", "web");
    await w.goal("change both", "--run", "echo new | tee web/app.txt api/app.txt; rm api/old.txt");

    await expectSaid(w, [[["apply", 1], 1, /api\/app\.txt, api\/old\.txt is outside.*sparse-checkout add/]]);
    w.git("sparse-checkout", "add", "api");
    await w.goal("apply", 1);

    expect(w.git("status", "--porcelain")).toBe(" M api/app.txt\n D api/old.txt\n M web/app.txt\n");
  });

  test("with core.fileMode=false, modes are applied and undone", async () => {
    const w = await world({ files: { "run.sh": "echo\n", "staged.sh": "echo\n" } });
    w.git("config", "core.fileMode", "false");
    w.git("update-index", "--chmod=+x", "staged.sh");
    const goal = await w.goal("make scripts", "--run", "echo echo > new.sh; chmod +x run.sh new.sh");
    const isExecutable = (name) => Boolean(statSync(join(w.folder, name)).mode & 0o100);
    expect(w.git("ls-tree", goal.branch).match(/^100755/gm)).toHaveLength(3);

    await expectSaid(w, [[["apply", 1], 0, "git add --chmod=+x"]]);
    expect([isExecutable("run.sh"), isExecutable("new.sh")]).toEqual([true, true]);
    expect((await w.goal("apply", 1)).files).toEqual([]);

    await w.goal("undo", 1);
    expect([isExecutable("run.sh"), existsSync(join(w.folder, "new.sh"))]).toEqual([false, false]);
  });

  test("an edit that git status is told to hide is merged, and a private file stays private", async () => {
    const w = await withResult(NUMBER);
    w.git("update-index", "--assume-unchanged", "a.txt");
    w.put({ "a.txt": `${LINES}local\n` });
    execFileSync("chmod", ["600", join(w.folder, "a.txt")]);

    await w.goal("apply", 1);

    expect(w.read("a.txt")).toBe(`${LINES.replace("one", "1")}local\n`);
    expect(statSync(join(w.folder, "a.txt")).mode & 0o777).toBe(0o600);
  });
});
