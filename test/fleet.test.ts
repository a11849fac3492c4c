import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { openStore } from "../src/store/store.ts";
import { crash, eventually, heldReply } from "./support/daemon.ts";
import { freePort, POSTGRES, startPostgres } from "./support/postgres.ts";
import { everyTime, shell, write } from "./support/projects.ts";
import { needs, put, scratch } from "./support/scratch.ts";
import { call, expectDone, GOAL, hang, KEY, SANDBOX, world } from "./support/world.ts";

let postgres;
beforeEach(async (context) => {
  needs(context, SANDBOX);
  needs(context, `test -x ${POSTGRES}/initdb`);
  postgres ??= await startPostgres();
});
afterAll(() => postgres?.remove());

/** The daemon has the model's name, and only workers have its address and key. */
async function fleet({ url = postgres.newUrl(), settings, ...options }) {
  const env = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };
  const w = await world({ ...options, env, server: { key: KEY }, settings: { ...settings, fleet: url } });
  await w.goal("daemon", "start");

  async function start(name, { flags = [], command = GOAL } = {}) {
    const home = scratch();
    const own = { HOME: home, GOAL_HOME: home, OPENAI_API_KEY: KEY, OPENAI_BASE_URL: `${w.model.url}/v1` };
    const args = [command, "worker", "--connect", url, "--name", name, "--concurrency", "1", ...flags];
    const child = spawn(process.execPath, args, { cwd: home, env: { ...process.env, ...own } });
    const closed = once(child, "close");
    onTestFinished(() => child.kill("SIGKILL") && closed);

    let said = "";
    const joined = new Promise((resolve) =>
      child.stderr.on("data", (text) => {
        said += text;
        if (said.includes("joined")) resolve();
      }),
    );
    await Promise.race([joined, closed]);
    return { child, closed, home, said: () => said };
  }
  const events = async (id, type) => (await w.goal("logs", id)).filter((event) => event.type === type);
  return {
    ...w,
    startWorker: start,
    events,
    placeOf: async (id) => (await events(id, "attempt.placed")).at(-1).worker,
  };
}

const BOTH = ["--until", "test -f a.txt -a -f b.txt"];

/** Writes a.txt, and then holds its next reply back, once. */
function pausingWorker() {
  const held = heldReply();
  let isFirst = true;
  const worker = (request) => {
    if (request.turn !== 1 || !isFirst) return everyTime(write("a.txt", "a\n"), write("b.txt", "b\n"))(request);
    isFirst = false;
    return held.reply;
  };
  return { worker, give: held.give };
}

async function expectDoneOnce(w, id) {
  const goal = await w.goal("wait", id);
  expectDone(goal);
  expect([goal.attempts, w.filesOf(goal).filter((path) => path.endsWith(".txt"))]).toEqual([1, ["a.txt", "b.txt"]]);
  expect(await w.events(id, "attempt.finished")).toHaveLength(1);
  expect(w.workerRequests().filter(({ turn }) => turn === 0)).toHaveLength(1);
  return goal;
}

