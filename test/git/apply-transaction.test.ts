import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, statfsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/state/store/driver.ts";
import { expectOutputs } from "../support/output.ts";
import { shell } from "../support/projects.ts";
import { needs, scratch } from "../support/scratch.ts";
import { createDaemonWorld, createWorld, say } from "../support/world.ts";

const LINES = "one\ntwo\nthree\nfour\nfive\nsix\n";
const FILES = { "a.txt": LINES, "gone/file": "x\n", "to-folder": "x\n", "z.txt": LINES };
const NUMBER = "sed -i.old s/one/1/ a.txt z.txt; rm *.old";
const EVERY_KIND = `${NUMBER}; rm -r gone to-folder; mkdir to-folder; echo y > to-folder/inner`;

/**
 * Runs the command, and the shell command `does` just before its nth write to the project or the journal. Returns
 * undefined if it makes fewer writes.
 */
async function atStep(world, step, does, args) {
  const result = await world.raw(args, {
    env: {
      NODE_OPTIONS: `--require ${join(import.meta.dirname, "../support/at-step.cjs")}`,
      STEP: String(step),
      STEP_FOLDERS: `${world.folder}/:${world.state}/applies/`,
      STEP_DOES: does,
    },
  });
  return result.err.includes("reached the step") ? result : undefined;
}

const KILL = "kill -9 $COMMAND";

async function withResult(change = EVERY_KIND) {
  const world = await createWorld({ files: FILES });
  await world.goal("change it", "--run", change);
  return world;
}

describe("a killed command", { timeout: 300_000 }, () => {
  test.each(["apply", "undo"])(
    "%s leaves no file missing at any step, and the next command settles it",
    { tags: "slow" },
    async (command) => {
      const world = await createWorld({ files: FILES });
      world.put({ "a.txt": `${LINES}uncommitted\n` });
      await world.goal("change it", "--run", EVERY_KIND);
      const states = { null: world.fingerprint() };
      await world.goal("apply", 1);
      states.applied = world.fingerprint();

      const [from, back] = command === "apply" ? [null, "undo"] : ["applied", "apply"];
      let review = "applied";
      const seen = new Set();
      for (let step = 1; ; step++) {
        if (review !== from) await world.goal(back, 1);
        if (!(await atStep(world, step, KILL, [command, 1]))) break;
        expect([world.read("a.txt"), world.read("z.txt")]).toEqual([
          expect.stringMatching(/uncommitted/),
          expect.any(String),
        ]);

        ({ review } = await world.goal("show", 1));
        expect(world.fingerprint(), `step ${step}`).toEqual(states[review]);
        expect(readdirSync(world.folder).filter((name) => name.startsWith(".goal"))).toEqual([]);
        expect(readdirSync(join(world.state, "applies")), `step ${step}`).toEqual([]);
        seen.add(review);
      }
      expect(seen).toEqual(new Set([null, "applied"]));
    },
  );

  test("is rolled back and not recorded, even if its recovery is killed too", { tags: "slow" }, async () => {
    const world = await withResult(NUMBER);
    const hasBackup = () => Object.keys(world.fingerprint()).some((path) => path.endsWith("/old/0"));

    // At this step a.txt has a backup, and is not replaced yet.
    let applyStep = 0;
    while (!hasBackup()) {
      await world.goal("show", 1);
      await atStep(world, ++applyStep, KILL, ["apply", 1]);
    }
    for (let step = 1; await atStep(world, step, KILL, ["show", 1]); step++) {
      expect((await world.raw(["undo", 1])).err, `step ${step}`).toContain("is not applied");
      expect(world.git("status", "--porcelain")).toBe("");
      await atStep(world, applyStep, KILL, ["apply", 1]);
    }
  });

  /** Kills an apply once it has changed a.txt and not yet z.txt. */
  async function killHalfway(world) {
    for (let step = 1; !world.read("a.txt").startsWith("1"); step++) await atStep(world, step, KILL, ["apply", 1]);
    expect(world.read("z.txt")).toBe(LINES);
  }

  test("keeps what the user saved on top of half an apply, which undo can still take out", {
    tags: "slow",
  }, async () => {
    const world = await withResult(NUMBER);
    await killHalfway(world);
    world.put({ "a.txt": `${world.read("a.txt")}mine\n` });

    await expectOutputs(world, [[["status"], 0, /interrupted.*except in a\.txt.*goal undo 1/s]]);
    await world.goal("undo", 1);

    expect(world.read("a.txt")).toBe(`${LINES}mine\n`);
  });

  test("is finished by another apply even after git clean has removed the old files", { tags: "slow" }, async () => {
    const world = await withResult(NUMBER);
    await killHalfway(world);
    world.git("clean", "-fdx");

    await world.goal("apply", 1, "--no-verify");
    expect(world.git("status", "--porcelain")).toBe(" M a.txt\n M z.txt\n");
    await world.goal("undo", 1);
    expect(world.git("status", "--porcelain")).toBe("");
  });
});

