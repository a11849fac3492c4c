import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DaemonConnection } from "../../src/operations/daemon-client/connection.ts";
import { deferredReply, eventually } from "../support/daemon.ts";
import { shell, write } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { createDaemonWorld, expectDone } from "../support/world.ts";

const keyOf = (name) => `made-up-key-of-${name}-1`;
const as = (name) => ({ env: { OPENAI_API_KEY: keyOf(name) } });

test("the daemon's memory holds a key only while a goal or a schedule needs it", { tags: "slow" }, async () => {
  const held = deferredReply();
  const world = await createDaemonWorld({
    settings: { concurrency: 1, permissions: { ask: ["run_command"] } },
    worker: ({ text, turn }) => (text.includes("take long") ? [held.reply][turn] : shell("true")),
  });
  const snapshots = scratch();
  const options = `--heapsnapshot-signal=SIGUSR2 --diagnostic-dir=${snapshots}`;
  const daemon = world.start(["daemon", "run"], { cwd: snapshots, env: { NODE_OPTIONS: options } });
  daemon.stderr.resume();
  await eventually(() => world.goal("daemon", "status")).toMatchObject({ pid: daemon.pid });

  async function keysInMemory() {
    daemon.kill("SIGUSR2");
    await eventually(() => readdirSync(snapshots)).toHaveLength(1);
    // The daemon answers again once the snapshot is whole.
    await world.goal("daemon", "status");
    const file = join(snapshots, readdirSync(snapshots)[0]);
    const names = readFileSync(file, "latin1").match(/(?<=made-up-key-of-)\w+/g);
    rmSync(file);
    return [...new Set(names)].sort();
  }
  const goal = async (name, ...args) => (await world.run(args, as(name))).json;
  const direct = ["--plan", "never"];

  const discarded = await goal("discarded", "ask first", ...direct);
  await goal("approval", "ask too", ...direct);
  await goal("running", "take long", ...direct, "-d");
  const cancelled = await goal("cancelled", "wait a while", "-d");
  await goal("follower", "come after", "--after", cancelled.id, "-d");
  const retried = await goal("older", "ask again", "--key", "once", "-d");
  await goal("duplicate", "ask again", "--key", "once", "-d");
  await goal("cancel", "cancel", retried.id);
  await goal("newer", "retry", retried.id);
  const removed = await goal("removed", "cron", "add", "0 0 1 1 *", "tidy up");
  await goal("schedule", "cron", "add", "0 0 1 1 *", "tidy more");

  // A command that was killed between handing over its keys and writing its goal.
  const connection = await DaemonConnection.open({ state: world.state });
  await connection.request({ type: "handover", name: "unwritten", secrets: as("unwritten").env, keep: false });
  connection.close();

  await world.goal("cancel", cancelled.id);
  await world.goal("cron", "rm", removed.id);
  await world.goal("discard", discarded.id);
  expect(await keysInMemory()).toEqual(["approval", "newer", "running", "schedule"]);
  held.resolve(write("a.txt", "a\n"));
});

test("a retry hands over keys for the goals that follow the retried one too", async () => {
  const world = await createDaemonWorld({ worker: [write("b.txt", "b\n")] });
  await world.goal("daemon", "start");
  const flag = ["--run", 'test -n "$GOAL_FEEDBACK" && touch a.txt', "--attempts", 1];
  const parent = await world.goal("make a", ...flag);
  await world.run(["make b", "--after", parent.id, "--plan", "never"], as("older"));

  await world.run(["retry", parent.id, "--attempts", 2], as("newer"));

  expectDone(await world.goal("wait", 2));
  expect(world.workerRequests()[0].headers.authorization).toBe(`Bearer ${keyOf("newer")}`);
});
