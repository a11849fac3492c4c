import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OLD_BUBBLEWRAP, pathWithBubblewrap } from "../support/processes.ts";
import { shell, write } from "../support/projects.ts";
import { needs, put } from "../support/scratch.ts";
import { call, calls, createWorld, expectDone, hang, SANDBOX } from "../support/world.ts";

const TOUCH = ["--run", "echo made > made.txt"];

describe("the snapshot", () => {
  test("holds uncommitted work as a commit of its own, less secrets and whatever git ignores, or is HEAD with --clean", async () => {
    const world = await createWorld({ files: { "kept.txt": "old\n", "gone.txt": "x\n", "was-a-file": "x\n" } });
    put(world.root, { "home/ignore": "*.global\n" });
    world.git("config", "--global", "core.excludesFile", "~/ignore");
    for (const name of ["gone.txt", "was-a-file"]) rmSync(join(world.folder, name));
    world.put({
      "kept.txt": "mine\n",
      "new file ü.txt": "x\n",
      "was-a-file/inner": "x\n",
      ".git/info/exclude": "*.local\n",
    });
    world.put({ "a.local": "x", "a.global": "x", ".env.production": "x", "deploy/id_rsa": "x", ".env.example": "x" });
    world.git("add", "kept.txt");
    world.project("project/nested", {});
    const before = world.fingerprint();

    const { json: goal, err } = await world.run(["make a file", "--run", "echo made | tee made.txt b.local b.global"]);

    const files = world.git("ls-tree", "-rz", "--name-only", goal.branch).split("\0").slice(0, -1);
    expect(files).toEqual([".env.example", ".gitignore", "kept.txt", "made.txt", "new file ü.txt", "was-a-file/inner"]);
    expect(world.git("log", "--format=%an: %s", goal.branch)).toBe(
      "Dev: make a file\ngoal: Snapshot of uncommitted work\nDev: Start\n",
    );
    expect(goal.message).toContain("uncommitted work");
    expect(err).toMatch(/nested repository.*: nested\//);
    expect((await world.raw(["diff", 1])).out).not.toContain("mine");
    expect(world.fingerprint()).toEqual(before);
    world.git("fsck", "--strict");

    const clean = await world.goal("make a file", "--clean", ...TOUCH);
    expect(world.git("diff", "--name-only", "main", clean.branch)).toBe("made.txt\n");
  });

  test("is taken at submission, whatever the user does next", { tags: "slow" }, async () => {
    const world = await createWorld({ settings: { concurrency: 1 }, worker: [hang()] });
    await world.goal("hold the worker", "-d");
    await world.goal("copy the readme", "-d", "--run", "cp README.md copy.md");
    world.git("switch", "--quiet", "--create", "other");
    world.put({ "README.md": "Changed\n" });
    world.git("commit", "--quiet", "--all", "--message=Later");
    await world.goal("cancel", 1);

    expect(world.fileOf(await world.goal("wait", 2), "copy.md")).toBe("# Sample\n");
  });

  test("survives hooks, signing and a missing identity", async () => {
    const world = await createWorld({ files: { "a.txt": "a\n" } });
    const hook = `#!/bin/sh\ntouch ${world.root}/hook-ran\nexit 1\n`;
    world.put(
      Object.fromEntries(
        ["post-checkout", "pre-commit", "reference-transaction", "post-index-change"].map((name) => [
          `.git/hooks/${name}`,
          hook,
        ]),
      ),
    );
    put(world.root, { "home/.gitconfig": "[commit]\ngpgsign = true\n" });
    world.put({ "a.txt": "changed\n" });

    const goal = await world.goal("make a file", ...TOUCH);

    expect(world.fileOf(goal, "a.txt")).toBe("changed\n");
    expect(existsSync(join(world.root, "hook-ran"))).toBe(false);
  });
});

describe("projects", () => {
  test("a folder that is no repository gives a diff, and stays no repository", { tags: "slow" }, async () => {
    const world = await createWorld({ git: false });

    expect(await world.goal("make a file", ...TOUCH)).toMatchObject({ status: "done", branch: null });
    expect((await world.raw(["diff", 1])).out).toContain("+made");
    expect((await world.goal("make a file", "--clean", ...TOUCH)).error).toContain("there is none");
    expect(readdirSync(world.folder).sort()).toEqual([".gitignore", "README.md"]);
  });

  test("an empty repository, a shallow clone, a worktree and a subfolder all work, and an ignored folder is its own", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ files: { "src/a.txt": "a\n" } });
    world.git("commit", "--quiet", "--allow-empty", "--message=Second");
    world.git("init", "--quiet", "--object-format=sha256", "../empty");
    world.git("clone", "--quiet", "--depth=1", `file://${world.folder}`, "../shallow");
    world.git("worktree", "add", "--quiet", "--detach", "../linked");

    for (const folder of ["../empty", "../shallow", "../linked", "src"]) {
      const goal = await world.goal("-C", folder, "keep the log", "--run", "git log --oneline > log.txt");
      expectDone(goal);
      expect(world.git("-C", folder, "show", `${goal.branch}:log.txt`)).not.toBe("");
    }

    world.put({ ".gitignore": "scratch/\n", "scratch/own.txt": "x\n" });
    expect(await world.goal("-C", "scratch", "copy it", "--run", "cp own.txt copy.txt")).toMatchObject({
      status: "done",
      project: join(world.folder, "scratch"),
    });
  });

  test("a goal outlasts a project that moves and a git that fails, and never moves a branch of its name", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({ worker: [] });
    const [away, lock] = [`${world.folder}-moved`, ".git/refs/heads/goal/1-make-a-file-2.lock"];
    world.git("branch", "goal/1-make-a-file");
    world.put({ [lock]: "" });
    world.scripts.worker = ({ turn }) => {
      if (turn) return undefined;
      renameSync(world.folder, away);
      return write("made.txt", "made");
    };
    async function retry() {
      await world.run(["retry", 1], { cwd: world.root });
      return (await world.run(["wait", 1], { cwd: world.root })).json;
    }

    const moved = {
      status: "blocked",
      reason: "setup",
      message: `The project is no longer at ${world.folder}. Move it back.\nThen: goal retry 1`,
    };
    expect(await world.goal("make a file", "--until", "test -f made.txt")).toMatchObject(moved);
    expect(await retry()).toMatchObject(moved);

    renameSync(away, world.folder);
    expect(await retry()).toMatchObject({
      status: "failed",
      reason: "error",
      branch: null,
      message: expect.stringMatching(/\.lock.*The work so far is kept/s),
    });

    rmSync(join(world.folder, lock));
    expect(await retry()).toMatchObject({ status: "done", branch: "goal/1-make-a-file-2", usage: { modelCalls: 3 } });
    expect(world.git("rev-parse", "goal/1-make-a-file")).toBe(world.git("rev-parse", "HEAD"));
  });

  test("submodules and copied files are there for commands, and stay out of the commit; a missing one is named", {
    tags: "slow",
  }, async () => {
    const world = await createWorld({
      settings: { copyFiles: [".env", "fixtures/*.bin"] },
      files: { "fixtures/.gitignore": "*.bin\n" },
    });
    world.project("library", { "lib.txt": "library\n" });
    world.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../library", "vendor");
    world.git("commit", "--quiet", "--message=Add a submodule");
    world.put({ ".env": "A=1\n", "fixtures/a.bin": "bin\n" });

    const goal = await world.goal(
      "join the files",
      "--run",
      "cat vendor/lib.txt .env fixtures/a.bin > all.txt && git status --short >> all.txt",
    );

    expect(world.fileOf(goal, "all.txt")).toBe("library\nA=1\nbin\n?? all.txt\n");
    expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("all.txt\n");

    world.git("submodule", "--quiet", "deinit", "vendor");
    world.configure({ checks: { test: "cat vendor/lib.txt" } });
    expect(await world.goal("make a file", ...TOUCH)).toMatchObject({
      reason: "setup",
      message: expect.stringMatching(/needs vendor\/lib\.txt.*git submodule update --init/),
    });
    world.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init");
    await world.goal("retry", 2);
    expect(await world.goal("wait", 2)).toMatchObject({ status: "done", checks: [{ before: "pass", after: "pass" }] });
  });
});

