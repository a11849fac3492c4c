import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { createsFile, eventually, FAILING, runSql } from "../support/daemon.ts";
import { createGitHubWorld } from "../support/github.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { createDaemonWorld, KEY } from "../support/world.ts";

const STOPPED = { running: false, pid: null };

test("--no-daemon runs its own goal and no other, with its notice and pull request, and leaves nothing", {
  tags: "tools",
}, async (context) => {
  const world = await createGitHubWorld(context, {
    worker: inEveryConversation(write("a", "a")),
    server: { key: KEY },
  });
  await world.goal("somebody else's", ...FAILING);
  await world.goal("cron", "add", "@yearly", "a schedule", ...createsFile("c"));
  await world.goal("daemon", "stop");
  runSql(
    world,
    "UPDATE goals SET status = 'queued', reason = NULL, priority = 20",
    "UPDATE schedules SET next_at = 1700000000000",
  );
  world.configure({ notify: { command: `sleep 1; echo $GOAL_NOTICE_KIND >> ${world.root}/notices` } });

  const done = await world.run(["write a file", "--until", "test -f a", "--no-daemon", "--pr"]);
  expect(done).toMatchObject({ code: 0, json: { id: 2, evidence: "proven", pullRequest: { status: "open" } } });
  expect(done.err).toContain("Attempt 1 accepted");
  expect(readFileSync(`${world.root}/notices`, "utf8")).toBe("ready\n");

  world.configure({});
  expect((await world.raw(["fail at it", "--no-daemon", ...FAILING])).code).toBe(1);
  expect((await world.raw(["come later", "--no-daemon", "--after", 1])).code).toBe(2);
  expect((await world.raw(["do both", "--no-daemon", "--detach"])).code).toBe(2);
  world.configure({ models: { "openai-chat/scripted": { price: { input: 1, output: 1 } } } });
  runSql(world, "UPDATE model_calls SET cost_usd = 25");
  expect((await world.raw(["spend too much", "--no-daemon"])).code).toBe(4);

  expect(await world.goal("daemon", "status")).toEqual(STOPPED);
  expect((await world.goal("list")).map(({ status }) => status)).toEqual(["cancelled", "failed", "done", "queued"]);
});

test("a signal or `daemon stop` cancels it and ends its processes, and a second run takes its turn", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  const nap = `sleep 600.${process.pid}`;
  const isNapping = () => spawnSync("pgrep", ["-xf", nap]).status === 0;
  const first = world.start(["take long", "--no-daemon", "--json", "--run", nap]);
  const [out, closed] = [text(first.stdout), once(first, "close")];
  await eventually(isNapping).toBe(true);

  const second = world.run(["add a file", "--no-daemon", ...createsFile("a")]);
  await eventually(() => world.goal("show", 2)).toMatchObject({ status: "queued" });
  expect((await world.goal("daemon", "start")).error).toContain("--no-daemon");

  first.kill("SIGTERM");
  expect(await closed).toEqual([4, null]);
  expect(JSON.parse(await out).status).toBe("cancelled");
  expect(isNapping()).toBe(false);
  expect(await second).toMatchObject({ code: 0, json: { status: "done" } });
  expect(await world.goal("daemon", "status")).toEqual(STOPPED);
  expect(readdirSync(join(world.state, "work"))).toEqual([]);

  for (const interrupt of [(child) => child.kill("SIGINT"), () => world.goal("daemon", "stop")]) {
    const child = world.start(["take long", "--no-daemon", "--run", nap]);
    const exited = once(child, "exit");
    await eventually(isNapping).toBe(true);
    await interrupt(child);
    expect([await exited, isNapping()]).toEqual([[4, null], false]);
  }

  const running = await world.goal("daemon", "start");
  const beside = await world.run(["add another", "--no-daemon", ...createsFile("b")]);
  expect(beside).toMatchObject({ code: 0, err: expect.stringContaining("running already") });
  expect(await world.goal("daemon", "status")).toEqual(running);
});
