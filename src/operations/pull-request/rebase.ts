import { takeBaseline } from "../../coordinator/baseline.ts";
import { commitMessage } from "../../coordinator/commit-message.ts";
import type { Grounds } from "../../coordinator/grounds.ts";
import { evidenceOf, writeReceipt } from "../../coordinator/receipt.ts";
import { Halt } from "../../queue/ending.ts";
import type { Goal } from "../../queue/goal.ts";
import { notesOf } from "../../queue/read.ts";
import type { Receipt } from "../../queue/result.ts";
import { aimed } from "../../validators/aimed.ts";
import { regressions } from "../../validators/regressions.ts";
import { addSupport, type Candidate } from "../../validators/validator.ts";
import { mergeOnto } from "../../workspace/merge.ts";
import { gitPreferences } from "../../workspace/project.ts";
import type { Caller } from "../caller.ts";
import { finishedChange, withGrounds } from "../grounds.ts";
import { repositoryOf } from "../read.ts";

/** One commit, and the evidence for its tree. */
export interface Verified {
  commit: string;
  receipt: Receipt;
}

type Problem = { problem: string };

/** Carries a goal's own change over to another commit, and runs the checks on a tree that they have not seen. */
export async function rebase(caller: Caller, goal: Goal, own: Verified, onto: string): Promise<Verified | Problem> {
  const { text, spec } = goal;
  const from = spec.snapshot.commit;
  if (onto === from) return own;

  const repository = repositoryOf(caller, goal);
  const merge = await mergeOnto(repository, { from, to: own.commit }, onto);
  if ("conflicts" in merge) return { problem: `it conflicts in ${merge.conflicts.slice(0, 10).join(", ")}` };

  // Merging has nothing against moving a file that is not there, and would publish it under its new name.
  const present = new Set((await repository.entries(onto)).map(({ path }) => path));
  const absent = (await repository.changes(from, own.commit)).find(({ path, before }) => before && !present.has(path));
  if (absent) return { problem: `it moves or deletes ${absent.path}, which is not there` };

  const snapshot = { ...spec.snapshot, commit: onto, head: onto, hasUncommitted: false, isClean: true };
  const receipt =
    merge.tree === own.receipt.tree
      ? own.receipt
      : await withGrounds(caller, { ...spec, snapshot, text }, (grounds) =>
          verify(
            grounds,
            merge.tree,
            { text, request: spec.request, notes: notesOf(caller.store, goal.id) },
            own.receipt,
          ),
        ).catch((error: unknown) => (error instanceof Halt ? { problem: error.message } : Promise.reject(error)));
  if ("problem" in receipt) return receipt;

  const { author } = await gitPreferences(spec.project, caller.env);
  const message = commitMessage(goal, receipt, evidenceOf(receipt));
  return { commit: await repository.commit(merge.tree, onto, message, author), receipt };
}

async function verify(
  grounds: Grounds,
  tree: string,
  goal: Pick<Candidate["spec"], "text" | "request" | "notes">,
  earlier: Receipt,
): Promise<Receipt | Problem> {
  await takeBaseline(grounds, { stopIfMet: false });
  const { problem } = await grounds.ports.install(tree);
  if (problem) return { problem };

  const candidate = await finishedChange(grounds, tree, goal);
  for (const { judge } of [aimed, regressions]) {
    const { rejected, ...support } = await judge(candidate, grounds.ports);
    if (rejected) return { problem: rejected.why };
    addSupport(candidate.found, support);
  }

  // The rest of the earlier receipt may quote the work that is left out.
  const notes = ["The change was rebased for this pull request, and the checks ran again on the result."];
  addSupport(candidate.found, { concerns: earlier.concerns, notes });
  return writeReceipt(grounds, tree, candidate.found);
}