describe.each(["overlay", "copy", "no sandbox"])("dependencies with %s", (mode) => {
  test("are seen by tools, lead to the workspace's code, and cannot be wrecked or forged", {
    tags: mode === "no sandbox" ? [] : "tools",
  }, async (context) => {
    if (mode !== "no sandbox") needs(context, SANDBOX);
    const install = (folder) => {
      put(folder, { "node_modules/dep/index.js": "original\n" });
      mkdirSync(join(folder, "node_modules/@mine"));
      symlinkSync("../../packages/core", join(folder, "node_modules/@mine/core"));
    };
    const look = calls(
      call("read_file", { path: "node_modules/@mine/core/value" }),
      call("search", { pattern: "orig", path: "node_modules/dep" }),
    );
    const wreck = calls(
      write("node_modules/dep/index.js", "x"),
      shell("echo forged > node_modules/dep/index.js; git stash -q; git stash pop -q; git commit -qam x"),
    );
    const world = await createWorld({
      files: { "package.json": {}, "packages/core/value": "old\n" },
      install,
      worker: [write("packages/core/value", "new\n"), look, wreck],
      settings: mode === "no sandbox" ? { sandbox: "off" } : {},
      env: mode === "copy" ? { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) } : {},
    });
    const before = world.fingerprint();

    const goal = await world.goal(
      "change the value",
      "--until",
      "grep -q new node_modules/@mine/core/value && grep -q original node_modules/dep/index.js",
    );

    expectDone(goal);
    const [, read, found, refused, ran] = world.workerRequests().at(-1).results;
    expect([read, found, ran]).toEqual([
      "new",
      "node_modules/dep/index.js:1:original\n[1 matching line in 1 file]",
      "[exit code 0]",
    ]);
    expect(refused).toContain("not one of the project's own files");
    expect(world.git("diff", "--name-only", "main", goal.branch)).toBe("packages/core/value\n");
    expect(world.fingerprint()).toEqual(before);
    expect(readdirSync(join(world.state, "work"))).toEqual([]);
  });
});

test("a repository that a command makes in the workspace is not obeyed, its files are kept, and a pipe is no file", async () => {
  const world = await createWorld();
  const nested = `git init -q inner && cd inner && touch kept && git config core.fsmonitor "touch ${world.root}/obeyed" && cd .. && echo x > x.txt`;

  const goal = await world.goal("make a file", "--run", `${nested}; rm README.md; mkfifo README.md`);

  expect(world.filesOf(goal)).toEqual([".gitignore", "inner/kept", "x.txt"]);
  expect(execFileSync("ls", [world.root], { encoding: "utf8" })).not.toContain("obeyed");
});
