// @module-tag tools
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { listWorkers } from "../../src/state/queue/fleet.ts";
import { deferredReply, eventually, killDaemon } from "../support/daemon.ts";
import { createFleetWorld, watchOutput } from "../support/fleet.ts";
import { freePort, POSTGRES, startPostgres } from "../support/postgres.ts";
import { edit, inEveryConversation, shell, write } from "../support/projects.ts";
import { startNpmRegistry } from "../support/registry.ts";
import { needs, put, scratch } from "../support/scratch.ts";
import { call, calls, createDaemonWorld, expectDone, GOAL, hang, KEY, SANDBOX } from "../support/world.ts";

const BOTH = ["--until", "test -f a.txt -a -f b.txt"];
const WRITE_BOTH = inEveryConversation(write("a.txt", "a\n"), write("b.txt", "b\n"));

let postgres;
afterAll(() => postgres?.remove());

async function onPostgres(context, options) {
  needs(context, SANDBOX);
  needs(context, `test -x ${POSTGRES}/initdb`);
  postgres ??= await startPostgres();
  return createFleetWorld(postgres.newUrl(), options);
}

/** Queues a goal whose model writes a.txt, and then holds its next reply back, once. */
async function pausedGoal(world, text, ...flags) {
  const isOurs = (request) => request.text.includes(text);
  const others = world.scripts.worker;
  const held = deferredReply();
  let isHeld = false;
  world.scripts.worker = (request) => {
    if (isHeld || !isOurs(request) || request.turn !== 1) return others(request);
    isHeld = true;
    return held.reply;
  };

  const { id } = await world.goal(text, ...BOTH, "--no-cache", "--detach", ...flags);
  const reaches = (turn) => world.model.nextRequest((request) => isOurs(request) && request.turn === turn);
  await reaches(1);

  const turns = () =>
    world
      .workerRequests()
      .filter(isOurs)
      .map(({ turn }) => turn);
  async function expectDoneOnce() {
    const goal = await world.goal("wait", id);
    expectDone(goal);
    expect([goal.attempts, world.filesOf(goal).filter((path) => path.endsWith(".txt"))]).toEqual([
      1,
      ["a.txt", "b.txt"],
    ]);
    expect(await world.events(id, "attempt.finished")).toHaveLength(1);
    expect(turns().lastIndexOf(0)).toBe(0);
    return goal;
  }
  return { id, reaches, turns, expectDoneOnce, resolve: (reply = write("b.txt", "b\n")) => held.resolve(reply) };
}

function commandOfVersion(version) {
  const root = join(GOAL, "../..");
  const copy = scratch({
    "package.json": { ...JSON.parse(readFileSync(join(root, "package.json"), "utf8")), version },
  });
  cpSync(join(root, "dist"), join(copy, "dist"), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(copy, "node_modules"));
  return join(copy, "dist/goal.js");
}

const diagnoses = ({ results }) =>
  results.map(({ name, status, message }) => `${status} ${name}: ${message}`).join("\n");

