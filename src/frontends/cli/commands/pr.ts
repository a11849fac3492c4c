import { handOverLogin } from "../../../operations/daemon-client/handover.ts";
import { parseGoalOptions } from "../../../operations/goals/options.ts";
import { chooseRounds } from "../../../operations/goals/request.ts";
import {
  type OpenedPullRequest,
  openPullRequest,
  type PullRequestOptions,
} from "../../../operations/results/pull-request/open.ts";
import { type GoalView, toGoalView } from "../../../operations/views/goal-view.ts";
import type { CommandContext } from "../context.ts";
import { withProgress } from "../interruptible.ts";
import { describeFollowing } from "../render/goal.ts";
import { sanitise } from "../terminal.ts";

type Flags = Omit<PullRequestOptions, "rounds"> & { untilMerged?: boolean; rounds?: string };

const INTERRUPTED = "Interrupted. Run it again to finish; that makes no second pull request.";

export async function pr(
  { app, caller, print }: CommandContext,
  id: string,
  { untilMerged, rounds, ...flags }: Flags,
): Promise<void> {
  const options = { ...flags, rounds: chooseRounds(parseGoalOptions({ untilMerged, rounds })) };
  const opened = await withProgress(caller, (watched) => openPullRequest(app, watched, id, options), INTERRUPTED);
  const { goal, created, updated, leftOut } = opened;
  const view = toGoalView(app.store, goal);

  // Only a pull request that is to be revised is worth starting a daemon for.
  await handOverLogin(app.paths, caller, goal.spec, { startsDaemon: Boolean(view.pullRequest?.untilMerged) });
  await print({ ...view, created, updated, leftOut }, () =>
    sanitise(describe(view, opened).filter(Boolean).join("\n")),
  );
}

function describe({ id, pullRequest }: GoalView, { created, updated, leftOut, whyNotOpened }: OpenedPullRequest) {
  if (!pullRequest) return [];
  const { url, branch, base, status } = pullRequest;
  const remarks = [leftOut.length > 0 && `Left out: ${leftOut.join("; ")}.`, describeFollowing(pullRequest)];

  if (status === "pushed")
    return [
      `Pushed goal ${id} to the branch ${branch}.`,
      whyNotOpened,
      `Unless you have done so, open a pull request from that branch into ${base}${url ? `: ${url}` : "."}`,
      ...remarks,
    ];
  if (updated) return [`Added goal ${id} to ${url}`, ...remarks];
  if (!created) return [`This change has a pull request already, which is ${status}: ${url}`, ...remarks];
  return [`Opened ${url}`, `It asks to merge the change of goal ${id} from ${branch} into ${base}.`, ...remarks];
}
