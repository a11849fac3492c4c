import { aimedChecksValidator } from "../../../attempt/validators/aimed-checks.ts";
import { regressionsValidator } from "../../../attempt/validators/regressions.ts";
import { addSupport, type Candidate } from "../../../attempt/validators/validator.ts";
import type { NextStep } from "../../../base/next-step.ts";
import { formatCommitMessage } from "../../../coordinator/commit-message.ts";
import { buildReceipt } from "../../../coordinator/receipt.ts";
import { takeBaseline } from "../../../coordinator/setup/baseline.ts";
import type { CheckContext } from "../../../coordinator/setup/check-context.ts";
import { Halt } from "../../../state/queue/ending.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import { listGoalNotes } from "../../../state/queue/read.ts";
import { gradeEvidence } from "../../../state/queue/receipt.ts";
import type { Receipt } from "../../../state/queue/result.ts";
import { mergeOnto } from "../../../workspace/git/merge.ts";
import { readGitPreferences } from "../../../workspace/git/project.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { createCandidateFromTree, withCheckContext } from "../../project/local-checks.ts";
import { openGoalRepository } from "../change.ts";

/** One commit, and the evidence for its tree. */
export interface VerifiedCommit {
  commit: string;
  receipt: Receipt;
}

export type RebaseFailure = { problem: string; nextSteps?: NextStep[] };

/** Moves a goal's own change onto another commit. If that gives a new tree, the checks run again on it. */
export async function rebaseResult(
  app: App,
  caller: Caller,
  goal: Goal,
  original: VerifiedCommit,
  onto: string,
): Promise<VerifiedCommit | RebaseFailure> {
  const { text, spec } = goal;
  const from = spec.snapshot.commit;
  if (onto === from) return original;

  const repository = openGoalRepository(app.paths, caller, goal);
  const merge = await mergeOnto(repository, { from, to: original.commit }, onto);
  if ("conflicts" in merge) return { problem: `it conflicts in ${merge.conflicts.slice(0, 10).join(", ")}` };

  // Git can merge the rename of a file that `onto` lacks. That would publish the user's unpushed file under its new
  // name.
  const present = new Set((await repository.entries(onto)).map(({ path }) => path));
  const absent = (await repository.changes(from, original.commit)).find(
    ({ path, before }) => before && !present.has(path),
  );
  if (absent) return { problem: `it moves or deletes ${absent.path}, which is not there` };

  const snapshot = { ...spec.snapshot, commit: onto, head: onto, hasUncommitted: false, isClean: true };
  const receipt =
    merge.tree === original.receipt.tree
      ? original.receipt
      : await withCheckContext(app, caller, { ...spec, snapshot, text, goalId: goal.id }, (checkContext) =>
          verifyRebasedTree(
            checkContext,
            merge.tree,
            { text, request: spec.request, notes: listGoalNotes(app.store, goal.id) },
            original.receipt,
          ),
        ).catch((error: unknown) =>
          error instanceof Halt ? { problem: error.message, nextSteps: error.nextSteps } : Promise.reject(error),
        );
  if ("problem" in receipt) return receipt;

  const { author } = await readGitPreferences(spec.project, caller.env);
  const message = formatCommitMessage(goal, receipt, gradeEvidence(receipt));
  return { commit: await repository.commit(merge.tree, onto, message, author), receipt };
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
  addSupport(candidate.found, { concerns: earlier.concerns, notes });
  return buildReceipt(checkContext, tree, candidate.found);
}
