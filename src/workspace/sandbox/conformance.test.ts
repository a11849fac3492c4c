// Holds every sandbox to the contract in sandbox.ts, with real processes. To cover a new one, add it to SANDBOXES.

import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { startSite } from "../../../test/support/registry.ts";
import { needs, scratch } from "../../../test/support/scratch.ts";
import { toolchainVariables } from "../../base/config/environment.ts";
import { findProject } from "../git/project.ts";
import { Repository } from "../git/repository.ts";
import { findInstalled } from "../installed.ts";
import { takeSnapshot } from "../snapshot/snapshot.ts";
import { Workspace } from "../workspace.ts";
import { createBubblewrapSandbox } from "./bubblewrap/bubblewrap.ts";
import { createNoSandbox } from "./none.ts";
import { createRuntimeSandbox } from "./runtime/runtime.ts";
import { createWrapperSandbox } from "./wrapper.ts";

const BUBBLEWRAP = "bwrap --ro-bind / / --unshare-all --proc /proc";

/** `requires` is a command that must succeed. Otherwise the sandbox's tests are skipped, or fail if CI is set. */
const SANDBOXES = [
  {
    name: "bubblewrap",
    sandbox: createBubblewrapSandbox({ hasOverlays: true }),
    requires: `${BUBBLEWRAP} --overlay-src /etc --tmp-overlay /tmp true`,
  },
  {
    name: "bubblewrap without overlays",
    sandbox: createBubblewrapSandbox({ hasOverlays: false }),
    requires: `${BUBBLEWRAP} true`,
  },
  {
    name: "runtime",
    sandbox: createRuntimeSandbox(),
    requires: `${BUBBLEWRAP} true && command -v rg`,
  },
  { name: "wrapper", sandbox: createWrapperSandbox(["env", "WRAPPED=yes"]) },
  { name: "none", sandbox: createNoSandbox("this is a test") },
];

async function openWorkspace(sandbox) {
  const project = scratch({ "README.md": "committed\n", "node_modules/package/file": "installed\n" });
  const [home, state] = [scratch({ "notes.txt": "personal\n" }), scratch({ "goal.db": "state\n" })];
  const env = toolchainVariables({ PATH: process.env.PATH, HOME: home, TZ: "Asia/Tokyo" });
  const repository = new Repository({ state, settings: "" }, await findProject(project, env), env.PATH);
  const { commit } = await takeSnapshot(repository, { env, state, warn() {} });
  const config = {
    repository,
    sandbox,
    env,
    start: commit,
    toolchainEnv: () => ({}),
    installed: findInstalled(project, ["node_modules"]),
    secretFiles: [],
    excludes: "",
    hidden: [state],
    readable: [],
    folder: join(state, "work"),
  };

  const { signal } = new AbortController();
  const workspace = await Workspace.open(config, await repository.resolveTree(commit), { purpose: "work", signal });
  onTestFinished(() => workspace.remove());
  const run = (command, options) => workspace.run(command, { timeoutMs: 60_000, signal, ...options });
  const output = async (command, options) => (await run(command, options)).output;
  return { workspace, config, project, home, state, signal, run, output };
}

const read = (...path) => readFileSync(join(...path), "utf8");

/**
 * A shell command that starts a background process and waits until it runs. The process appends to the file `pulse`
 * until its workspace is removed. Process ids would not do, because they differ inside a sandbox.
 */
const startPulse = (launcher = "") =>
  `${launcher} sh -c 'while echo >> pulse; do sleep 0.02; done' >/dev/null 2>&1 & until test -s pulse; do sleep 0.02; done`;

async function expectPulseStopped({ root }) {
  await delay(200);
  const before = read(root, "pulse");
  await delay(500);
  expect(read(root, "pulse")).toBe(before);
}

for (const { name, sandbox, requires } of SANDBOXES) {
  describe(name, { tags: requires ? ["tools"] : [] }, () => {
    if (requires) beforeEach((context) => needs(context, requires));
    testConformance(sandbox);
  });
}

