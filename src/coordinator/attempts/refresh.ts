import { DYNAMIC_VALIDATORS, validateWork } from "../../attempt/validate.ts";
import { listProofToConfirm, reviewerValidator } from "../../attempt/validators/reviewer.ts";
import type { Validator } from "../../attempt/validators/validator.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { findGoal, listGoalNotes } from "../../state/queue/read.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { buildAttemptSpec } from "./attempt-spec.ts";
import type { AcceptedAttempt } from "./make-attempt.ts";
import { closeNotesIfRead } from "./notes.ts";
import { loadRetryState, saveRetryState } from "./retry-state.ts";

/**
 * Validates a result that was moved onto newer files without a conflict. That needs no model. If it is rejected, the first
 * attempt starts from it, and is told why.
 */
export async function verifyRefresh(run: GoalRun): Promise<AcceptedAttempt | undefined> {
  const { goal, store, ports, writer } = run;
  const { revision } = goal.spec;
  const earlier = goal.revisesId && findGoal(store, goal.revisesId);
  if (revision?.kind !== "refresh" || revision.conflicts.length || !earlier) return undefined;
  const state = loadRetryState(run);
  if (state.next > 0) return undefined;

  const spec = { ...buildAttemptSpec(run, state), isReplay: true };
  const notes = [`Moved from goal ${earlier.id} onto newer files without a conflict, and validated again.`];
  const validators = DYNAMIC_VALIDATORS.map((each) => (each === reviewerValidator ? reuseReview(earlier) : each));
  const outcome = await validateWork(
    spec,
    { tree: revision.tree, report: "", notes, ending: "finished" },
    ports,
    validators,
  );

  if ("accepted" in outcome && closeNotesIfRead(run, listGoalNotes(store, earlier.id).length)) {
    const { summary, title, metric } = earlier.result ?? {};
    writer.updateResult({ summary, title, metric: outcome.accepted.facts.metric ?? metric });
    return { ...outcome, earlier: [] };
  }
  const rejected = "rejected" in outcome ? outcome.rejected : undefined;
  if (rejected?.limit) throw new Halt(rejected.limit);

  if (rejected) ports.record({ type: "warning", message: `The change merged cleanly, but now ${rejected.why}` });
  saveRetryState(run, { ...state, next: 1, feedback: [rejected?.why, rejected?.feedback].filter(Boolean).join("\n") });
  return undefined;
}

/** Takes the place of the reviewer. What it confirmed for the earlier result holds if the same evidence is found again. */
const reuseReview = ({ result }: Goal): Validator => ({
  name: reviewerValidator.name,
  judge: async ({ found }) => ({
    proof: listProofToConfirm(found).filter((sentence) => result?.receipt?.proof.includes(sentence)),
    notChecked: result?.receipt?.notChecked.filter((text) => text.includes("--no-review")),
    notes: ["No reviewer read the change again."],
  }),
});
