import { isMet } from "../checks/check.ts";
import { isProgress } from "../checks/compare.ts";
import { summariseFailure } from "../checks/explain.ts";
import { takeBaseline } from "../coordinator/baseline.ts";
import type { Grounds } from "../coordinator/grounds.ts";
import { aimedChecks } from "../executors/executor.ts";
import { Halt } from "../queue/ending.ts";
import type { Goal } from "../queue/goal.ts";
import { notesOf } from "../queue/read.ts";
import { latestApplied } from "../queue/review.ts";
import { regressions } from "../validators/regressions.ts";
import type { Snapshot } from "../workspace/snapshot.ts";
import { refusal } from "../workspace/working-tree.ts";
import type { Caller } from "./caller.ts";
import { circumstancesOf, withConsent } from "./circumstances.ts";
import { finishedChange, withGrounds } from "./grounds.ts";

/** Refuses a tree, which is the user's files with a goal's change, if the checks say that it is worse than theirs. */
export async function checkTogether(caller: Caller, goal: Goal, snapshot: Snapshot, tree: string): Promise<void> {
  const { text, project, spec } = goal;
  const circumstances = await withConsent(caller, project, await circumstancesOf(caller, project, spec.request));

  const watch = latestApplied(caller.store, project).flatMap(({ spec: { request } }) => [
    ...request.until,
    ...request.check,
  ]);

  const problem = await withGrounds(caller, { ...spec, ...circumstances, snapshot, text, watch }, (grounds) =>
    problemWith(grounds, tree, goal, notesOf(caller.store, goal.id)),
  ).catch((error: unknown) => (error instanceof Halt ? error.message : Promise.reject(error)));
  if (problem)
    throw refusal(
      `${problem}\nTo apply it all the same: goal apply ${goal.id}${goal.status === "done" ? "" : " --partial"} --no-verify`,
    );
}

async function problemWith(grounds: Grounds, tree: string, goal: Goal, notes: string[]): Promise<string | undefined> {
  const { start, ports } = grounds;
  await takeBaseline(grounds, { stopIfMet: false });
  const { problem } = await ports.install(tree);
  if (problem) return problem;

  const { rejected } = await regressions.judge(
    await finishedChange(grounds, tree, { text: goal.text, request: goal.spec.request, notes }),
    ports,
  );
  if (rejected) return `Together with your files, ${rejected.why}.`;

  // The user's own new errors may keep an aimed check red, but the change must still help.
  for (const check of goal.status === "done" ? aimedChecks(grounds) : []) {
    const [before, after] = [await ports.check(check, start), await ports.check(check, tree)];
    if (!isMet(check, after) && !isProgress(check, before, after))
      return `Together with your files, ${summariseFailure(check, after)}.`;
  }
  return undefined;
}
