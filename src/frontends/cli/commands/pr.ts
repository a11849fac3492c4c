import { openPullRequest, type PullRequestOptions } from "../../../operations/results/pull-request/open.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import type { CommandContext } from "../context.ts";
import { withProgress } from "../interruptible.ts";
import { sanitise } from "../terminal.ts";

const INTERRUPTED = "Interrupted. Run it again to finish; that makes no second pull request.";

export async function pr(context: CommandContext, id: string, options: PullRequestOptions): Promise<void> {
  const { goal, created, leftOut } = await withProgress(
    context.caller,
    (caller) => openPullRequest(context.app, caller, id, options),
    INTERRUPTED,
  );
  const view = toGoalView(context.app.store, goal);
  const { url, branch, base, status } = view.pullRequest ?? {};

  const lines = created
    ? [
        `Opened ${url}`,
        `It asks to merge one commit, the change of goal ${goal.id}, from ${branch} into ${base}.`,
        ...(leftOut.length ? [`Left out: ${leftOut.join("; ")}.`] : []),
      ]
    : [`This change has a pull request already, which is ${status}: ${url}`];
  await context.print({ ...view, created, leftOut }, () => sanitise(lines.join("\n")));
}