test("goals wait for a worker with their label, and then behave as they do locally", async (context) => {
  const worker = inEveryConversation(
    shell("cat draft.txt deps/lib > a.txt"),
    call("remember", { text: "The draft is the source of a.txt." }),
    shell("touch b.txt"),
    call("ask_user", { question: "Anything else?" }),
  );
  const settings = { setup: "mkdir deps && echo installed > deps/lib", permissions: { ask: ["run_command(touch *)"] } };
  const world = await onPostgres(context, { worker, settings, files: { ".gitignore": "deps/\n" } });
  world.put({ "draft.txt": "uncommitted\n" });
  await world.startWorker("plain");

  await world.goal("make both", ...BOTH, "--label", "go", "--detach");
  await world.logged(1, /waits for a worker with the label go/);
  expect(await world.goal("show", 1)).toMatchObject({ status: "queued", reason: "no_worker" });
  await world.startWorker("gopher", { flags: ["--label", "go"] });
  expect((await world.raw(["status"])).out).toMatch(/Worker plain: 0 of 1 busy\n.*Worker gopher, go:/);

  // The daemon's lack of a key stops no goal, and what `setup` makes is not left behind.
  const report = await world.run(["doctor"]);
  expect(diagnoses(report.json)).toMatch(/ok fleet: .* answers, with 2 workers: plain, gopher \(go\)/);
  expect(diagnoses(report.json)).toMatch(/warn model: On this machine: .* needs a key/);
  expect(diagnoses(report.json)).not.toContain("warn fleet");
  expect(report.code).toBe(0);

  await world.goal("approve", (await world.goal("wait", 1)).approvals[0].id);
  expect((await world.goal("wait", 1)).reason).toBe("question");
  await world.goal("answer", 1, "nothing more");
  const goal = await world.goal("wait", 1);
  expect(goal).toMatchObject({ evidence: "proven", attempts: 1, usage: { modelCalls: world.model.requests.length } });
  expect(new Set(await world.workersOf(1))).toEqual(new Set(["gopher"]));
  expect(world.fileOf(goal, "a.txt")).toBe("uncommitted\ninstalled\n");
  expect(world.workerRequests().at(-1).text).toContain("The user adds: nothing more");

  // The reviewer is asked through a worker too.
  world.scripts.worker = inEveryConversation(write("c.txt", "c\n"));
  expectDone(await world.goal("change the draft behind a.txt"));
  expect(world.workerRequests().at(-1).text).toContain("The draft is the source");
  expect(world.reviewerRequests()).toHaveLength(2);

  world.scripts.worker = () => call("list_files");
  expect(await world.goal("look around", "--max-steps", 2)).toMatchObject({
    reason: "budget",
    usage: { modelCalls: 2 },
  });

  world.scripts.worker = () => hang();
  const hanging = await world.goal("wait for ever", "--detach");
  await world.model.nextRequest(({ text }) => text.includes("wait for ever"));
  // The other worker takes what a full one cannot, whichever of them the engine offers it to.
  expectDone(await world.goal("in the meantime", "--run", "touch d.txt"));
  await world.goal("cancel", hanging.id);

  // A plan's subtasks run on both at once, which also shows that the cancelled goal gave its slot up.
  const subtasks = ["a", "b"].map((id) => ({ id, title: id, instructions: `Write ${id}.txt now.` }));
  const bothAsked = deferredReply();
  let asked = 0;
  world.scripts.planner = [call("submit_plan", { subtasks })];
  world.scripts.worker = async ({ turn, text, tools }) => {
    // The request without tools asks for a summary of the subtasks' reports.
    if (turn || !tools.length) return undefined;
    if (++asked === 2) bothAsked.resolve();
    await bothAsked.reply;
    return write(/Write (\w\.txt) now/.exec(text)[1], "x\n");
  };
  const planned = await world.goal("make them apart", ...BOTH, "--plan", "always", "--no-cache");
  expect([planned.evidence, (await world.workersOf(planned.id)).sort()]).toEqual(["proven", ["gopher", "plain"]]);

  // Without the fleet, what was on a worker goes on here.
  const stuck = await world.goal(
    "stall there",
    "--run",
    `[ "$PWD" = ${world.folder} ] || sleep 600; touch e.txt`,
    "--detach",
  );
  await world.logged(stuck.id, /plain|gopher/);
  world.configure(settings);
  await world.goal("wake the daemon", "--run", "touch f.txt", "--detach");
  expectDone(await world.goal("wait", stuck.id));
});

