// `readStats` over 100,000 goals, each queued, claimed and ended through the queue, over a year of a faked clock.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createApp } from "../src/operations/app.ts";
import { readStats } from "../src/operations/views/stats.ts";
import { recordCall } from "../src/state/budgets/spending.ts";
import { claimGoal } from "../src/state/queue/claim.ts";
import { enqueueGoal } from "../src/state/queue/enqueue.ts";
import { saveResult } from "../src/state/queue/lease.ts";
import { EMPTY_RESULT } from "../src/state/queue/result.ts";
import { setStatus } from "../src/state/queue/status.ts";
import { report, underMs } from "./support/report.ts";

const GOALS = 100_000;
const YEAR_MS = 365 * 86_400_000;
const RUNS = 30;
const FAILED = { status: "failed", reason: "attempts" };

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const oneOf = (count) => Math.floor(random() * count);

function runGoal(store, folder) {
  const model = `custom/model-${oneOf(3)}`;
  const project = oneOf(10);
  const spec = {
    project: { root: project ? `/code/project-${project}` : folder },
    model: { spec: model },
    request: { tags: Array.from({ length: oneOf(3) }, () => `tag-${oneOf(8)}`) },
    env: { PATH: "/usr/local/bin:".repeat(100) },
  };
  enqueueGoal(store, { text: "fix type errors", priority: 0, spec });
  const { id } = claimGoal(store);

  const rejections = random() < 0.7 ? 0 : 1 + oneOf(2);
  const usage = { inputTokens: 9000, outputTokens: 400, cacheReadTokens: 0, costUsd: random() / 10, estimated: false };
  recordCall(store, id, "worker", model, usage);
  saveResult(store, id, {
    ...EMPTY_RESULT,
    attempts: rejections + 1,
    rejections,
    team: `team-${oneOf(5)}`,
    memory: random() < 0.1 ? "control" : "on",
    cache: { exact: oneOf(3), pattern: oneOf(2), learned: oneOf(2) },
  });
  setStatus(store, id, { ...(random() < 0.8 ? { status: "done", reason: null } : FAILED), message: "" });
}

function fill(store, folder) {
  const { now } = Date;
  const start = now() - YEAR_MS;
  for (let batch = 0; batch < GOALS; batch += 1000) {
    store.write(() => {
      for (let index = batch; index < batch + 1000; index++) {
        Date.now = () => Math.floor(start + (index * YEAR_MS) / GOALS);
        runGoal(store, folder);
      }
    });
  }
  Date.now = now;
}

async function measure(store, caller, options) {
  const times = [];
  let goals = 0;
  while (times.length < RUNS) {
    const start = performance.now();
    const stats = await readStats(store, caller, options);
    JSON.stringify(stats);
    times.push(performance.now() - start);
    goals = stats.goals;
  }
  times.sort((a, b) => a - b);
  return { goals, medianMs: Number(times[RUNS / 2].toFixed(1)), worstMs: Number(times.at(-1).toFixed(1)) };
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "goal-bench-")));
try {
  const env = { PATH: process.env.PATH, HOME: scratch, GOAL_HOME: join(scratch, "state") };
  const app = createApp(env);
  const caller = { folder: scratch, env, signal: new AbortController().signal, warn: console.error };
  fill(app.store, scratch);

  const groupings = ["project", "team", "tag", "model"].map((by) => ({ by }));
  for (const options of [{}, { since: "30d" }, { period: "day" }, { here: true }, ...groupings]) {
    const { medianMs, ...detail } = await measure(app.store, caller, options);
    report({ name: Object.entries(options).flat().join(" ") || "all", ours: medianMs, ...underMs(100), detail });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
