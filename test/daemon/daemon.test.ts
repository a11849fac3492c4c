import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shell, write } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { createDaemonWorld, expectDone, hang } from "../support/world.ts";

const TOUCH = ["--run", "touch made.txt"];

test("start, restart and stop return once it is so", async () => {
  const world = await createDaemonWorld();

  const started = await world.goal("daemon", "start");
  expect(await world.goal("daemon", "start")).toEqual(started);
  expect(await world.run(["daemon", "run"])).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining("already") },
  });

  const restarted = await world.goal("daemon", "restart");
  expect(restarted.pid).not.toBe(started.pid);
  expect(await world.goal("daemon", "status")).toEqual({ running: true, pid: restarted.pid });

  await world.goal("daemon", "stop");
  expect(await world.goal("daemon", "status")).toEqual({ running: false, pid: null });
});

test("in the foreground it works until it is signalled", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  const daemon = world.start(["daemon", "run"]);
  await once(daemon.stderr, "data");

  expectDone(await world.goal("make a file", ...TOUCH));
  expect((await world.goal("daemon", "status")).pid).toBe(daemon.pid);

  daemon.kill("SIGTERM");
  expect(await once(daemon, "exit")).toEqual([0, null]);
});

test("goals run by priority, and in order within one", async () => {
  const world = await createDaemonWorld({ settings: { concurrency: 1 }, worker: [hang()] });
  await world.goal("hold the worker", "-d");
  await world.model.nextRequest();
  for (const priority of ["low", "5", "5", "urgent"]) await world.goal("make a file", "-d", "-p", priority, ...TOUCH);

  await world.goal("cancel", 1);
  await world.goal("wait", 2);

  const order = (await world.goal("list")).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  expect(order.map(({ id }) => id)).toEqual([1, 5, 3, 4, 2]);
});

test("submissions that race to start the daemon each run once", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();

  const goals = await Promise.all(Array.from({ length: 6 }, () => world.goal("make a file", ...TOUCH)));

  expect(goals.map(({ status, attempts }) => [status, attempts])).toEqual(Array(6).fill(["done", 1]));
  expect(new Set(goals.map(({ branch }) => branch)).size).toBe(6);
});

test("a goal runs with its submitter's PATH and key, not the daemon's", { tags: "slow" }, async () => {
  const tools = scratch({ mine: "#!/bin/sh\necho ran > a.txt\n" });
  const world = await createDaemonWorld({ server: { key: "sk-second-0123456789" }, worker: [shell("mine")] });
  await world.goal("daemon", "start");

  const env = { PATH: `${tools}:${world.env.PATH}`, OPENAI_API_KEY: "sk-second-0123456789" };
  expectDone((await world.run(["write a file", "--until", "test -f a.txt"], { env })).json);
});

test("after kill -9, `wait` starts a daemon that goes on from the last step", async () => {
  const world = await createDaemonWorld({ worker: [write("a.txt", "a"), hang(), write("b.txt", "b")] });
  const waiting = world.goal("write two files", "--until", "test -f a.txt -a -f b.txt");
  await world.model.nextRequest(({ turn }) => turn === 1);

  process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");

  expect(await waiting).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 4 } });
  expect(world.workerRequests().map(({ turn }) => turn)).toEqual([0, 1, 1, 2]);
});

test("a state folder whose path is too long for a socket works", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ env: { GOAL_HOME: join(scratch(), "long-".repeat(30)) } });
  await world.goal("trust");

  expectDone(await world.goal("make a file", ...TOUCH));
});