test("a result is revised and refreshed on a worker, and has its transcript and its failures", async (context) => {
  const world = await onPostgres(context, { worker: inEveryConversation(write("a.txt", "first\n")) });
  await world.startWorker("one");
  await world.goal("make a file", "--until", "test -f a.txt");

  world.scripts.worker = [write("c.txt", "wrong\n"), { text: "Done." }, write("b.txt", "second\n")];
  const revision = await world.goal("revise", 1, "make another", "--check", "ls b.txt");
  expect(world.filesOf(revision)).toEqual(expect.arrayContaining(["a.txt", "b.txt"]));
  expect((await world.raw(["logs", revision.id])).out).toMatch(/│ ls: .*b\.txt/);
  expect((await world.raw(["transcript", revision.id])).out).toContain("Calls write_file");

  world.put({ "a.txt": "mine\n" });
  world.scripts.worker = inEveryConversation(write("a.txt", "mine\nfirst\n"));
  const refreshed = await world.goal("refresh", revision.id);
  expect(world.fileOf(refreshed, "a.txt")).toBe("mine\nfirst\n");
  expect(await world.workersOf(refreshed.id)).toEqual(["one"]);
});

test("installs, rules, run_checks, rewrite, the formatter and probes work on a worker", {
  timeout: 240_000,
}, async (context) => {
  // The package `finder` is the project's linter. It reports each call of `old`.
  const source = `for (const file of fs.readdirSync("src"))
    fs.readFileSync("src/" + file, "utf8").split("\\n").forEach((text, line) => {
      if (!text.includes("old(")) return;
      console.log("src/" + file + "(" + (line + 1) + ",1): error TS6387: old is deprecated.");
      process.exitCode = 1;
    });`;
  const registry = await startNpmRegistry({ finder: { source: `const fs = require("fs");${source}` }, pad: {} });
  const callers = (...ids) => Object.fromEntries(ids.map((n) => [`src/use${n}.js`, `exports.n = () => old(${n});\n`]));
  const manifest = { scripts: { test: "node --test" }, dependencies: { finder: "1" } };
  const world = await onPostgres(context, {
    files: { "package.json": manifest, "a.test.js": 'require("node:test")("loads", () => {});\n', ...callers(1, 2, 3) },
    settings: {
      checks: { typecheck: "node -e \"require('finder')\" # tsc" },
      formatter: "sed -i 's/ *$//' {files}",
    },
    worker: inEveryConversation(
      call("rewrite", { pattern: "old($A)", replacement: "fresh($A)" }),
      call("run_checks", { summary: "Call fresh" }),
    ),
  });
  await world.startWorker("one", { env: { npm_config_registry: registry.url } });

  const blocked = await world.goal("fix type errors");
  expect(blocked).toMatchObject({ reason: "setup", message: expect.stringContaining("`npm install`") });
  await world.goal("trust");
  await world.goal("retry", blocked.id);
  const mended = await world.goal("wait", blocked.id);
  expect(mended).toMatchObject({ evidence: "proven", summary: "Call fresh" });
  expect(world.fileOf(mended, "src/use3.js")).toContain("fresh(3)");
  expect(world.workerRequests()).toHaveLength(2);

  // The rule that `rewrite` made needs no model the next time.
  await world.goal("apply", mended.id);
  world.put(callers(4));
  const byRule = await world.goal("fix type errors");
  expect([world.fileOf(byRule, "src/use4.js"), world.workerRequests().length]).toEqual([
    "exports.n = () => fresh(4);\n",
    2,
  ]);

  const newTest = 'require("node:test")("pads", () => require("node:assert").equal(require("./src/pad.js"), "pad"));\n';
  world.scripts.worker = inEveryConversation(
    calls(
      write("package.json", JSON.stringify({ ...manifest, dependencies: { finder: "1", pad: "1" } })),
      write("src/pad.js", 'module.exports = require("pad");   \n'),
      write("pad.test.js", newTest),
      edit("src/use1.js", "fresh(1)", "fresh(100)"),
      call("run_checks", { summary: "Add padding" }),
    ),
  );
  const asking = await world.goal("add padding");
  expect(asking.approvals).toMatchObject([{ tool: "add_dependency", args: { packages: ["pad@1"] } }]);
  await world.goal("approve", asking.approvals[0].id);
  const padded = await world.goal("wait", asking.id);
  expect(padded).toMatchObject({ evidence: "proven", attempts: 1, receipt: { notChecked: [] } });
  expect(world.fileOf(padded, "src/pad.js")).toBe('module.exports = require("pad");\n');
  expect(padded.receipt.unexercised).toContainEqual({ file: "src/use1.js", line: 1 });
  expect(JSON.stringify(await world.events(padded.id, "setup.started"))).toContain("npm install");
});

