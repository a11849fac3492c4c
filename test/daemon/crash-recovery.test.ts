import { execFileSync } from "node:child_process";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createsFile, deferredReply, eventually, killDaemon } from "../support/daemon.ts";
import { isRunning, uniqueSleep } from "../support/processes.ts";
import { shell, write } from "../support/projects.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { call, createDaemonWorld, expectDone, hang, SANDBOX } from "../support/world.ts";

const PRICED = { models: { "openai-chat/scripted": { price: { input: 1, output: 1 } } } };
const INTERRUPTED = "interrupted by a restart";

/** A PATH with `kill-daemon`, and `first-time <name>`, which succeeds once for each name. */
function saboteur() {
  const folder = scratch();
  const git = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  const arm = (world) =>
    put(folder, {
      "first-time": `#!/bin/sh\nmkdir ${folder}/seen/$1 2>/dev/null\n`,
      "seen/.keep": "",
      "kill-daemon": `#!/bin/sh\nkill -9 $(sed -n 's/.*started as process //p' ${world.state}/daemon.log | tail -1)\n`,
      git: `#!/bin/sh
case "$*" in
  *unpack-objects*) first-time before-branch && { kill-daemon; exit 1; };;
  *update-ref*refs/heads/goal/*) first-time after-branch && { ${git} "$@"; kill-daemon; exit 1; };;
esac
exec ${git} "$@"\n`,
    });
  return { arm, PATH: `${folder}:${process.env.PATH}`, seen: () => readdirSync(join(folder, "seen")).slice(1) };
}

test("a goal whose daemon is killed at every stage ends as if it never was", { tags: "slow" }, async () => {
  const { arm, PATH, seen } = saboteur();
  const sleep = uniqueSleep();
  const dieAt = (stage) => `if first-time ${stage}; then kill-daemon; ${sleep}; fi`;
  const dying = (stage) => {
    execFileSync("sh", ["-c", `first-time ${stage} && kill-daemon`], { env: { PATH } });
    return hang();
  };
  const world = await createDaemonWorld({ settings: { ...PRICED, sandbox: "off" }, env: { PATH }, worker: [] });
  const effects = join(world.root, "effects");
  const worker = [write("a", "a"), shell(`echo sent >> ${effects}; ${dieAt("tool")}`), write("b", "b")];
  world.scripts.worker = ({ turn }) => (turn === 1 && !seen().includes("model") ? dying("model") : worker[turn]);
  world.scripts.reviewer = ({ turn }) =>
    turn === 0 ? call("list_files") : seen().includes("review") ? undefined : dying("review");
  arm(world);

  const until = `if test -f b; then ${dieAt("validation")}; test -f a; else ${dieAt("baseline")}; false; fi`;
  const goal = await world.goal("write two files", "--review", "--until", until);

  expect(seen()).toEqual(["after-branch", "baseline", "before-branch", "model", "review", "tool", "validation"]);
  expect(goal).toMatchObject({ status: "done", evidence: "proven", attempts: 1, usage: { modelCalls: 6 } });
  expect(world.workerRequests().map(({ turn }) => turn)).toEqual([0, 1, 1, 2, 3]);
  expect(world.reviewerRequests().map(({ turn }) => turn)).toEqual([0, 1, 1]);
  expect(goal.usage.costUsd).toBeCloseTo((goal.usage.inputTokens + goal.usage.outputTokens) / 1e6, 9);

  expect(readFileSync(effects, "utf8")).toBe("sent\n");
  expect(world.workerRequests().at(-1).text).toContain(INTERRUPTED);
  expect(world.git("branch", "--list", "goal/*").trim()).toBe(goal.branch);
  expect(isRunning(sleep)).toBe(false);
  await eventually(() => readdirSync(join(world.state, "work"))).toEqual([]);
});

test("a goal that keeps killing the daemon is parked, and the queue goes on", { tags: "slow" }, async () => {
  const { arm, PATH } = saboteur();
  const world = await createDaemonWorld({ settings: { sandbox: "off" }, env: { PATH } });
  arm(world);

  const parked = await world.run(["a fatal goal", "--run", `kill-daemon; ${uniqueSleep()}`]);

  expect(parked).toMatchObject({ code: 3, json: { status: "blocked", reason: "crash_loop", attempts: 1 } });
  expect(parked.err).toContain("may have happened twice");
  expectDone((await world.run(["make a file", ...createsFile("a")], { env: { PATH: process.env.PATH } })).json);
});

test("an interrupted call runs again in the sandbox, but not if it had the network", {
  tags: "tools",
}, async (context) => {
  needs(context, SANDBOX);
  const [confined, online] = [uniqueSleep(), uniqueSleep()];
  const world = await createDaemonWorld({
    worker: ({ turn, text }) =>
      [text.includes("go online") ? shell(online, { network: true }) : shell(confined), write("a", "a")][turn],
  });
  await world.goal("stay inside", "-d");
  await world.goal("go online", "-d", "--network", "--until", "test -f a");
  await eventually(() => [confined, online].map(isRunning)).toEqual([true, true]);

  await killDaemon(world);
  await eventually(() => [confined, online].map(isRunning)).toEqual([false, false]);

  expectDone(await world.goal("wait", 2));
  expect(world.workerRequests().at(-1).text).toContain(INTERRUPTED);
  await eventually(() => isRunning(confined)).toBe(true);
});

