// Made-up goals that have ended, each queued, claimed and ended through the queue under a faked clock.
import { recordCall } from "../../../src/state/budgets/spending.ts";
import { claimGoal } from "../../../src/state/queue/claim.ts";
import { enqueueGoal } from "../../../src/state/queue/enqueue.ts";
import { saveResult } from "../../../src/state/queue/lease.ts";
import { EMPTY_RESULT } from "../../../src/state/queue/result.ts";
import { recordReview } from "../../../src/state/queue/review.ts";
import { setStatus } from "../../../src/state/queue/status.ts";

export const MINUTE = 60_000;
export const DAY = 1440 * MINUTE;

const CHORES = ["Fix type errors in", "Add tests for", "Remove dead code from", "Handle timeouts in", "Document"];
const PARTS = ["the cart", "invoices", "the search index", "webhooks", "the sign-in flow", "CSV export", "refunds"];
const FAILED = { status: "failed", reason: "attempts", message: "After 3 attempts, `npm test` still fails." };

let seed = 7;
export function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}
const oneOf = (items) => items[Math.floor(random() * items.length)];

const realNow = Date.now;

/** Does some work as if it were that long ago. */
export function ago(milliseconds, work) {
  const time = Math.floor(realNow() - milliseconds);
  Date.now = () => time;
  try {
    return work();
  } finally {
    Date.now = realNow;
  }
}

export function spend(store, id, role, costUsd) {
  const usage = { inputTokens: Math.round(costUsd * 300_000), outputTokens: 420, cacheReadTokens: 0, estimated: false };
  recordCall(store, id, role, "custom/sample", { ...usage, costUsd });
}

export const setElapsed = (store, id, milliseconds) =>
  store.sql("UPDATE goals SET elapsed_ms = ? WHERE id = ?").run(Math.round(milliseconds), id);

/** `progress` runs from 0 to 1 over the history. */
function endGoal(store, spec, progress, isReviewed) {
  enqueueGoal(store, { text: `${oneOf(CHORES)} ${oneOf(PARTS)}`, priority: 0, spec });
  const { id } = claimGoal(store);
  const memory = random() < 0.15 ? "control" : "on";
  const isDone = random() < (memory === "on" ? 0.74 + 0.18 * progress : 0.72);
  const rejections = random() < (memory === "on" ? 0.76 : 0.55) ? 0 : 1;
  const hit = (chance) => Number(random() < chance * (0.2 + progress));

  spend(store, id, "worker", (0.1 + random() * 0.3) * (1.4 - progress * 0.7));
  setElapsed(store, id, (1 + random() * 4) * MINUTE);
  saveResult(store, id, {
    ...EMPTY_RESULT,
    ...{ attempts: rejections + 1, rejections, team: "coder", memory },
    ...(isDone && { evidence: oneOf(["proven", "proven", "checked"]), commit: spec.snapshot.commit }),
    cache: { exact: hit(0.4), pattern: hit(0.2), learned: hit(0.15) },
  });
  setStatus(store, id, isDone ? { status: "done", reason: null, message: "" } : FAILED);
  if (isReviewed) recordReview(store, id, { action: isDone && random() < 0.95 ? "merged" : "discarded" });
}

export function addHistory(store, specs, { goals, days, isReviewed = true }) {
  for (let batch = 0; batch < goals; batch += 1000) {
    store.write(() => {
      for (let index = batch; index < Math.min(goals, batch + 1000); index++) {
        const progress = index / goals;
        ago((1 - progress) * days * DAY + DAY / 2, () => endGoal(store, oneOf(specs), progress, isReviewed));
      }
    });
  }
}
