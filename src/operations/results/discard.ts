import { existsSync } from "node:fs";
import { WrongStateError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import { evictGoalEntries } from "../../state/cache/maintenance.ts";
import { queueReflection } from "../../state/memory/feedback.ts";
import { retractLearnings } from "../../state/memory/forget.ts";
import { type Goal, isActive } from "../../state/queue/goal.ts";
import { dropPullRequest, findPushedVersion, saveFollowing } from "../../state/queue/pull-requests.ts";
import { recordReview, reopenReview } from "../../state/queue/review.ts";
import { findLatestRevision, listVersions } from "../../state/queue/revisions.ts";
import { markCancelled } from "../../state/queue/user-actions.ts";
import { isDiskFullError } from "../../state/store/faults.ts";
import type { Store } from "../../state/store/store.ts";
import { deleteBranch } from "../../workspace/git/branch.ts";
import { formatPaths } from "../../workspace/git/file-names.ts";
import { GitError } from "../../workspace/git/git.ts";
import { copyBorrowedObjects } from "../../workspace/git/objects.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { queueWithKeys } from "../daemon-client/handover.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";
import { requireGoal } from "../goals/lookup.ts";
import { maskKeys, parseMessage } from "../goals/text.ts";
import { openGoalRepository } from "./change.ts";
import { findGoalLastCopies } from "./recover.ts";

export const canLearnFromDiscard = ({ spec: { request } }: Goal) => request.memory && !request.run;

/**
 * Rejects a result and deletes its branch. The change, and the uncommitted work that it started from, stay readable.
 */
export async function discardGoal(app: App, caller: Caller, id: string, given: string | undefined): Promise<Goal> {
  const { paths, store } = app;
  const goal = requireGoal(store, id);
  if (isActive(goal))
    throw new WrongStateError(`Goal ${goal.id} is still ${goal.status}.`, [
      nextStep("To stop it first", "cancel", goal.id),
    ]);
  const why = given?.trim() ? maskKeys(paths, caller, goal.spec, parseMessage(given, "reason")) : undefined;
  if (goal.applied)
    caller.warn(`The change of goal ${goal.id} stays in your files.`, [nextStep("To take it out", "undo", goal.id)]);

  const { branch, commit } = goal.result ?? {};
  const kept = branch && commit && (await removeBranch(paths, caller, goal, { name: branch, commit }));
  if (kept) caller.warn(`The branch ${branch} was kept, because ${kept}.`);

  const earlier = goal.review?.action === "discarded" ? goal.review : undefined;
  const hasNewReason = why !== undefined && why !== earlier?.why;
  store.write(() => {
    // A repeated discard must not retract what was learned from the first one's reason. A failed goal's learnings are
    // kept, because they do not depend on its result.
    if (goal.status === "done" && (!earlier || hasNewReason)) retractLearnings(store, goal.id);
    markCancelled(store, goal.id);
    stopRounds(store, goal);
    evictGoalEntries(store, goal.id);
    recordReview(store, goal.id, { action: "discarded", why: why ?? earlier?.why });
  });
  await discardOrRestoreEarlier(app, caller, goal);
  const later = findLatestRevision(store, goal);
  if (later)
    caller.warn(`Goal ${later.id} revised it, and stays.`, [nextStep("To reject that one too", "discard", later.id)]);
  // Waking the daemon lets it drop the keys that it holds for the goal or its pull request.
  await wakeDaemon(paths);

  await warnOfLastCopies(app, caller, goal);

  if (hasNewReason && canLearnFromDiscard(goal)) {
    // A model's reply can take a minute, so the daemon waits for it.
    const queue = () => store.write(() => queueReflection(store, goal.id, why));
    // A schedule's goals share its keys, which this caller must not replace.
    if (goal.spec.model) await queueWithKeys(paths, caller, goal.spec, queue, { keep: true });
    else await (await import("../learnings/learn-from-discard.ts")).learnFromDiscard(app, caller, goal, why);
  }
  return requireGoal(store, id);
}

/** Once the user rejects what is on a pull request, the daemon neither revises it nor pushes to it. */
function stopRounds(store: Store, goal: Goal): void {
  const pushed = findPushedVersion(store, goal);
  if (!pushed || pushed.goalId < goal.id) return;

  saveFollowing(store, pushed.goalId, null);
  for (const { id } of listVersions(store, goal).filter(({ spec }) => spec.revision?.capsOfGoalId)) {
    markCancelled(store, id);
    dropPullRequest(store, id);
  }
}

/**
 * The earlier goal is discarded too if this one only moved it, or has replaced it on a pull request. After any other
 * revision, the earlier result is ready for review again.
 */
async function discardOrRestoreEarlier(app: App, caller: Caller, goal: Goal): Promise<void> {
  const { store } = app;
  const earlier = goal.originalId && goal.revisesId ? requireGoal(store, goal.revisesId) : undefined;
  if (earlier?.review?.action !== "revised" || findLatestRevision(store, earlier)) return;

  const pushedId = findPushedVersion(store, goal)?.goalId ?? 0;
  if (pushedId >= goal.id || (goal.spec.revision?.kind === "refresh" && !goal.result?.attempts && !pushedId)) {
    caller.warn(`Goal ${earlier.id}, which it stands for, is discarded with it.`);
    await discardGoal(app, caller, String(earlier.id), undefined);
    return;
  }
  store.write(() => reopenReview(store, earlier.id));
  caller.warn(`Goal ${earlier.id}, which it revised, is ready for review again.`, [
    nextStep("To reject that one too", "discard", earlier.id),
  ]);
}

/** Returns why the branch was kept, if it was. */
async function removeBranch(paths: Paths, caller: Caller, goal: Goal, branch: { name: string; commit: string }) {
  const { project, snapshot } = goal.spec;
  if (!existsSync(project.root) || !existsSync(project.git?.folder ?? ""))
    return `the project is no longer at ${project.root}`;

  // Git will delete objects that only the branch refers to, so the private repository first copies those that it
  // borrows.
  await copyBorrowedObjects(openGoalRepository(paths, caller, goal), snapshot, branch.commit).catch(
    (error: unknown) => {
      // Objects that are gone already are no reason to keep the branch.
      if (!(error instanceof GitError) || isDiskFullError(error)) throw error;
    },
  );
  return deleteBranch(project, branch, caller.env);
}

async function warnOfLastCopies(app: App, caller: Caller, goal: Goal): Promise<void> {
  const lost = goal.pruned ? [] : ((await findGoalLastCopies(app, caller, goal)) ?? []);
  if (!lost.length) return;

  const paths = lost.map(({ saved }) => saved.path);
  caller.warn(`Goal ${goal.id} holds the last copy of your uncommitted work in ${formatPaths(paths, 5)}. It is kept.`, [
    nextStep("To get it back", "recover", goal.id),
  ]);
}