test("when one worker is killed and one frozen, a third goes on from their last steps, within the cap", async (context) => {
  const world = await onPostgres(context, { worker: WRITE_BOTH });
  const [killed, frozen] = await Promise.all([world.startWorker("killed"), world.startWorker("frozen")]);
  const goals = [
    await pausedGoal(world, "make one pair", "--max-steps", 5),
    await pausedGoal(world, "make another", "--max-steps", 5),
  ];
  await world.startWorker("spare", { slots: 2 });

  killed.child.kill("SIGKILL");
  frozen.child.kill("SIGSTOP");
  for (const { resolve } of goals) resolve(write("stale.txt", "from the worker that was given up\n"));
  for (const { reaches } of goals) await reaches(2);
  frozen.child.kill("SIGCONT");

  // The call that was lost is booked too.
  for (const goal of goals)
    expect((await goal.expectDoneOnce()).usage).toMatchObject({ modelCalls: 5, estimated: true });
  const loads = () => Object.fromEntries(listWorkers(world.store).map(({ name, busy }) => [name, busy]));
  await eventually(loads).toMatchObject({ frozen: 0, spare: 0 });
  for (const { turns } of goals) expect(turns()).toEqual([0, 1, 1, 2]);
});

test("goals outlive restarts and a worker that drains, and a worker of another version is refused", async (context) => {
  const world = await onPostgres(context, { worker: WRITE_BOTH });
  const [first, old] = await Promise.all([
    world.startWorker("first"),
    world.startWorker("old", { command: commandOfVersion("0.0.1") }),
  ]);
  expect([(await old.closed)[0], old.stderr()]).toEqual([2, expect.stringContaining("This worker is goald 0.0.1")]);

  const acrossOutage = await pausedGoal(world, "outlive the server");
  postgres.stop();
  acrossOutage.resolve();
  await world.logged(acrossOutage.id, /cannot be reached/);
  postgres.start();
  await acrossOutage.expectDoneOnce();

  const acrossCrash = await pausedGoal(world, "outlive the daemon");
  await killDaemon(world);
  acrossCrash.resolve();
  await acrossCrash.expectDoneOnce();

  const acrossDrain = await pausedGoal(world, "outlive the worker");
  first.child.kill("SIGTERM");
  await eventually(() => listWorkers(world.store)).toMatchObject([{ draining: true }]);
  expect((await world.goal("status")).workers).toMatchObject([{ name: "first", draining: true }]);
  acrossDrain.resolve();
  expect(await first.closed).toEqual([0, null]);
  await world.logged(acrossDrain.id, /none is alive/);
  await world.startWorker("second");
  await acrossDrain.expectDoneOnce();
  expect([acrossDrain.turns(), await world.workersOf(acrossDrain.id)]).toEqual([[0, 1, 2], ["first"]]);
});

