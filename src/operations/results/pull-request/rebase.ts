import { aimedChecksValidator } from "../../../attempt/validators/aimed-checks.ts";
import { regressionsValidator } from "../../../attempt/validators/regressions.ts";
import { addSupport, type Candidate } from "../../../attempt/validators/validator.ts";
import type { NextStep } from "../../../base/next-step.ts";
import { buildReceipt, describeSkippedHooks } from "../../../coordinator/receipt.ts";
import { takeBaseline } from "../../../coordinator/setup/baseline.ts";
import type { CheckContext } from "../../../coordinator/setup/check-context.ts";
import { Halt } from "../../../state/queue/ending.ts";
import { getTaskText } from "../../../state/queue/goal.ts";
import { listGoalNotes } from "../../../state/queue/read.ts";
import type { Receipt } from "../../../state/queue/result.ts";
import { formatPaths } from "../../../workspace/git/file-names.ts";
import { mergeOnto, type TreePair } from "../../../workspace/git/merge.ts";
import { readGitPreferences } from "../../../workspace/git/project.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { createCandidateFromTree, withCheckContext } from "../../project/local-checks.ts";
import { openGoalRepository } from "../change.ts";
import type { PublishableGoal } from "./publishable.ts";

export type RebaseFailure = { problem: string; nextSteps?: NextStep[] };

/** Merges a change onto a commit, unless that would conflict or publish a file that the commit lacks. */
export async function mergeForPublishing(
  repository: Repository,
  change: TreePair,
  onto: string,
): Promise<{ tree: string } | RebaseFailure> {
  const merge = await mergeOnto(repository, change, onto);
  if ("conflicts" in merge) return { problem: `it conflicts in ${formatPaths(merge.conflicts)}` };

  // Git can merge the rename of a file that `onto` lacks. That would publish the user's unpushed file under its new
  // name.
  const present = new Set((await repository.entries(onto)).map(({ path }) => path));
  const absent = (await repository.changes(change.from, change.to)).find(
    ({ path, before }) => before && !present.has(path),
  );
  const isThereAlready = merge.tree === (await repository.resolveTree(onto));
  return absent && !isThereAlready ? { problem: `it moves or deletes ${absent.path}, which is not there` } : merge;
}

/** Moves a change of a goal onto another commit, and returns the receipt for that tree. A new tree is checked again. */
export async function rebaseResult(
  app: App,
  caller: Caller,
  goal: PublishableGoal,
  change: TreePair,
  onto: string,
): Promise<Receipt | RebaseFailure> {
  const { spec, result } = goal;
  const merge = await mergeForPublishing(openGoalRepository(app.paths, caller, goal), change, onto);
  if ("problem" in merge) return merge;
  if (merge.tree === result.receipt.tree) return result.receipt;

  const text = getTaskText(goal);
  const snapshot = { ...spec.snapshot, commit: onto, head: onto, hasUncommitted: false, isClean: true };
  const task = { text, request: spec.request, notes: listGoalNotes(app.store, goal.id) };
  // A pull request's branch holds a model's work, which must not fill the shared tool caches.
  const checked = { ...spec, snapshot, text, goalId: goal.id, isChained: Boolean(spec.revision) };
  return withCheckContext(app, caller, checked, (checkContext) =>
    verifyRebasedTree(checkContext, merge.tree, task, result.receipt),
  ).catch((error: unknown) =>
    error instanceof Halt ? { problem: error.message, nextSteps: error.nextSteps } : Promise.reject(error),
  );
}

async function verifyRebasedTree(
  checkContext: CheckContext,
  tree: string,
  goal: Pick<Candidate["spec"], "text" | "request" | "notes">,
  earlier: Receipt,
): Promise<Receipt | RebaseFailure> {
  await takeBaseline(checkContext, { stopIfMet: false });
  const { problem } = await checkContext.ports.install(tree);
  if (problem) return { problem };

  const candidate = await createCandidateFromTree(checkContext, tree, goal);
  for (const { judge } of [aimedChecksValidator, regressionsValidator]) {
    const { rejected, ...support } = await judge(candidate, checkContext.ports);
    if (rejected) return { problem: rejected.why };
    addSupport(candidate.found, support);
  }

  // Only the earlier receipt's concerns are kept. The rest of it may quote work that is not being pushed.
  const notes = ["The change was rebased for this pull request, and the checks ran again on the result."];
  if (earlier.proof.length && !candidate.found.proof.length)
    notes.push("It was proven before the rebase, by tests or measurements that were not repeated.");
  const { repository, env } = checkContext.workspaceConfig;
  const notChecked = describeSkippedHooks((await readGitPreferences(repository.project, env)).commitHooks);
  addSupport(candidate.found, { concerns: earlier.concerns, notes, notChecked });
  return buildReceipt(checkContext, tree, candidate.found);
}
