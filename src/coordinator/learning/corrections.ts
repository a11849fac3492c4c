// What the user changed between applying a result and committing it shows what the result got wrong.

import { askForLearnings } from "../../agent/reflect.ts";
import { mayRead } from "../../attempt/executors/brief/source.ts";
import { formatFileDiff, readDiff } from "../../attempt/validators/review/diff.ts";
import { truncateMiddle } from "../../base/text.ts";
import { ModelError } from "../../models/model.ts";
import { markCorrectionStudied, wasCorrectionStudied } from "../../state/memory/feedback.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { listRecentlyAppliedGoals } from "../../state/queue/review.ts";
import { readEvents } from "../../state/trace/log.ts";
import { onGitError } from "../../workspace/git/git.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { summarizeForReflector } from "./goal-summary.ts";
import { storeLearnings } from "./store-learnings.ts";

const MAX_FILES = 100;
const MAX_DIFF_LENGTH = 4000;

/** Runs when the project's next goal first needs a model, so nothing has to watch the repository. */
export async function learnFromCorrections(run: GoalRun): Promise<void> {
  const { goal, store, ports, writer } = run;
  if (!goal.spec.model || goal.spec.trial || run.scope.subtask) return;

  const applied = listRecentlyAppliedGoals(store, goal.project);
  for (const earlier of applied.filter(
    ({ id, spec }) => spec.request.memory && !spec.request.run && !wasCorrectionStudied(store, id),
  )) {
    const correction = await findCorrection(run, earlier, applied).catch(onGitError(""));
    if (correction === undefined) continue;
    if (!correction) {
      writer.write(() => markCorrectionStudied(store, earlier.id));
      continue;
    }

    const outcome =
      "The user applied the result, and changed it before committing. Learn only from changes that correct it.";
    const account = ports.redact(summarizeForReflector(store, earlier, { outcome, correction }));
    await askForLearnings(account, { ask: ports.ask, signal: ports.deadline }, (drafts) => {
      storeLearnings(store, earlier, "reflector", ports.redact(drafts), { symptoms: [] });
      markCorrectionStudied(store, earlier.id);
    }).catch((error: unknown) => {
      // A later goal tries again. This one meets the same cap or fault at its own first call.
      if (!(error instanceof Halt || error instanceof ModelError)) throw error;
    });
  }
}

/** The user's edits to a result's files, up to the first commit of them. Undefined while there is no such commit. */
async function findCorrection(
  { goal, store, context, ports }: GoalRun,
  { id, applied, spec }: Goal,
  all: Goal[],
): Promise<string | undefined> {
  const { workspaceConfig } = context;
  const { repository } = workspaceConfig;
  const [since, head] = [spec.snapshot.head, goal.spec.snapshot.head];
  if (!applied || !since || !head) return "";

  const findAppliedAt = (goalId: number) =>
    readEvents(store, goalId).findLast(({ type }) => type === "goal.reviewed")?.time ?? "";
  const appliedAt = findAppliedAt(id);
  // A file that another result changed too would show that result as the user's edit.
  const listPaths = async ({ applied: change }: Pick<Goal, "applied">) =>
    change ? (await repository.changes(change.from, change.to)).map(({ path }) => path) : [];
  const others = new Set(
    (await Promise.all(all.filter((other) => findAppliedAt(other.id) > appliedAt).map(listPaths))).flat(),
  );
  const paths = (await listPaths({ applied })).filter((path) => !others.has(path)).slice(0, MAX_FILES);
  if (!paths.length) return "";

  const commits = await repository.git([
    "rev-list",
    "--reverse",
    `--max-age=${Math.floor(Date.parse(appliedAt) / 1000)}`,
    `${since}..${head}`,
    "--",
    ...paths,
  ]);
  for (const commit of commits.split("\n").filter(Boolean)) {
    // A commit may hold only what the files were before the result was applied.
    if (!(await repository.diffPaths(applied.from, commit, paths))) continue;
    const files = (await readDiff(workspaceConfig, applied.to, commit)).filter(
      ({ path }) => paths.includes(path) && mayRead({ config: workspaceConfig }, ports.gate.permissions, path),
    );
    return truncateMiddle(ports.redact(files.map(formatFileDiff).join("")), MAX_DIFF_LENGTH);
  }
  return undefined;
}
