import { expect, test } from "vitest";
import { MAX_EXPIRED_LEASES } from "../src/queue/lease.ts";
import { editStore, making } from "./support/daemon.ts";
import { startDashboard } from "./support/dashboard.ts";
import { everyTime, write } from "./support/projects.ts";
import { call, expectDone, say, world } from "./support/world.ts";

const WRITES = everyTime(write("note.txt", "hi\n"));
const NO_MODEL = { GOAL_MODEL: "", OPENAI_BASE_URL: "", OPENAI_API_KEY: "" };
const otherModel = (w) => ({
  GOAL_MODEL: "openai-chat/other",
  OPENAI_BASE_URL: `${w.model.url}/other`,
  OPENAI_API_KEY: "sk-other",
});
const modelsAsked = (w) => [...new Set(w.model.requests.map(({ body }) => body.model))];

test.for([
  ["no model", () => NO_MODEL],
  ["another model", otherModel],
])("a dashboard with %s leaves schedules and goals their own model and keys", async ([, envOf]) => {
  const w = await world({ worker: WRITES });
  const env = envOf(w);
  // The daemon has no key of its own to fall back on.
  await w.run(["daemon", "start"], { env: NO_MODEL });
  await w.goal("cron", "add", "0 3 1 1 *", "write a note", "--plan", "never", "--no-cache");
  const { api } = await startDashboard(w, ["--no-open"], { env });
  const wait = async ({ id }) => (await w.run(["wait", id], { env: NO_MODEL })).json;

  await api("schedules/1/pause", {});
  await api("schedules/1/resume", {});
  expectDone(await wait(await api("schedules/1/run", {})));

  await w.run(["cron", "resume", 1], { env: NO_MODEL });
  w.scripts.worker = () => say("CANNOT: not today");
  const failed = await wait((await w.run(["cron", "run", 1], { env })).json);
  w.scripts.worker = [write("note.txt", "hi\n"), say("Done.")];
  expectDone(await wait(await api(`goals/${failed.id}/retry`, {})));

  w.scripts.worker = [call("ask_user", { question: "Which?" }), write("other.txt", "hi\n"), say("Done.")];
  const asked = await w.goal("write another", "--plan", "never");
  expectDone(await wait(await api(`goals/${asked.id}/answer`, { text: "Any" })));
  expect(modelsAsked(w)).toEqual(["scripted"]);
});

test("a goal whose lease keeps expiring is blocked, and can be retried", async () => {
  const w = await world();
  await w.goal("daemon", "start");
  // The worker records checkpoints but cannot record the end, so its lease runs out. All but one loss is already counted.
  editStore(
    w,
    `CREATE TRIGGER lost_before AFTER INSERT ON goals BEGIN UPDATE goals SET expired_leases = ${MAX_EXPIRED_LEASES - 1}; END`,
    "CREATE TRIGGER refuse BEFORE UPDATE OF status ON goals WHEN new.status = 'done' BEGIN SELECT raise(ABORT, 'refused'); END",
  );

  const goal = await w.goal("write a note", ...making("note.txt"));
  expect(goal).toMatchObject({
    status: "blocked",
    reason: "crash_loop",
    message: expect.stringContaining("was lost 5"),
  });

  editStore(w, "DROP TRIGGER refuse");
  await w.goal("retry", goal.id);
  expectDone(await w.goal("wait", goal.id));
});
