import type { Escalation, RetryState } from "../../attempt/checkpoint-table.ts";
import { nextStep } from "../../base/next-step.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Cheapest first. */
const ESCALATIONS: Escalation[] = ["team", "model", "plan"];
const MAX_PLAN_DEPTH = 2;
/** A second rejection by one of these is normal while work goes on, so only an identical one escalates. */
const ESCALATED_ONLY_WHEN_STUCK = ["checks", "change", "setup"];

/** If the work is stuck, applies the next escalation that is available. With none left, blocks the goal for a hint. */
export function escalate({ goal, scope }: Pick<GoalRun, "goal" | "scope">, state: RetryState): RetryState {
  const { request, strongerModel, model } = goal.spec;
  if (strongerModel && !state.escalations.includes("model") && isRejectedAgain(state))
    return applyEscalation(state, "model");
  if (!state.isStuck) return state;

  const isAvailable: Record<Escalation, boolean> = {
    team: scope.teams.length > 1,
    model: strongerModel !== null,
    plan: model !== null && request.plan !== "never" && scope.depth < MAX_PLAN_DEPTH && !scope.teams[0]?.readOnly,
  };
  const escalation = ESCALATIONS.find((each) => isAvailable[each] && !state.escalations.includes(each));
  if (escalation) return applyEscalation(state, escalation);

  const subject = scope.subtask ? `"${scope.subtask.title}"` : "It";
  throw new Halt({
    status: "blocked",
    reason: "no_progress",
    message: `${subject} keeps failing in the same way, and there is nothing else to try: ${state.rejected.at(-1)?.why}`,
    nextSteps: [nextStep("Tell it what to do with", "answer", goal.id)],
  });
}

const applyEscalation = (state: RetryState, escalation: Escalation): RetryState => ({
  ...state,
  isStuck: false,
  escalations: [...state.escalations, escalation],
  planAt: escalation === "plan" ? state.next : state.planAt,
});

/**
 * A validator that objects in prose, such as the reviewer, rarely uses the same words twice. Its second rejection
 * therefore calls for the stronger model. Differently worded objections never block the goal, because each may be a
 * new one.
 */
function isRejectedAgain({ rejected }: RetryState): boolean {
  const last = rejected.at(-1);
  if (!last || ESCALATED_ONLY_WHEN_STUCK.includes(last.by)) return false;
  return rejected.filter(({ by }) => by === last.by).length > 1;
}