function testConformance(sandbox) {
  test("reports the exit code, and standard output and error in order", async () => {
    const { run } = await openWorkspace(sandbox);
    expect(await run("true")).toMatchObject({ exitCode: 0, timedOut: false, output: "" });
    expect(await run("echo one; echo two >&2; echo three; exit 7")).toMatchObject({
      exitCode: 7,
      output: "one\ntwo\nthree\n",
    });
  });

  test("passes input and arguments unchanged", async () => {
    const { output } = await openWorkspace(sandbox);
    expect(await output('cat; echo "$1"', { input: "in\n", args: ["a  $b; c"] })).toBe("in\na  $b; c\n");
  });

  test("passes the workspace's and the command's variables, and none of this process's", async () => {
    const { output } = await openWorkspace(sandbox);
    process.env.GOAL_TEST_PRIVATE = "leaked";
    onTestFinished(() => void delete process.env.GOAL_TEST_PRIVATE);
    expect(await output('echo "$TZ,$GIVEN,$GOAL_TEST_PRIVATE"', { env: { GIVEN: "yes" } })).toBe("Asia/Tokyo,yes,\n");
  });

  test("commands find the workspace's folders and history at the paths that the sandbox reports", async () => {
    const { workspace, project, signal, output } = await openWorkspace(sandbox);
    const { root, tmp } = sandbox.paths(workspace);
    const home = await sandbox.prepareHome(workspace, signal);

    const writeToEach = 'test "$TMPDIR" = "$2" && for folder; do echo written > "$folder/new"; done';
    expect(await output(`${writeToEach}; cat new; git show HEAD:README.md`, { args: [root, tmp, home] })).toBe(
      "written\ncommitted\n",
    );
    for (const folder of [workspace.root, workspace.tmp, workspace.home]) expect(read(folder, "new")).toBe("written\n");
    expect(existsSync(join(project, "new"))).toBe(false);
  });

  test("passes read-only and writable paths in variables", async () => {
    const { output } = await openWorkspace(sandbox);
    const [source, target] = [scratch({ file: "shared\n" }), scratch()];
    await output('cp "$FROM/file" "$TO"', { readOnlyPaths: { FROM: source }, writablePaths: { TO: target } });
    expect(read(target, "file")).toBe("shared\n");
  });

  test("a change to the dependencies lasts in the workspace, and does not reach the project", async () => {
    const { project, output } = await openWorkspace(sandbox);
    await output("echo changed >> node_modules/package/file");
    expect(await output("cat node_modules/package/file")).toBe("installed\nchanged\n");
    expect(read(project, "node_modules/package/file")).toBe("installed\n");
  });

  test("a background process ends with its command", async () => {
    const { workspace, run } = await openWorkspace(sandbox);
    expect(await run(startPulse())).toMatchObject({ exitCode: 0 });
    await expectPulseStopped(workspace);
  });

  test("a timeout kills the command and its children", async () => {
    const { workspace, run } = await openWorkspace(sandbox);
    // The runtime starts a Node process before the command.
    const timeoutMs = sandbox.kind === "runtime" ? 8000 : 2000;
    expect(await run(`${startPulse()}; sleep 100`, { timeoutMs })).toMatchObject({
      exitCode: null,
      timedOut: true,
    });
    await expectPulseStopped(workspace);
  });

  test("an abort kills the command and its children, and rejects", async () => {
    const { workspace, run } = await openWorkspace(sandbox);
    const controller = new AbortController();
    const running = run(`${startPulse()}; sleep 100`, { signal: controller.signal });
    await expect.poll(() => existsSync(join(workspace.root, "pulse")), { timeout: 30_000 }).toBe(true);
    controller.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    await expectPulseStopped(workspace);
  });

  test("reports a path as hidden exactly when commands cannot see it", async () => {
    const { config, home, state, run } = await openWorkspace(sandbox);
    for (const path of [join(home, "notes.txt"), join(state, "goal.db"), "/bin/sh"]) {
      const isVisible = (await run('test -e "$1"', { args: [path] })).exitCode === 0;
      expect(sandbox.findHiddenPath(config, path), path).toBe(isVisible ? undefined : path);
    }
  });

  for (const [guarantee, isDeclared] of Object.entries(sandbox.guarantees)) {
    if (isDeclared)
      test(`keeps its guarantee ${guarantee}`, async () => GUARANTEES[guarantee](await openWorkspace(sandbox)));
  }
}

/** One test for each field of `SandboxGuarantees`. */
const GUARANTEES = {
  async confinesFiles({ home, state, run, output }) {
    const outside = scratch({ file: "original\n" });
    const args = [join(home, "notes.txt"), join(state, "goal.db"), join(outside, "file")];
    expect(await output('cat "$@" 2>/dev/null', { args })).toBe("");

    await run('for file in "$@" "$SHOWN/file"; do echo changed > "$file"; done', {
      args,
      readOnlyPaths: { SHOWN: outside },
    });
    expect(args.map((file) => read(file))).toEqual(["personal\n", "state\n", "original\n"]);
    expect(await output("cat README.md 2>/dev/null", { blank: ["README.md"] })).toBe("");
  },

  async blocksNetwork({ output }) {
    const greeting = randomUUID();
    const server = createServer((socket) => socket.end(greeting)).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");

    const connect = `node -e 'net.connect(${server.address().port}, "127.0.0.1").on("error", () => console.log("refused")).pipe(process.stdout)'`;
    expect(await output(connect)).toBe("refused\n");
    expect(await output(connect, { network: true })).toBe(greeting);
  },

  async limitsHosts({ output }) {
    const [named, other] = [await startSite(), await startSite()];
    const visit = ({ url }) => `node -e 'fetch("${url}").then(() => "reached", () => "refused").then(console.log)'`;
    const options = { network: true, hosts: { named: [named.host], public: [other.host] } };
    expect(await output(`${visit(named)}; ${visit(other)}`, options)).toBe("reached\nrefused\n");
    expect(other.visits).toEqual([]);
  },

  async endsAllProcesses({ workspace, run }) {
    expect(await run(startPulse("setsid"))).toMatchObject({ exitCode: 0 });
    await expectPulseStopped(workspace);
  },

  async hasOverlays({ output }) {
    const cache = scratch({ file: "original\n" });
    const options = { writablePaths: { CACHE: cache }, overlay: ["CACHE"] };
    expect(await output('echo changed >> "$CACHE/file"; cat "$CACHE/file"', options)).toBe("original\nchanged\n");
    expect(read(cache, "file")).toBe("original\n");
  },
};

test("the wrapper's program goes around the command", async () => {
  const { output } = await openWorkspace(createWrapperSandbox(["env", "WRAPPED=yes"]));
  expect(await output("echo $WRAPPED")).toBe("yes\n");
});