test("what was spent before a crash counts against the cap", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    worker: [write("a", "a"), write("b", "b"), hang(), write("c", "c"), write("d", "d")],
  });
  await world.goal("write four files", "-d", "--max-steps", 3, "--until", "test -f d");
  await world.model.nextRequest(({ turn }) => turn === 2);

  await killDaemon(world);

  expect(await world.goal("wait", 1)).toMatchObject({ status: "failed", reason: "budget", usage: { modelCalls: 3 } });
});

test("stop leaves no process, and the goal goes on with the next daemon", { tags: "slow" }, async () => {
  const sleep = uniqueSleep();
  const world = await createDaemonWorld({
    settings: { sandbox: "off" },
    worker: [write("a", "a"), shell(`(trap '' TERM; ${sleep}) & wait`), write("b", "b")],
  });
  const following = world.goal("write two files", "--until", "test -f a -a -f b");
  await eventually(() => isRunning(sleep)).toBe(true);

  await world.goal("daemon", "stop");

  expect(isRunning(sleep)).toBe(false);
  expect(await world.goal("status")).toMatchObject({ daemon: { running: false }, waiting: [{ id: 1 }] });
  await world.goal("daemon", "start");
  expect(await following).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 5 } });
});

test("a command that waits for a stopped daemon ends once the state folder is deleted", { tags: "slow" }, async () => {
  const sleep = uniqueSleep();
  const world = await createDaemonWorld();
  const following = world.run(["wait a while", "--run", sleep]);
  await eventually(() => isRunning(sleep)).toBe(true);

  await world.goal("daemon", "stop");
  rmSync(world.state, { recursive: true });

  expect(await following).toMatchObject({
    code: 2,
    json: { error: expect.stringMatching(/deleted, and goal 1 with it/) },
  });
  expect(existsSync(world.state)).toBe(false);
});

test("an older daemon is replaced, hands its goal on, and never replaces a newer one", { tags: "slow" }, async () => {
  const source = join(import.meta.dirname, "../..");
  const manifest = JSON.parse(readFileSync(join(source, "package.json"), "utf8"));
  const old = scratch({ "package.json": { ...manifest, version: "0.0.1" } });
  cpSync(join(source, "dist"), join(old, "dist"), { recursive: true });
  for (const name of ["node_modules", "data"]) symlinkSync(join(source, name), join(old, name));
  const world = await createDaemonWorld({ worker: [write("a", "a"), hang()] });
  const oldGoal = (...args) =>
    JSON.parse(
      execFileSync(process.execPath, [join(old, "dist/goal.js"), ...args, "--json"], {
        cwd: world.folder,
        env: world.env,
      }),
    );
  oldGoal("write a file", "-d", "--until", "test -f a");
  await world.model.nextRequest(({ turn }) => turn === 1);
  const before = await world.goal("daemon", "status");

  const { json, err } = await world.run(["wait", 1]);

  expect(err).toContain("still version 0.0.1");
  expect(json).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
  const after = await world.goal("daemon", "status");
  expect(after.pid).not.toBe(before.pid);
  expect(oldGoal("daemon", "start")).toEqual(after);
});

test("on a full disk a goal waits, new ones are refused plainly, and all goes on once there is room", {
  tags: "tools",
}, async (context) => {
  const probe = scratch();
  needs(context, `mount -t tmpfs tmpfs ${probe} && umount ${probe}`);
  const second = deferredReply();
  const world = await createDaemonWorld({ worker: ({ turn }) => [write("a", "a"), second.reply][turn] });
  execFileSync("mount", ["-t", "tmpfs", "-o", "size=16m", "tmpfs", world.state]);
  onTestFinished(async () => {
    await world.raw(["daemon", "stop"]);
    execFileSync("umount", ["--lazy", world.state]);
  });
  world.configure();
  await world.goal("write two files", "-d", "--attempts", 1, "--until", "test -f a -a -f b");
  await world.model.nextRequest(({ turn }) => turn === 1);
  const daemon = await world.goal("daemon", "status");

  const ballast = join(world.state, "ballast");
  expect(() => writeFileSync(ballast, Buffer.alloc(2 ** 24))).toThrow("ENOSPC");
  second.resolve(write("b", "b"));
  await eventually(() => readdirSync(join(world.state, "work"))).toEqual([]);

  expect((await world.raw(["status"])).out).toContain("The disk is full");
  expect(() => writeFileSync(`${ballast}-2`, Buffer.alloc(2 ** 24))).toThrow("ENOSPC");
  expect(await world.run(["one more", "-d", ...createsFile("c")])).toMatchObject({
    code: 1,
    json: { error: expect.stringContaining("disk is full") },
  });

  const following = world.start(["wait", 1]);
  let said = "";
  following.stderr.on("data", (text) => (said += text));
  await eventually(() => said).toContain("The disk is full");

  rmSync(ballast);
  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });
  expect(world.workerRequests().filter(({ turn }) => turn === 0)).toHaveLength(1);
  expect(await world.goal("list")).toHaveLength(1);
  expect(await world.goal("daemon", "status")).toEqual(daemon);
});
