import { once } from "node:events";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shell, write } from "./support/projects.ts";
import { scratch } from "./support/scratch.ts";
import { expectDone, hang, world } from "./support/world.ts";

const TOUCH = ["--run", "touch made.txt"];

test("start, restart and stop return once it is so", async () => {
  const w = await world();

  const started = await w.goal("daemon", "start");
  expect(await w.goal("daemon", "start")).toEqual(started);
  expect(await w.run(["daemon", "run"])).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining("already") },
  });

  const restarted = await w.goal("daemon", "restart");
  expect(restarted.pid).not.toBe(started.pid);
  expect(await w.goal("daemon", "status")).toEqual({ running: true, pid: restarted.pid });

  await w.goal("daemon", "stop");
  expect(await w.goal("daemon", "status")).toEqual({ running: false, pid: null });
});

test("in the foreground it works until it is signalled", async () => {
  const w = await world();
  const daemon = w.start(["daemon", "run"]);
  await once(daemon.stderr, "data");

  expectDone(await w.goal("make a file", ...TOUCH));
  expect((await w.goal("daemon", "status")).pid).toBe(daemon.pid);

  daemon.kill("SIGTERM");
  expect(await once(daemon, "exit")).toEqual([0, null]);
});

test("goals run by priority, and in order within one", async () => {
  const w = await world({ settings: { concurrency: 1 }, worker: [hang()] });
  await w.goal("hold the worker", "-d");
  await w.model.nextRequest();
  for (const priority of ["low", "5", "5", "urgent"]) await w.goal("make a file", "-d", "-p", priority, ...TOUCH);

  await w.goal("cancel", 1);
  await w.goal("wait", 2);

  const order = (await w.goal("list")).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  expect(order.map(({ id }) => id)).toEqual([1, 5, 3, 4, 2]);
});

test("submissions that race to start the daemon each run once", async () => {
  const w = await world();

  const goals = await Promise.all(Array.from({ length: 6 }, () => w.goal("make a file", ...TOUCH)));

  expect(goals.map(({ status, attempts }) => [status, attempts])).toEqual(Array(6).fill(["done", 1]));
  expect(new Set(goals.map(({ branch }) => branch)).size).toBe(6);
});

test("a goal runs with its submitter's PATH and key, not the daemon's", async () => {
  const tools = scratch({ mine: "#!/bin/sh\necho ran > a.txt\n" });
  const w = await world({ server: { key: "sk-second-0123456789" }, worker: [shell("mine")] });
  await w.goal("daemon", "start");

  const env = { PATH: `${tools}:${w.env.PATH}`, OPENAI_API_KEY: "sk-second-0123456789" };
  expectDone((await w.run(["write a file", "--until", "test -f a.txt"], { env })).json);
});

test("after kill -9, `wait` starts a daemon that goes on from the last step", async () => {
  const w = await world({ worker: [write("a.txt", "a"), hang(), write("b.txt", "b")] });
  const waiting = w.goal("write two files", "--until", "test -f a.txt -a -f b.txt");
  await w.model.nextRequest(({ turn }) => turn === 1);

  process.kill((await w.goal("daemon", "status")).pid, "SIGKILL");

  expect(await waiting).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 4 } });
  expect(w.workerRequests().map(({ turn }) => turn)).toEqual([0, 1, 1, 2]);
});

test("a state folder whose path is too long for a socket works", async () => {
  const w = await world({ env: { GOAL_HOME: join(scratch(), "long-".repeat(30)) } });
  await w.goal("trust");

  expectDone(await w.goal("make a file", ...TOUCH));
});