test("goals wait for a worker with their label, and then behave as they do locally", async () => {
  const worker = everyTime(
    shell("cat draft.txt deps/lib > a.txt"),
    call("remember", { text: "The draft is the source of a.txt." }),
    shell("touch b.txt"),
    call("ask_user", { question: "Anything else?" }),
  );
  const settings = { setup: "mkdir deps && echo installed > deps/lib", permissions: { ask: ["run_command(touch *)"] } };
  const w = await fleet({ worker, settings, files: { ".gitignore": "deps/\n" } });
  w.put({ "draft.txt": "uncommitted\n" });
  await w.startWorker("plain");

  await w.goal("make both", ...BOTH, "--label", "go", "--detach");
  await w.logged(1, /waits for a worker with the label go/);
  expect(await w.goal("show", 1)).toMatchObject({ status: "queued", reason: "no_worker" });
  await w.startWorker("gopher", { flags: ["--label", "go"] });
  expect((await w.raw(["status"])).out).toMatch(/Worker plain: 0 of 1 busy|Worker gopher, go:/);

  await w.goal("approve", (await w.goal("wait", 1)).approvals[0].id);
  expect((await w.goal("wait", 1)).reason).toBe("question");
  await w.goal("answer", 1, "nothing more");
  const goal = await w.goal("wait", 1);
  expect([goal.evidence, goal.attempts, await w.placeOf(1)]).toEqual(["proven", 1, "gopher"]);
  expect([w.fileOf(goal, "a.txt"), goal.usage.modelCalls]).toEqual([
    "uncommitted\ninstalled\n",
    w.model.requests.length,
  ]);
  expect(w.workerRequests().at(-1).text).toContain("The user adds: nothing more");

  // With no check to prove it, the reviewer is asked too, through a worker.
  w.scripts.worker = everyTime(write("c.txt", "c\n"));
  expectDone(await w.goal("change the draft behind a.txt"));
  expect([w.workerRequests().at(-1).text.includes("The draft is the source"), w.reviewerRequests().length]).toEqual([
    true,
    1,
  ]);

  w.scripts.worker = () => call("list_files");
  expect(await w.goal("look around", "--max-steps", 2)).toMatchObject({ reason: "budget", usage: { modelCalls: 2 } });

  w.scripts.worker = () => hang();
  const { id } = await w.goal("wait for ever", "--detach");
  await w.model.nextRequest(({ text }) => text.includes("wait for ever"));
  // The other worker takes what a full one cannot, whichever of them the engine offers it to.
  expectDone(await w.goal("in the meantime", "--run", "touch d.txt"));
  await w.goal("cancel", id);
  await eventually(async () => (await w.goal("status")).workers.map(({ busy }) => busy)).toEqual([0, 0]);
});

test("a plan's subtasks run on different workers at once, and are merged", async () => {
  const subtasks = ["a", "b"].map((id) => ({ id, title: id, instructions: `Write ${id}.txt now.` }));
  const bothAsked = heldReply();
  let asked = 0;
  async function worker({ turn, text }) {
    if (turn) return undefined;
    if (++asked === 2) bothAsked.give();
    await bothAsked.reply;
    return write(/Write (\w\.txt) now/.exec(text)[1], "x\n");
  }
  const w = await fleet({ worker, planner: [call("submit_plan", { subtasks })] });
  await Promise.all(["one", "two"].map((name) => w.startWorker(name)));

  const goal = await w.goal("make both", ...BOTH, "--plan", "always");

  const places = (await w.events(1, "attempt.placed")).map((event) => event.worker);
  expect([goal.evidence, places.sort()]).toEqual(["proven", ["one", "two"]]);
});

test.each(["SIGKILL", "SIGSTOP"])(
  "after %s another worker goes on from the last step, within the cap",
  async (signal) => {
    const { worker, give } = pausingWorker();
    const w = await fleet({ worker });
    const workers = { one: await w.startWorker("one"), two: await w.startWorker("two") };
    await w.goal("make both", ...BOTH, "--max-steps", 4, "--detach");
    await w.model.nextRequest(({ turn }) => turn === 1);

    const lost = workers[await w.placeOf(1)];
    lost.child.kill(signal);
    give(write("stale.txt", "from the worker that was given up\n"));
    await w.model.nextRequest(({ turn }) => turn === 2);
    lost.child.kill("SIGCONT");

    // The call that was lost is booked too.
    expect((await expectDoneOnce(w, 1)).usage).toMatchObject({ modelCalls: 4, estimated: true });
    if (signal === "SIGSTOP")
      await eventually(async () => (await w.goal("status")).workers.map(({ busy }) => busy)).toEqual([0, 0]);
    expect(w.model.requests).toHaveLength(4);
  },
);

test.each(["Postgres", "the daemon"])("a goal outlives a restart of %s", async (what) => {
  const { worker, give } = pausingWorker();
  const w = await fleet({ worker });
  await w.startWorker("one");
  await w.goal("make both", ...BOTH, "--detach");
  await w.model.nextRequest(({ turn }) => turn === 1);

  await (what === "Postgres" ? postgres.stop() : crash(w));
  give(write("b.txt", "b\n"));
  if (what === "Postgres") {
    await w.logged(1, /cannot be reached/);
    postgres.start();
  }
  await expectDoneOnce(w, 1);
});

