import { Halt } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import type { RetryState } from "./progress.ts";

/** What can be changed when feedback alone does not help, the cheapest first. */
export type Escalation = "team" | "model" | "plan";

/** Whether these failed in the same way twice can be told exactly. */
const JUDGED_BY_FINDINGS = ["checks", "change", "setup"];

/**
 * A validator that judges in words, as the reviewer does, rarely words an objection the same way twice. Its second
 * rejection calls for the stronger model. It is no reason to stop, because each objection may be a new one.
 */
function isRejectedAgain({ rejected }: RetryState): boolean {
  const last = rejected.at(-1);
  if (!last || JUDGED_BY_FINDINGS.includes(last.by)) return false;
  return rejected.filter(({ by }) => by === last.by).length > 1;
}

/** After two attempts in a row that failed the same way, takes the next step up. With none left, asks the user. */
export function escalate({ goal, task, part }: GoalRun, progress: RetryState): RetryState {
  const { request, strongerModel, model } = goal.spec;
  if (strongerModel && !progress.escalations.includes("model") && isRejectedAgain(progress))
    return { ...progress, isStuck: false, escalations: [...progress.escalations, "model"] };
  if (!progress.isStuck) return progress;

  const available: Record<Escalation, boolean> = {
    team: task.teams.length > 1,
    model: strongerModel !== null,
    // Plans nest two deep at most.
    plan: model !== null && request.plan !== "never" && task.depth < 2 && !task.teams[0]?.readOnly,
  };
  const step = (["team", "model", "plan"] as const).find(
    (each) => available[each] && !progress.escalations.includes(each),
  );
  if (step)
    return {
      ...progress,
      isStuck: false,
      escalations: [...progress.escalations, step],
      planAt: step === "plan" ? progress.next : progress.planAt,
    };

  const what = part ? `"${part.title}"` : "It";
  const message = `${what} keeps failing in the same way, and there is nothing else to try: ${progress.rejected.at(-1)?.why}\nTell it what to do with: goal answer ${goal.id} "<a hint>"`;
  throw new Halt({ status: "blocked", reason: "no_progress", message });
}