test.each([
  ["in place", "echo mine >> z.txt; echo mine >> gone/file"],
  ["as a new file", "echo mine > to-folder/inner; echo mine > new.txt"],
])("what the user saves %s at any step of an apply is kept", { tags: "slow" }, async (_, save) => {
  const world = await withResult(`${EVERY_KIND}; echo goal > new.txt`);
  const codes = new Set();

  for (let step = 1; ; step++) {
    const saved = join(world.root, "saved");
    const result = await atStep(world, step, `cd ${world.folder}; (${save}) 2>/dev/null; grep -rlx mine * > ${saved}`, [
      "apply",
      1,
    ]);
    if (!result) break;

    codes.add(result.code);
    expect(execFileSync("sh", ["-c", "grep -rlx mine *"], { cwd: world.folder }), `step ${step}`).toEqual(
      execFileSync("cat", [saved]),
    );
    if (result.err.includes("Nothing was changed")) expect(world.read("a.txt")).toBe(LINES);
    if (result.code === 0) expect(world.read("a.txt")).toMatch(/^1/);
    world.git("reset", "--hard");
    world.git("clean", "-fd");
  }
  expect(codes).toEqual(new Set([0, 1]));
});

test("two applies at once take turns, and both changes are in the files", { tags: "slow" }, async () => {
  const world = await withResult(NUMBER);
  await world.goal("change the end", "--run", "sed -i.old s/six/6/ a.txt z.txt; rm *.old");

  const results = await Promise.all([world.raw(["apply", 1]), world.raw(["apply", 2])]);

  expect(results.map(({ code }) => code)).toEqual([0, 0]);
  expect(world.read("z.txt")).toBe("1\ntwo\nthree\nfour\nfive\n6\n");
});

test("an apply that cannot be recorded is rolled back", async () => {
  const world = await withResult();
  const before = world.fingerprint();
  const database = openDatabase(join(world.state, "goal.db"));
  database.exec("CREATE TRIGGER fail BEFORE UPDATE OF applied ON goals BEGIN SELECT RAISE(ABORT, 'no room'); END");
  database.close();

  await expectOutputs(world, [[["apply", 1], 1, "no room"]]);

  expect(world.fingerprint()).toEqual(before);
});

test("however little room the state's disk has, an apply is whole or changes nothing", {
  tags: "tools",
}, async (context) => {
  const probe = scratch();
  needs(context, `mount -t tmpfs tmpfs ${probe} && umount ${probe}`);
  const world = await createDaemonWorld({ files: FILES });
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", world.state]);
  onTestFinished(() => execFileSync("umount", ["--lazy", world.state]));
  world.configure();
  await world.goal("change it", "--run", EVERY_KIND);
  await world.raw(["daemon", "stop"]);
  const before = world.fingerprint();

  const ballast = join(world.state, "ballast");
  for (let room = 0; ; room += 8192) {
    const { bavail, bsize } = statfsSync(world.state);
    writeFileSync(ballast, Buffer.alloc(bavail * bsize - room));
    const { code, err } = await world.raw(["apply", 1]);
    rmSync(ballast);
    if (code === 0) break;
    expect(err).toMatch(/disk/);
    expect(world.fingerprint(), err).toEqual(before);
  }
  await world.goal("undo", 1);
  expect(world.fingerprint()).toEqual(before);
});

