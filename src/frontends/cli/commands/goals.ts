import { followGoal } from "../../../operations/goals/follow.ts";
import { requireGoal } from "../../../operations/goals/lookup.ts";
import { awaitsInstallConsent, confirmInstall } from "../../../operations/project/install-consent.ts";
import { explainNoChange } from "../../../operations/results/change.ts";
import { readAttempts } from "../../../operations/views/attempts.ts";
import { findPendingApproval, toGoalView } from "../../../operations/views/goal-view.ts";
import { type GoalListFilter, listGoalViews, readGoalDiff } from "../../../operations/views/goals.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import type { LoggedEvent } from "../../../state/trace/event.ts";
import type { CommandContext } from "../context.ts";
import { renderGoal, renderList, renderPatch } from "../render/goal.ts";
import { Progress } from "../render/progress.ts";
import { sanitise } from "../terminal.ts";

const EXIT_CODES = { done: 0, queued: 0, running: 0, failed: 1, blocked: 3, cancelled: 4 };
const EXIT_INTERRUPTED = 130;

export function printGoal({ app, caller, colours, print }: CommandContext, goal: Goal): Promise<void> {
  const view = toGoalView(app.store, goal);
  // The receipt is worth showing even when the project, and with it the diff, is gone.
  const stat = () => readGoalDiff(app.paths, caller, goal, "stat").catch(() => "");
  return print(view, async () => renderGoal(view, colours, String(await stat()), readAttempts(app.store, goal.id)));
}

export const show = (context: CommandContext, id: string) => printGoal(context, requireGoal(context.app.store, id));

export async function wait(context: CommandContext, id: string | number): Promise<void> {
  const { app } = context;
  const progress = new Progress();
  process.once("SIGINT", () => {
    progress.stop();
    const goal = requireGoal(app.store, id);
    console.error(
      `\nGoal ${goal.id} goes on. Follow it with \`goal wait ${goal.id}\`, or stop it with \`goal cancel ${goal.id}\`.`,
    );
    context.print(toGoalView(app.store, goal), () => "").then(() => process.exit(EXIT_INTERRUPTED));
  });
  await followToEnd(context, id, progress);
}

/** Shows a goal's progress and then the goal, and sets the exit code. */
export async function followToEnd(
  context: CommandContext,
  id: string | number,
  progress: Pick<Progress, "show" | "stop">,
): Promise<void> {
  const { app, caller } = context;
  let seen = 0;
  const show = (event: LoggedEvent) => {
    if (event.seq > seen) progress.show(event);
    seen = Math.max(seen, event.seq);
  };
  let goal: Goal;
  do goal = await followGoal(app, caller, id, show).finally(() => progress.stop());
  while ((await offerApprovalPrompt(context, goal)) || (await offerInstall(context, goal)));

  if (!context.isJson) console.error();
  await printGoal(context, goal);
  const { pullRequest } = toGoalView(app.store, goal);
  process.exitCode = EXIT_CODES[pullRequest?.error && !pullRequest.branch ? "failed" : goal.status];
}

/** Returns true if the goal was waiting for an approval and has now had its answer. */
async function offerApprovalPrompt(context: CommandContext, goal: Goal): Promise<boolean> {
  const approval = findPendingApproval(context.app.store, goal);
  if (!approval || !context.caller.confirm) return false;

  const { promptForApproval } = await import("./approvals.ts");
  return promptForApproval(context, approval);
}

/** Returns true if the goal lacked its dependencies, and has been queued again with consent to install them. */
async function offerInstall({ app, caller }: CommandContext, goal: Goal): Promise<boolean> {
  if (!awaitsInstallConsent(goal) || !(await confirmInstall(app.paths, caller, goal.project, sanitise(goal.message))))
    return false;

  const { retryGoal } = await import("../../../operations/goals/steer.ts");
  await retryGoal(app, caller, String(goal.id), undefined, {});
  return true;
}

export async function list({ app, caller, colours, print }: CommandContext, filter: GoalListFilter): Promise<void> {
  const goals = await listGoalViews(app.store, caller, filter);
  await print(goals, () => renderList(goals, colours));
}

export async function diff(
  { app, caller, colours, print }: CommandContext,
  id: string,
  { stat }: { stat?: boolean },
): Promise<void> {
  const goal = requireGoal(app.store, id);
  const patch = await readGoalDiff(app.paths, caller, goal, stat ? "stat" : "patch");
  if (!patch.length) caller.warn(explainNoChange(goal));

  // When the output is piped, the patch's bytes are written unchanged, so that `git apply` accepts it.
  await print({ id: goal.id, patch: String(patch) }, () =>
    process.stdout.isTTY ? renderPatch(String(patch), colours) : patch,
  );
}