test("a worker drains on SIGTERM, and one of another version is refused", async () => {
  const { worker, give } = pausingWorker();
  const w = await fleet({ worker });
  const first = await w.startWorker("first");
  await w.goal("make both", ...BOTH, "--detach");
  await w.model.nextRequest(({ turn }) => turn === 1);

  first.child.kill("SIGTERM");
  await eventually(async () => (await w.goal("status")).workers).toMatchObject([{ draining: true }]);
  give(write("b.txt", "b\n"));
  expect(await first.closed).toEqual([0, null]);
  await w.logged(1, /none is alive/);

  const [root, other] = [join(GOAL, "../.."), scratch()];
  put(other, { "package.json": { ...JSON.parse(readFileSync(join(root, "package.json"), "utf8")), version: "0.0.1" } });
  cpSync(join(root, "dist"), join(other, "dist"), { recursive: true });
  symlinkSync(join(root, "node_modules"), join(other, "node_modules"));
  const old = await w.startWorker("old", { command: join(other, "dist/goal.js") });
  expect([(await old.closed)[0], old.said()]).toEqual([2, expect.stringContaining("This worker is goald 0.0.1")]);

  await w.startWorker("second");
  await expectDoneOnce(w, 1);
  expect([w.model.requests.length, await w.placeOf(1)]).toEqual([3, "first"]);
});

test("Redis serves as well, and no key passes through it", async (context) => {
  needs(context, "redis-server --version");
  const port = String(await freePort());
  const folder = scratch();
  const redis = spawn("redis-server", ["--port", port, "--bind", "127.0.0.1", "--appendonly", "yes"], { cwd: folder });
  // It ignores SIGTERM once its folder is gone.
  onTestFinished(() => redis.kill("SIGKILL"));
  await eventually(() => String(execFileSync("redis-cli", ["-p", port, "ping"], { stdio: "pipe" }))).toBe("PONG\n");

  const worker = everyTime(shell("env > a.txt; env"), write("b.txt", "b\n"));
  const w = await fleet({ url: `redis://127.0.0.1:${port}`, worker });
  await w.startWorker("one");
  await expectDoneOnce(w, (await w.goal("make both", ...BOTH, "--detach")).id);

  const written = String(execFileSync("sh", ["-c", "cat $(find . -type f)"], { cwd: folder, maxBuffer: 1e9 }));
  expect([written.includes("make both"), written.includes(KEY)]).toEqual([true, false]);
});

test("a worker that cannot take the files says so, and waiting for a slot costs a goal no time", async () => {
  const { worker, give } = pausingWorker();
  const w = await fleet({ worker, settings: { concurrency: 2 } });
  const { home } = await w.startWorker("one");
  await w.goal("make both", ...BOTH, "--detach");
  await w.model.nextRequest(({ turn }) => turn === 1);

  const { id } = await w.goal("in the meantime", "--run", "touch c.txt", "--detach");
  // Each heartbeat of the goal stores its running time anew.
  const beats = new Map();
  const store = openStore(w.state);
  await eventually(() => {
    const beat = store.sql("SELECT lease_until AS until, elapsed_ms AS elapsed FROM goals WHERE id = ?").get(id);
    const times = [...beats.set(beat.until, beat.elapsed).values()];
    return times.at(-1) > 0 && times.at(-1) === times.at(-2);
  }).toBe(true);
  store.close();
  give(write("b.txt", "b\n"));
  for (const each of [1, id]) expectDone(await w.goal("wait", each));

  rmSync(join(home, "fleet"), { recursive: true });
  put(home, { fleet: "A file, where a folder should be." });
  expect((await w.goal("once more", "--run", "touch d.txt")).reason).toBe("crash_loop");
  expect(readFileSync(join(w.state, "daemon.log"), "utf8")).toContain("a worker gave a task up: one: ENOTDIR");
});
