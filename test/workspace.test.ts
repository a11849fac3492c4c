import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { OLD_BUBBLEWRAP, pathWithBubblewrap } from "./support/machine.ts";
import { shell, write } from "./support/projects.ts";
import { needs, put } from "./support/scratch.ts";
import { call, calls, expectDone, hang, SANDBOX, world } from "./support/world.ts";

const TOUCH = ["--run", "echo made > made.txt"];

describe("the snapshot", () => {
  test("holds uncommitted work as a commit of its own, less secrets and whatever git ignores, or is HEAD with --clean", async () => {
    const w = await world({ files: { "kept.txt": "old\n", "gone.txt": "x\n", "was-a-file": "x\n" } });
    put(w.root, { "home/ignore": "*.global\n" });
    w.git("config", "--global", "core.excludesFile", "~/ignore");
    for (const name of ["gone.txt", "was-a-file"]) rmSync(join(w.folder, name));
    w.put({
      "kept.txt": "mine\n",
      "new file ü.txt": "x\n",
      "was-a-file/inner": "x\n",
      ".git/info/exclude": "*.local\n",
    });
    w.put({ "a.local": "x", "a.global": "x", ".env.production": "x", "deploy/id_rsa": "x", ".env.example": "x" });
    w.git("add", "kept.txt");
    w.project("project/nested", {});
    const before = w.fingerprint();

    const { json: goal, err } = await w.run(["make a file", "--run", "echo made | tee made.txt b.local b.global"]);

    const files = w.git("ls-tree", "-rz", "--name-only", goal.branch).split("\0").slice(0, -1);
    expect(files).toEqual([".env.example", ".gitignore", "kept.txt", "made.txt", "new file ü.txt", "was-a-file/inner"]);
    expect(w.git("log", "--format=%an: %s", goal.branch)).toBe(
      "Dev: make a file\ngoal: Snapshot of uncommitted work\nDev: Start\n",
    );
    expect(goal.message).toContain("uncommitted work");
    expect(err).toMatch(/nested repository.*: nested\//);
    expect((await w.raw(["diff", 1])).out).not.toContain("mine");
    expect(w.fingerprint()).toEqual(before);
    w.git("fsck", "--strict");

    const clean = await w.goal("make a file", "--clean", ...TOUCH);
    expect(w.git("diff", "--name-only", "main", clean.branch)).toBe("made.txt\n");
  });

  test("is taken at submission, whatever the user does next", async () => {
    const w = await world({ settings: { concurrency: 1 }, worker: [hang()] });
    await w.goal("hold the worker", "-d");
    await w.goal("copy the readme", "-d", "--run", "cp README.md copy.md");
    w.git("switch", "--quiet", "--create", "other");
    w.put({ "README.md": "Changed\n" });
    w.git("commit", "--quiet", "--all", "--message=Later");
    await w.goal("cancel", 1);

    expect(w.fileOf(await w.goal("wait", 2), "copy.md")).toBe("# Sample\n");
  });

  test("survives hooks, signing and a missing identity", async () => {
    const w = await world({ files: { "a.txt": "a\n" } });
    const hook = `#!/bin/sh\ntouch ${w.root}/hook-ran\nexit 1\n`;
    w.put(
      Object.fromEntries(
        ["post-checkout", "pre-commit", "reference-transaction", "post-index-change"].map((name) => [
          `.git/hooks/${name}`,
          hook,
        ]),
      ),
    );
    put(w.root, { "home/.gitconfig": "[commit]\ngpgsign = true\n" });
    w.put({ "a.txt": "changed\n" });

    const goal = await w.goal("make a file", ...TOUCH);

    expect(w.fileOf(goal, "a.txt")).toBe("changed\n");
    expect(existsSync(join(w.root, "hook-ran"))).toBe(false);
  });
});

describe("projects", () => {
  test("a folder that is no repository gives a diff, and stays no repository", async () => {
    const w = await world({ git: false });

    expect(await w.goal("make a file", ...TOUCH)).toMatchObject({ status: "done", branch: null });
    expect((await w.raw(["diff", 1])).out).toContain("+made");
    expect((await w.goal("make a file", "--clean", ...TOUCH)).error).toContain("there is none");
    expect(readdirSync(w.folder).sort()).toEqual([".gitignore", "README.md"]);
  });

  test("an empty repository, a shallow clone, a worktree and a subfolder all work, and an ignored folder is its own", async () => {
    const w = await world({ files: { "src/a.txt": "a\n" } });
    w.git("commit", "--quiet", "--allow-empty", "--message=Second");
    w.git("init", "--quiet", "--object-format=sha256", "../empty");
    w.git("clone", "--quiet", "--depth=1", `file://${w.folder}`, "../shallow");
    w.git("worktree", "add", "--quiet", "--detach", "../linked");

    for (const folder of ["../empty", "../shallow", "../linked", "src"]) {
      const goal = await w.goal("-C", folder, "keep the log", "--run", "git log --oneline > log.txt");
      expectDone(goal);
      expect(w.git("-C", folder, "show", `${goal.branch}:log.txt`)).not.toBe("");
    }

    w.put({ ".gitignore": "scratch/\n", "scratch/own.txt": "x\n" });
    expect(await w.goal("-C", "scratch", "copy it", "--run", "cp own.txt copy.txt")).toMatchObject({
      status: "done",
      project: join(w.folder, "scratch"),
    });
  });

  test("a goal outlasts a project that moves and a git that fails, and never moves a branch of its name", async () => {
    const w = await world({ worker: [] });
    const [away, lock] = [`${w.folder}-moved`, ".git/refs/heads/goal/1-make-a-file-2.lock"];
    w.git("branch", "goal/1-make-a-file");
    w.put({ [lock]: "" });
    w.scripts.worker = ({ turn }) => {
      if (turn) return undefined;
      renameSync(w.folder, away);
      return write("made.txt", "made");
    };
    async function retry() {
      await w.run(["retry", 1], { cwd: w.root });
      return (await w.run(["wait", 1], { cwd: w.root })).json;
    }

    const moved = {
      status: "blocked",
      reason: "setup",
      message: `The project is no longer at ${w.folder}. Move it back.\nThen: goal retry 1`,
    };
    expect(await w.goal("make a file", "--until", "test -f made.txt")).toMatchObject(moved);
    expect(await retry()).toMatchObject(moved);

    renameSync(away, w.folder);
    expect(await retry()).toMatchObject({
      status: "failed",
      reason: "error",
      branch: null,
      message: expect.stringMatching(/\.lock.*The work so far is kept/s),
    });

    rmSync(join(w.folder, lock));
    expect(await retry()).toMatchObject({ status: "done", branch: "goal/1-make-a-file-2", usage: { modelCalls: 3 } });
    expect(w.git("rev-parse", "goal/1-make-a-file")).toBe(w.git("rev-parse", "HEAD"));
  });

  test("submodules and copied files are there for commands, and stay out of the commit; a missing one is named", async () => {
    const w = await world({
      settings: { copyFiles: [".env", "fixtures/*.bin"] },
      files: { "fixtures/.gitignore": "*.bin\n" },
    });
    w.project("library", { "lib.txt": "library\n" });
    w.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", "../library", "vendor");
    w.git("commit", "--quiet", "--message=Add a submodule");
    w.put({ ".env": "A=1\n", "fixtures/a.bin": "bin\n" });

    const goal = await w.goal(
      "join the files",
      "--run",
      "cat vendor/lib.txt .env fixtures/a.bin > all.txt && git status --short >> all.txt",
    );

    expect(w.fileOf(goal, "all.txt")).toBe("library\nA=1\nbin\n?? all.txt\n");
    expect(w.git("diff", "--name-only", "main", goal.branch)).toBe("all.txt\n");

    w.git("submodule", "--quiet", "deinit", "vendor");
    w.configure({ checks: { test: "cat vendor/lib.txt" } });
    expect(await w.goal("make a file", ...TOUCH)).toMatchObject({
      reason: "setup",
      message: expect.stringMatching(/needs vendor\/lib\.txt.*git submodule update --init/),
    });
    w.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init");
    await w.goal("retry", 2);
    expect(await w.goal("wait", 2)).toMatchObject({ status: "done", checks: [{ before: "pass", after: "pass" }] });
  });
});

describe.each(["overlay", "copy", "no sandbox"])("dependencies with %s", (mode) => {
  test("are seen by tools, lead to the workspace's code, and cannot be wrecked or forged", async (context) => {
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
    const w = await world({
      files: { "package.json": {}, "packages/core/value": "old\n" },
      install,
      worker: [write("packages/core/value", "new\n"), look, wreck],
      settings: mode === "no sandbox" ? { sandbox: "off" } : {},
      env: mode === "copy" ? { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) } : {},
    });
    const before = w.fingerprint();

    const goal = await w.goal(
      "change the value",
      "--until",
      "grep -q new node_modules/@mine/core/value && grep -q original node_modules/dep/index.js",
    );

    expectDone(goal);
    const [, read, found, refused, ran] = w.workerRequests().at(-1).results;
    expect([read, found, ran]).toEqual(["new", "node_modules/dep/index.js:1:original", "[exit code 0]"]);
    expect(refused).toContain("not one of the project's own files");
    expect(w.git("diff", "--name-only", "main", goal.branch)).toBe("packages/core/value\n");
    expect(w.fingerprint()).toEqual(before);
    expect(readdirSync(join(w.state, "work"))).toEqual([]);
  });
});

test("a repository that a command makes in the workspace is not obeyed, its files are kept, and a pipe is no file", async () => {
  const w = await world();
  const nested = `git init -q inner && cd inner && touch kept && git config core.fsmonitor "touch ${w.root}/obeyed" && cd .. && echo x > x.txt`;

  const goal = await w.goal("make a file", "--run", `${nested}; rm README.md; mkfifo README.md`);

  expect(w.filesOf(goal)).toEqual([".gitignore", "inner/kept", "x.txt"]);
  expect(execFileSync("ls", [w.root], { encoding: "utf8" })).not.toContain("obeyed");
});