test("on Redis too: no key travels, MCP tools do, and what cannot be done is said", async (context) => {
  needs(context, SANDBOX);
  needs(context, "redis-server --version");
  const port = String(await freePort());
  const folder = scratch();
  const redis = spawn("redis-server", ["--port", port, "--bind", "127.0.0.1", "--appendonly", "yes"], { cwd: folder });
  // It ignores SIGTERM once its folder is gone.
  onTestFinished(() => redis.kill("SIGKILL"));
  await watchOutput(redis.stdout, "Ready to accept").found;

  const url = `redis://127.0.0.1:${port}`;
  const world = await createFleetWorld(url, { worker: WRITE_BOTH, settings: { concurrency: 2 } });
  expect(diagnoses(await world.goal("doctor"))).toMatch(/warn fleet: .* no worker is alive/);
  const { home } = await world.startWorker("one");

  // Waiting for a slot costs a goal no time. Each of its heartbeats stores its running time anew.
  const holding = await pausedGoal(world, "make both");
  const waiting = await world.goal("in the meantime", "--run", "touch c.txt", "--detach");
  const beats = new Map();
  await eventually(() => {
    const beat = world.store
      .sql("SELECT lease_until AS until, elapsed_ms AS elapsed FROM goals WHERE id = ?")
      .get(waiting.id);
    const times = [...beats.set(beat.until, beat.elapsed).values()];
    return times.at(-1) > 0 && times.at(-1) === times.at(-2);
  }).toBe(true);
  holding.resolve(shell("env > b.txt; env"));
  await holding.expectDoneOnce();
  expectDone(await world.goal("wait", waiting.id));

  const written = String(execFileSync("sh", ["-c", "cat $(find . -type f)"], { cwd: folder, maxBuffer: 1e9 }));
  expect([written.includes("make both"), written.includes(KEY)]).toEqual([true, false]);

  const args = [join(import.meta.dirname, "../support/mcp-server.mjs"), join(scratch(), "pids")];
  world.configure({
    fleet: url,
    mcpServers: { tiny: { command: process.execPath, args, timeout: "1s", risk: "read_only" } },
  });
  world.scripts.worker = inEveryConversation(
    call("mcp__tiny__assign", { owner: null }),
    call("mcp__tiny__hang"),
    write("a.txt", ""),
  );
  expectDone(await world.goal("use the tools", "--until", "test -f a.txt"));
  expect(world.workerRequests().at(-1).text).toContain('assign {"owner":null}');
  expect(world.workerRequests().at(-1).text).toContain("mcp__tiny__hang was stopped after 1");

  world.put({ ".env": "NAME=value\n" });
  world.git("update-index", "--add", "--cacheinfo", `160000,${world.git("rev-parse", "HEAD").trim()},vendor`);
  world.git("commit", "--quiet", "--message=Add a submodule");
  world.put({ "vendor/lib.txt": "lib\n" });
  world.configure({ fleet: url, copyFiles: [".env"] });
  const lacking = await world.run(["read it", "--run", "touch d.txt", "--check", "cat vendor/lib.txt"]);
  expect(lacking.err).toContain("The fleet's workers do not get vendor, .env.");
  expect(lacking.json).toMatchObject({
    reason: "setup",
    message: expect.stringMatching(/needs vendor\/lib.*not travel/),
  });
  expect(diagnoses(await world.goal("doctor"))).toContain("warn fleet: The fleet's workers do not get vendor, .env.");

  rmSync(join(home, "fleet"), { recursive: true });
  put(home, { fleet: "A file, where a folder should be." });
  expect((await world.goal("once more", "--run", "touch d.txt")).reason).toBe("crash_loop");
  expect(readFileSync(join(world.state, "daemon.log"), "utf8")).toContain("a worker gave a task up: one: The folder");
});

test("doctor fails on a fleet's server that hangs up, and keeps its password to itself", async () => {
  const server = createServer((socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const address = `127.0.0.1:${server.address().port}`;
  const world = await createDaemonWorld();

  for (const scheme of ["postgres", "redis"]) {
    world.configure({ fleet: `${scheme}://goal:hunter2@${address}` });
    const { code, out } = await world.raw(["doctor"]);
    expect(out, scheme).toMatch(new RegExp(`fail +fleet +${address} cannot be reached`));
    expect([code, out.includes("hunter2")]).toEqual([1, false]);
  }
});

test("a worker shows commands what its own `readable` lists, and not what the submitter's does", async (context) => {
  const [own, submitters] = [scratch({ "a.txt": "worker\n" }), scratch({ "a.txt": "submitter\n" })];
  const world = await onPostgres(context, { settings: { readable: [submitters] } });
  const { home } = await world.startWorker("one");
  put(home, { "config.yaml": { readable: [own] } });

  const goal = await world.goal("copy the data", "--run", `cat ${own}/a.txt ${submitters}/a.txt > seen.txt; true`);

  expect(world.fileOf(goal, "seen.txt")).toBe("worker\n");
  expect(JSON.stringify(await world.events(goal.id, "warning"))).toContain("`readable` in their own settings");
});
