import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MAX_EXPIRED_LEASES } from "../../src/state/queue/lease.ts";
import { createsFile, runSql } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { call, createDaemonWorld, expectDone, say } from "../support/world.ts";

const WRITES = inEveryConversation(write("note.txt", "hi\n"));
const NO_MODEL = { GOAL_MODEL: "", OPENAI_BASE_URL: "", OPENAI_API_KEY: "" };
const otherModel = (world) => ({
  GOAL_MODEL: "openai-chat/other",
  OPENAI_BASE_URL: `${world.model.url}/other`,
  OPENAI_API_KEY: "sk-other",
});
const modelsAsked = (world) => [...new Set(world.model.requests.map(({ body }) => body.model))];

test.for([
  ["no model", () => NO_MODEL],
  ["another model", otherModel],
])("a dashboard with %s leaves schedules and goals their own model and keys", { tags: "slow" }, async ([, envOf]) => {
  const world = await createDaemonWorld({ worker: WRITES });
  const env = envOf(world);
  // The daemon has no key of its own to fall back on.
  await world.run(["daemon", "start"], { env: NO_MODEL });
  await world.goal("cron", "add", "0 3 1 1 *", "write a note", "--plan", "never", "--no-cache");
  const { api } = await startDashboard(world, ["--no-open"], { env });
  const wait = async ({ id }) => (await world.run(["wait", id], { env: NO_MODEL })).json;

  await api("schedules/1/pause", {});
  await api("schedules/1/resume", {});
  expectDone(await wait(await api("schedules/1/run", {})));

  await world.run(["cron", "resume", 1], { env: NO_MODEL });
  world.scripts.worker = () => say("CANNOT: not today");
  const failed = await wait((await world.run(["cron", "run", 1], { env })).json);
  world.scripts.worker = [write("note.txt", "hi\n"), say("Done.")];
  expectDone(await wait(await api(`goals/${failed.id}/retry`, {})));

  world.scripts.worker = [call("ask_user", { question: "Which?" }), write("other.txt", "hi\n"), say("Done.")];
  const asked = await world.goal("write another", "--plan", "never");
  expectDone(await wait(await api(`goals/${asked.id}/answer`, { text: "Any" })));
  expect(modelsAsked(world)).toEqual(["scripted"]);
});

test("a goal whose lease keeps expiring is blocked, and can be retried", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  await world.goal("daemon", "start");
  // The worker records checkpoints but cannot record the end, so its lease runs out. All but one loss is already counted.
  runSql(
    world,
    `CREATE TRIGGER lost_before AFTER INSERT ON goals BEGIN UPDATE goals SET expired_leases = ${MAX_EXPIRED_LEASES - 1}; END`,
    "CREATE TRIGGER refuse BEFORE UPDATE OF status ON goals WHEN new.status = 'done' BEGIN SELECT raise(ABORT, 'refused'); END",
  );

  const goal = await world.goal("write a note", ...createsFile("note.txt"));
  expect(goal).toMatchObject({
    status: "blocked",
    reason: "crash_loop",
    message: expect.stringContaining("stopped responding 5"),
  });

  runSql(world, "DROP TRIGGER refuse");
  await world.goal("retry", goal.id);
  expectDone(await world.goal("wait", goal.id));
});

test("a schedule does not send its old key to a new address in the env file", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({ worker: WRITES, env: NO_MODEL });
  const saveEnvFile = (url, key) => {
    const lines = ["GOAL_MODEL=openai-chat/scripted", `OPENAI_BASE_URL=${url}/v1`, `OPENAI_API_KEY=${key}`];
    writeFileSync(join(world.state, "env"), lines.join("\n"), { mode: 0o600 });
  };
  saveEnvFile(`${world.model.url}/old`, "sk-for-the-old-address");
  await world.goal("cron", "add", "0 3 1 1 *", "write a note", "--plan", "never");
  saveEnvFile(world.model.url, "sk-for-the-new-address");

  const { api } = await startDashboard(world, ["--no-open"]);
  await api("schedules/1/run", {});

  expect((await world.model.nextRequest()).key).toBe("sk-for-the-new-address");
});
