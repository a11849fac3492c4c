// @module-tag tools
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, renameSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join } from "node:path";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { Workspace } from "../../src/workspace/workspace.ts";
import { urlWith } from "../support/fake-secrets.ts";
import { OLD_BUBBLEWRAP, pathWithBubblewrap } from "../support/processes.ts";
import { write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { prepareChecks } from "../support/toolchains.ts";
import { createWorld, expectDone, SANDBOX } from "../support/world.ts";

beforeEach((context) => needs(context, SANDBOX));

const script = (body) => `#!/bin/sh\n${body}\n`;
const OVERLAYS = "bwrap --ro-bind / / --unshare-all --overlay-src /etc --tmp-overlay /tmp true";
const landlock = (version) => `/usr/bin/perl -e 'exit(syscall(444, 0, 0, 1) < ${version})'`;

function link(folder, links) {
  for (const [path, target] of Object.entries(links)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    symlinkSync(target.replace(/^~/, folder), join(folder, path));
  }
}

/** Opens a workspace of the project at ~/work/app, and returns a function that runs a command in it. */
async function workspaceIn(home, { path = [], readable = [], env, hasOverlays = true } = {}) {
  put(home, { "work/app/README.md": "# App\n" });
  const folders = path.map((folder) => folder.replace(/^~/, home));
  const PATH = [...folders, hasOverlays ? process.env.PATH : pathWithBubblewrap(OLD_BUBBLEWRAP)].join(":");
  const state = join(home, ".local/state/goal");
  mkdirSync(state, { recursive: true });

  const { workspaceConfig, tree } = await prepareChecks(join(home, "work/app"), {
    state,
    env: { HOME: home, PATH, ...env },
  });
  workspaceConfig.sandbox.guarantees.hasOverlays &&= hasOverlays;
  const { signal } = new AbortController();
  const workspace = await Workspace.open(
    { ...workspaceConfig, env: { ...workspaceConfig.env, PATH }, readable },
    tree,
    {
      purpose: "work",
      signal,
    },
  );
  onTestFinished(() => workspace.remove());
  return async (command, more) => (await workspace.run(command, { timeoutMs: 30_000, signal, ...more })).output;
}

async function listen(path) {
  if (path.startsWith("/")) mkdirSync(dirname(path), { recursive: true });
  const server = createServer((socket) => socket.end()).listen(path);
  onTestFinished(() => void server.close());
  await once(server, "listening");
}

const connect = (path) =>
  `node -e 'require("net").connect(${JSON.stringify(path)}, () => console.log("reached")).on("error", () => console.log("refused")).resume()'`;

describe.each([true, false])("with overlays: %s", (hasOverlays) => {
  test("programs on PATH run with their installations, and the files around them stay hidden", async () => {
    const personal = [
      ...["notes.txt", ".my.cnf", "lib/mine", "work/other/.env", "work/tool/.env", "Documents/taxes", "go/src/x/.env"],
      ...[".local/share/app/login", ".local/share/uv/credentials/a", ".cargo/credentials.toml", ".docker/config.json"],
      ...[
        ".m2/settings.xml",
        ".gradle/gradle.properties",
        ".gradle/caches/9.0/groovy-dsl/init.class",
        ".config/gh/hosts.yml",
        ".npmrc",
      ],
    ];
    const needed = [
      ".cargo/registry/a",
      "go/pkg/mod/a",
      "built/rust/a",
      "headers/a.h",
      ".m2/repository/a",
      ".gradle/caches/modules-2/a",
      ".config/mise/config.toml",
      "work/.tool-versions",
    ];
    const home = scratch({
      ...Object.fromEntries(personal.map((path) => [path, `MARK ${path}\n`])),
      ...Object.fromEntries(needed.map((path) => [path, `MARK ${path}\n`])),
      ".cargo/config.toml": '[registry]\ntoken = "MARK"\n',
      ".docker/bin/plain": script("echo plain"),
      ".manager/shims/shimmed": script('exec "$HOME/.manager/versions/1/run"'),
      ".manager/versions/1/run": script("echo shimmed"),
      "pythons/3/bin/python": script('cat "$HOME/pythons/3/lib/word"'),
      "pythons/3/lib/word": "interpreted\n",
      ".local/share/pipx/venvs/linter/pyvenv.cfg": "version = 3\n",
      ".local/share/pipx/venvs/linter/bin/linter": script('exec "$HOME/.local/share/pipx/venvs/linter/bin/python"'),
      "work/app/.venv/pyvenv.cfg": "version = 3\n",
      "work/app/pyproject.toml": "",
      "pythons/4/bin/python": script("echo venv"),
      "work/other/deploy.sh": script("echo linked"),
      "work/tool/.git/HEAD": "",
      "work/tool/cloned": script("echo cloned"),
      "at-home": script("echo at home"),
    });
    link(home, {
      ".local/bin/linter": "../share/pipx/venvs/linter/bin/linter",
      ".local/share/pipx/venvs/linter/bin/python": "~/pythons/current/bin/python",
      ".rustup/toolchains/own": "~/built/rust",
      "pythons/current": "3",
      "work/app/.venv/bin/python": "~/pythons/4/bin/python",
      "bin/deploy": "~/work/other/deploy.sh",
      "bin/documents": "~/Documents",
    });
    const path = ["~", ".", "", "~/bin", "~/.local/bin", "~/.docker/bin", "~/.manager/shims", "~/work/tool", "~/work"];
    const run = await workspaceIn(home, {
      path,
      hasOverlays,
      env: { RUSTUP_HOME: "", CFLAGS: `-I${home}/headers -I${home}` },
    });

    expect(await run("plain; shimmed; linter; python; deploy; cloned; at-home")).toBe(
      "plain\nshimmed\ninterpreted\nvenv\nlinked\ncloned\nat home\n",
    );
    expect((await run("grep -Rhs MARK ~ | sort -u")).trim().split("\n").sort()).toEqual(
      needed.map((each) => `MARK ${each}`).sort(),
    );
    expect(await run("ls -d /srv /mnt /media /var/log /var/lib 2>/dev/null")).toBe("");
    expect(await run("touch ~/.manager/new")).toContain("Read-only");
    await run("touch ~/.m2/repository/lock");
    expect(existsSync(join(home, ".m2/repository/lock"))).toBe(false);
  });

  test("env files in a toolchain's folders and a login in Cargo's settings stay hidden", async () => {
    const home = scratch({
      "bin/.env": "MARK bin\n",
      "work/other/src/.env.local": "MARK other\n",
      "kit/bin/.env": "MARK asked for\n",
      ".cargo/config.toml": `[registries.own]\nindex = "${urlWith("https", "me:MARK", "crates.test/")}"\n`,
      ".composer/vendor/autoload.php": "MARK composer\n",
      ".composer/vendor/bin/tool": script(""),
      ".composer/auth.json": "MARK login\n",
    });
    const run = await workspaceIn(home, {
      path: ["~/bin", "~/kit/bin", "~/.composer/vendor/bin"],
      env: { PYTHONPATH: join(home, "work/other/src"), CARGO_HOME: join(home, ".cargo") },
      readable: ["~/kit/bin/.env"],
      hasOverlays,
    });

    expect(await run("grep -Rhs MARK ~ | sort -u")).toBe("MARK asked for\nMARK composer\n");
  });

  test("mise's settings are shown without their secrets", async () => {
    const settings = (password) => `[tools]\nnode = "22"\n[env]\nDB_PASSWORD = "${password}"\n`;
    const home = scratch({
      ".config/mise/config.toml": settings("made up 7"),
      "work/mise.toml": settings("made-up-8"),
    });
    const run = await workspaceIn(home, { hasOverlays });

    expect(await run("cat ~/.config/mise/config.toml ~/work/mise.toml")).toBe(settings("").repeat(2));
  });

  test("Maven's global settings are shown without their login", async () => {
    const settings = (password) => `<settings><server><password>${password}</password></server></settings>\n`;
    const home = scratch({
      "maven/bin/mvn": script(""),
      "maven/bin/m2.conf": "",
      "maven/conf/settings.xml": settings("made-up-9"),
    });
    const run = await workspaceIn(home, { path: ["~/maven/bin"], hasOverlays });

    expect(await run("cat ~/maven/conf/settings.xml")).toBe(settings(""));
  });

  test("npm's global settings are shown without their login", async () => {
    const settings = (token) => `fund=false\n//registry.test/:_authToken=${token}\n`;
    const node = ".nvm/versions/node/v20";
    const home = scratch({ [`${node}/bin/tool`]: script(""), [`${node}/etc/npmrc`]: settings("made-up-9") });
    const run = await workspaceIn(home, { path: [`~/${node}/bin`], hasOverlays });

    expect(await run(`cat ~/${node}/etc/npmrc`)).toBe(settings(""));
  });

  test("no socket outside is reachable, and a command's own are", async () => {
    const home = scratch({ "kit/bin/tool": script(""), "work/app/package.json": {} });
    const sockets = ["a", "kit/bin/a", "data/a", "work/app/node_modules/a"].map((path) => join(home, `${path}.sock`));
    for (const path of sockets) await listen(path);
    const run = await workspaceIn(home, { path: ["~/kit/bin"], readable: ["~/data", "~/a.sock"], hasOverlays });

    for (const network of [false, true])
      expect(await run(sockets.map(connect).join(";"), { network })).toBe("refused\n".repeat(sockets.length));

    const own = `const net = require("net");
      for (const path of ["/tmp/own.sock", process.env.HOME + "/own.sock", "own.sock", "\\0own-${process.pid}"]) {
        const server = net.createServer((socket) => socket.end()).listen(path, () =>
          net.connect(path, () => { console.log("reached"); server.close(); }).resume());
      }`;
    expect(await run(`node -e '${own}' && mkdir a b && touch a/x && ln a/x b/x`, { network: true })).toBe(
      "reached\n".repeat(4),
    );
  });

  test("nor is one that the kernel lists under another name, or an abstract one", async (context) => {
    // Only newer kernels can do this, so it is no fault of a CI machine to lack it.
    try {
      execFileSync("sh", ["-c", hasOverlays ? `${OVERLAYS} && ${landlock(6)}` : landlock(9)], { stdio: "ignore" });
    } catch {
      context.skip("this kernel's Landlock is too old");
    }
    const home = scratch({ "data/file": "" });
    const abstract = `\0goal-test-${process.pid}`;
    const run = await workspaceIn(home, { readable: ["~/data"], hasOverlays });
    await listen(abstract);
    await listen(join(home, "first.sock"));
    renameSync(join(home, "first.sock"), join(home, "data/moved.sock"));

    expect(await run(connect(join(home, "data/moved.sock")))).toBe("refused\n");
    expect(await run(connect(abstract), { network: true })).toBe("refused\n");
  });

  test("`readable` shows what it names, but never the state folder", async () => {
    const home = scratch({ "notes.txt": "notes\n", "work/lib/a": "lib\n", ".local/state/goal/goal.db": "state\n" });
    link(home, { "to-state": "~/.local/state/goal" });
    const look = "cat ~/notes.txt ../lib/a ~/.local/state/goal/goal.db ~/to-state/goal.db 2>/dev/null; touch ~/new";
    const seen = async (...readable) => (await workspaceIn(home, { readable, hasOverlays }))(look);

    expect(await seen("../lib", "~/missing", "~/to-state", "~/.local/state/goal/goal.db")).toBe("lib\n");
    expect(await seen("~")).toBe("notes\nlib\n");
    expect(existsSync(join(home, "new"))).toBe(false);
  });

  test("a link that a command leaves in the way of a mount is not followed", async () => {
    const home = scratch({ "deep/kit/bin/tool": script("echo works") });
    const elsewhere = scratch();
    const run = await workspaceIn(home, { path: ["~/deep/kit/bin"], hasOverlays });

    expect(await run(`mv ~/deep ~/aside && ln -s ${elsewhere} ~/deep`)).toBe("");

    expect(await run("tool")).toBe("works\n");
    expect(readdirSync(elsewhere)).toEqual([]);
  });

  test("checks get what `setup` left in its home, and nothing that the work left", async () => {
    const world = await createWorld({
      env: hasOverlays ? {} : { PATH: pathWithBubblewrap(OLD_BUBBLEWRAP) },
      settings: { setup: "cat ~/company.pem > ~/installed" },
    });
    put(world.env.HOME, { ".npmrc": "token=private\ncafile=~/company.pem\n", "company.pem": "certificate\n" });

    const check = "grep -q certificate ~/installed && test ! -e ~/planted && test ! -s ~/.npmrc && test -e done";
    const goal = await world.goal(
      "do the work",
      "--run",
      "touch ~/planted && echo > ~/installed && touch done",
      "--until",
      check,
    );

    expect(goal.evidence, goal.message).toBe("proven");
    expect(readdirSync(world.env.HOME).sort()).toEqual([".gitconfig", ".npmrc", "company.pem"]);
  });
});

test("a check that fails on a hidden path blocks before any model call, until `readable` shows the path", async () => {
  const settings = { checks: { data: "sh check.sh" } };
  const world = await createWorld({
    settings,
    files: { "check.sh": 'cat "$HOME/test data/rates.csv"\n' },
    worker: [write("a", "a")],
  });
  put(world.env.HOME, { "test data/rates.csv": "1\n" });

  const blocked = await world.goal("write a");

  expect(blocked).toMatchObject({ status: "blocked", reason: "setup" });
  expect(blocked.message).toContain(`\`readable: ["${world.env.HOME}/test data/rates.csv"]\``);
  expect(world.model.requests).toEqual([]);

  world.configure({ ...settings, readable: ["~/test data", "~/typo"] });
  await world.goal("retry", blocked.id);
  const goal = await world.goal("wait", blocked.id);
  expectDone(goal);
  expect(goal.checks).toMatchObject([{ before: "pass", after: "pass" }]);
  expect((await world.raw(["logs", goal.id])).out).toContain("`readable` names ~/typo, which does not exist");
});

test("git shows the history of a linked worktree of a clone that borrows its objects", async () => {
  const world = await createWorld();
  const [clone, linked] = [join(world.root, "clone"), join(world.root, "linked")];
  world.git("clone", "--quiet", "--shared", ".", clone);
  world.git("-C", clone, "worktree", "add", "--quiet", linked);

  const goal = await world.goal("-C", linked, "add", "list commits", "--run", "git log --format=%s > log.txt 2>&1");

  expect(world.git("-C", clone, "show", `${goal.branch}:log.txt`)).toBe("Start\n");
});
