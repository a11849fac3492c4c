import { getAimedChecks } from "../../attempt/executors/executor.ts";
import type { RejectedAttempt } from "../../attempt/teams/attempt.ts";
import { digest } from "../../base/paths.ts";
import { listProblems } from "../../checks/check.ts";
import { isProgress } from "../../checks/compare.ts";
import type { Receipt } from "../../state/queue/result.ts";
import { reverseChange } from "../../workspace/git/repository.ts";
import { formatUnfinishedCommitMessage } from "../commit-message.ts";
import { toCheckRecord } from "../setup/baseline.ts";
import type { GoalRun, RunScope } from "../setup/goal-run.ts";
import type { Escalation } from "./escalate.ts";
import { hasUnreadNotes } from "./notes.ts";

/** Where the work on a goal stands between attempts. */
export interface RetryState {
  /** The number of the next attempt; 0 stands for the fixers. */
  next: number;
  /** Attempts that count against the limit, in the round that they belong to. */
  used: { round: number; attempts: number };
  /** What the next attempt begins with. */
  from: string;
  /** The best honest work so far. */
  best: string;
  feedback: string;
  rejected: Receipt["rejected"];
  /** How the last attempt failed, and whether the one before failed in the same way. */
  failure: string;
  isStuck: boolean;
  escalations: Escalation[];
  /** The attempt that the planner is to rewrite or split. */
  planAt?: number;
}

export function createRetryState({ from, feedback }: RunScope, round: number): RetryState {
  const fresh = { rejected: [], failure: "", isStuck: false, escalations: [] };
  return { next: 0, used: { round, attempts: 0 }, from, best: from, feedback, ...fresh };
}

/** Takes in a rejected attempt: what of it is kept, whether it counts, and what the next one is told. */
export async function applyRejection(
  run: GoalRun,
  progress: RetryState,
  outcome: RejectedAttempt,
): Promise<RetryState> {
  const { why, feedback, revert = [] } = outcome.rejected;
  const tree = await revertForbiddenChanges(run, progress.from, outcome);
  const isBetter = await improvesOn(run, progress.best, tree);
  const isCleanProgress = isBetter && outcome.by === "checks";
  if (progress.next === 0) {
    // Fixers have no feedback to act on, so what they did is kept only as far as it is sound.
    return { ...progress, next: 1, ...(isBetter && outcome.by !== "regressions" && { from: tree, best: tree }) };
  }

  const putBack = revert.length ? `These files were put back as they were: ${revert.join(", ")}.` : "";
  const failure = await fingerprintFailure(run, tree, outcome);
  // A worker cannot be blamed for missing a note that came after its last step.
  const isFree = isCleanProgress || hasUnreadNotes(run, outcome.work);
  return {
    ...progress,
    failure,
    // A command is not told anything that it could do better.
    isStuck: failure === progress.failure && !isFree && !run.goal.spec.request.run,
    next: progress.next + 1,
    used: {
      ...progress.used,
      attempts: progress.used.attempts + (isFree ? 0 : 1),
    },
    // A command would do its work twice over, so it goes on only from what was an improvement.
    from: run.goal.spec.request.run && !isCleanProgress ? progress.from : tree,
    best: await chooseBetterTree(run, progress.best, tree, outcome.by === "regressions" || outcome.by === "setup"),
    feedback: [why, feedback, putBack].filter(Boolean).join("\n"),
    rejected: [...progress.rejected, { attempt: progress.next, by: outcome.by, why }],
  };
}

/** Two failures are the same if the reason is, and so are the findings, wherever in their files they stand. */
async function fingerprintFailure(run: GoalRun, tree: string, { rejected, by }: RejectedAttempt): Promise<string> {
  const problems = [];
  for (const check of by === "checks" ? getAimedChecks(run) : [])
    problems.push(...listProblems(check, await run.ports.check(check, tree)));
  return digest(JSON.stringify([rejected.why, problems.map(({ file, message }) => [file, message])]));
}

async function revertForbiddenChanges(
  { workspaceConfig: { repository } }: GoalRun,
  from: string,
  { work, rejected }: RejectedAttempt,
): Promise<string> {
  if (!rejected.revert?.length) return work.tree;
  const changes = (await repository.changes(from, work.tree)).filter(({ path }) => rejected.revert?.includes(path));
  return repository.patch(work.tree, changes.map(reverseChange));
}

/** The newer tree, unless it is further from the goal, or breaks something where the older one is sound work. */
export async function chooseBetterTree(
  run: GoalRun,
  best: string,
  tree: string,
  breaksSomething: boolean,
): Promise<string> {
  const isSound =
    best !== run.start &&
    run.checks.every((check) => check.role !== "watched" || run.findResult(check, best)?.passed !== false);
  return (breaksSomething && isSound) || (await improvesOn(run, tree, best)) ? best : tree;
}

/** Some aimed check is nearer to passing, and none is further off. */
async function improvesOn(run: GoalRun, best: string, tree: string): Promise<boolean> {
  let isBetter = false;
  for (const check of getAimedChecks(run)) {
    const [before, after] = [await run.ports.check(check, best), await run.ports.check(check, tree)];
    if (isProgress(check, after, before)) return false;
    isBetter ||= isProgress(check, before, after);
  }
  return isBetter;
}

/** Makes the best work so far what `diff` shows, in case the goal gets no further. */
export async function saveBestWork(run: GoalRun, best: string): Promise<void> {
  const { start, checks, ports, records, findResult, part } = run;
  // A subtask's work is the goal's only once it is merged.
  if (part) return;
  await saveUnfinishedCommit(run, best);

  const states = [];
  for (const check of checks) {
    const after = check.role === "watched" ? findResult(check, best) : await ports.check(check, best);
    states.push(toCheckRecord(check, await ports.check(check, start), after));
  }
  records.updateResult({ checks: states });
}

export async function saveUnfinishedCommit(
  { goal, workspaceConfig, start, records }: GoalRun,
  tree: string,
): Promise<void> {
  const message = records.redact(formatUnfinishedCommitMessage(goal));
  records.updateResult({
    commit: tree === start ? null : await workspaceConfig.repository.commit(tree, goal.spec.snapshot.commit, message),
  });
}