describe("the record of an apply", () => {
  test("outlasts an undo while all or part of the change is stashed, and a discard", { tags: "slow" }, async () => {
    const world = await withResult(`${NUMBER}; touch new.txt`);
    await world.goal("apply", 1);

    world.git("stash", "--include-untracked");
    await expectOutputs(world, [[["undo", 1], 0, /is not in a\.txt.*stashed/]]);
    world.git("stash", "pop");
    world.git("stash");
    expect((await world.goal("undo", 1)).files).toEqual(["new.txt"]);
    world.git("stash", "pop");
    await world.goal("discard", 1);

    expect(await world.goal("undo", 1)).toMatchObject({ files: ["a.txt", "z.txt"], review: "discarded" });
    expect(world.git("status", "--porcelain")).toBe("");
  });

  test("outlasts a retry, and the finished result takes the place of the partial one", { tags: "slow" }, async () => {
    const draft = [shell("echo draft > a.txt; touch draft.txt"), say("Done.")];
    const world = await createDaemonWorld({
      files: FILES,
      worker: [...draft, shell("echo final > a.txt; rm draft.txt")],
    });
    await world.goal("finish it", "--until", "grep -q final a.txt", "--attempts", 1);
    await world.goal("apply", 1, "--partial");
    await world.goal("retry", 1);
    expect(await world.goal("wait", 1)).toMatchObject({ status: "done", review: null });

    await world.goal("apply", 1);
    expect([world.read("a.txt"), existsSync(join(world.folder, "draft.txt"))]).toEqual(["final\n", false]);
    await world.goal("undo", 1);
    expect(world.git("status", "--porcelain")).toBe("");
  });
});

describe("the state of the user's repository", () => {
  test.each(["rebase", "merge", "cherry-pick"])(
    "an unfinished %s stops apply, and a goal that would hold its conflicts",
    { tags: "slow" },
    async (operation) => {
      const world = await withResult("touch new.txt");
      for (const branch of ["other", "mine"]) {
        world.git("switch", "--quiet", "--create", branch, "main");
        world.put({ "a.txt": `${branch}\n` });
        world.git("commit", "--quiet", "--all", "--message=Change");
      }
      expect(() => world.git(operation, "other")).toThrow();
      const before = world.fingerprint();

      await expectOutputs(world, [
        [["apply", 1], 1, `git ${operation} --continue`],
        [["add b", "--run", "touch b"], 2, /unresolved conflicts in a\.txt.*--clean/],
        [["add b", "--run", "touch b", "--clean"], 0, "done"],
      ]);
      expect(world.fingerprint()).toEqual(before);
    },
  );

  test("a change outside the sparse checkout is refused until its folder is added", { tags: "slow" }, async () => {
    const world = await createWorld({
      files: { "web/app.txt": "web\n", "api/app.txt": "api\n", "api/old.txt": "x\n" },
    });
    world.git("sparse-checkout", "set", "--cone", "web");
    await world.goal("change both", "--run", "echo new | tee web/app.txt api/app.txt; rm api/old.txt");

    await expectOutputs(world, [[["apply", 1], 1, /api\/app\.txt, api\/old\.txt is outside.*sparse-checkout add/]]);
    world.git("sparse-checkout", "add", "api");
    await world.goal("apply", 1);

    expect(world.git("status", "--porcelain")).toBe(" M api/app.txt\n D api/old.txt\n M web/app.txt\n");
  });

  test("with core.fileMode=false, modes are applied and undone", { tags: "slow" }, async () => {
    const world = await createWorld({ files: { "run.sh": "echo\n", "staged.sh": "echo\n" } });
    world.git("config", "core.fileMode", "false");
    world.git("update-index", "--chmod=+x", "staged.sh");
    const goal = await world.goal("make scripts", "--run", "echo echo > new.sh; chmod +x run.sh new.sh");
    const isExecutable = (name) => Boolean(statSync(join(world.folder, name)).mode & 0o100);
    expect(world.git("ls-tree", goal.branch).match(/^100755/gm)).toHaveLength(3);

    await expectOutputs(world, [[["apply", 1], 0, "git add --chmod=+x"]]);
    expect([isExecutable("run.sh"), isExecutable("new.sh")]).toEqual([true, true]);
    expect((await world.goal("apply", 1)).files).toEqual([]);

    await world.goal("undo", 1);
    expect([isExecutable("run.sh"), existsSync(join(world.folder, "new.sh"))]).toEqual([false, false]);
  });

  test("an edit that git status is told to hide is merged, and a private file stays private", {
    tags: "slow",
  }, async () => {
    const world = await withResult(NUMBER);
    world.git("update-index", "--assume-unchanged", "a.txt");
    world.put({ "a.txt": `${LINES}local\n` });
    execFileSync("chmod", ["600", join(world.folder, "a.txt")]);

    await world.goal("apply", 1);

    expect(world.read("a.txt")).toBe(`${LINES.replace("one", "1")}local\n`);
    expect(statSync(join(world.folder, "a.txt")).mode & 0o777).toBe(0o600);
  });
});
