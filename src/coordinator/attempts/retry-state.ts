// Computes and stores the RetryState, which attempt/checkpoint-table.ts defines under the key `progress`.
import type { RetryState } from "../../attempt/checkpoint-table.ts";
import { hasAttemptStarted } from "../../attempt/run-attempt.ts";
import type { RejectedAttempt } from "../../attempt/validate.ts";
import { digest } from "../../base/digest.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { reverseChange } from "../../workspace/git/repository.ts";
import { collectAimedProblems } from "../reuse/fingerprint.ts";
import type { GoalRun, RunScope } from "../setup/goal-run.ts";
import { buildAttemptSpec } from "./attempt-spec.ts";
import { chooseBetterTree, isCloserToGoal } from "./best-work.ts";
import { hasUnreadNotes } from "./notes.ts";

const MAX_SUMMARY_LENGTH = 800;
const MAX_REASON_LENGTH = 300;

export function createRetryState({ from, feedback }: RunScope, round: number): RetryState {
  const used = { round, attempts: 0 };
  return { next: 0, used, from, best: from, feedback, rejected: [], failure: "", isStuck: false, escalations: [] };
}

/** Returns the last saved state, or the initial one. If the user has retried the goal since, it starts a new round. */
export function loadRetryState(run: GoalRun): RetryState {
  const { round } = run.goal.spec;
  const state = run.ports.checkpoints("progress").steps.at(-1) ?? createRetryState(run.scope, round);
  if (state.used.round === round) return state;

  // The new round finishes an attempt that was under way. Otherwise it starts from the best work so far.
  const isResuming = hasAttemptStarted(state.next, run.ports);
  const restart = !isResuming && state.from !== state.best && { from: state.best, feedback: "" };
  const isStuck = state.isStuck && isResuming;
  return saveRetryState(run, { ...state, ...restart, isStuck, failure: "", used: { round, attempts: 0 } });
}

export function saveRetryState({ ports }: Pick<GoalRun, "ports">, state: RetryState): RetryState {
  ports.checkpoints("progress").add(state);
  return state;
}

/** Whether `cheaperModel` made this attempt. In a plan, each subtask has an attempt by that model instead. */
export const wasCheaper = (run: GoalRun, state: RetryState) =>
  Boolean(buildAttemptSpec(run, state).cheaperSteps) && !run.ports.checkpoints(`plan-${state.next}`).steps[0]?.length;

export const skipFixers = (state: RetryState): RetryState => ({ ...state, next: Math.max(state.next, 1) });

/** Passes accepted work to one more attempt, which sees the user's new note. The accepted attempt is not counted. */
export function continueWithNote(state: RetryState, tree: string): RetryState {
  const feedback = renderPrompt("unread-note");
  return { ...state, next: state.next + 1, from: tree, best: tree, feedback, failure: "", isStuck: false };
}

/** Adds a line about the attempt that has just ended to those that later attempts are shown. */
export function addTried({ tried = [], next }: RetryState, verdict: string, report: string): string[] {
  const summary = report.replace(/\s+/g, " ").trim().slice(0, MAX_SUMMARY_LENGTH);
  return [...tried, `Attempt ${next} ${verdict}.${summary && ` Its summary: ${summary}`}`];
}

/** Decides what is kept of a rejected attempt, whether it counts against the limit, and what the next one is told. */
export async function applyRejection(run: GoalRun, state: RetryState, outcome: RejectedAttempt): Promise<RetryState> {
  const { by, rejected, work } = outcome;
  const { why, feedback, revert = [] } = rejected;
  const tree = await revertFiles(run, revert, state.from, work.tree);
  const isBetter = await isCloserToGoal(run, tree, state.best);

  // Fixers cannot act on feedback, so their work is kept only if it helps and was not found to be wrong.
  if (state.next === 0)
    return {
      ...state,
      next: 1,
      ...(isBetter && by !== "regressions" && by !== "reviewer" && { from: tree, best: tree }),
    };

  // The goal's own model always gets its attempts, and is not stuck if it fails as `cheaperModel` did.
  const isCheaper = wasCheaper(run, state);
  const failure = isCheaper ? "cheaper" : await fingerprintFailure(run, tree, outcome);
  // An attempt is free if the checks rejected it but it beat the best tree, or if a note arrived after its last step.
  const isCleanProgress = isBetter && by === "checks";
  const isFree = isCleanProgress || isCheaper || hasUnreadNotes(run, work.notesRead);
  // A `--run` command has no team, model or plan to escalate to. Running it on its own output repeats its changes.
  const isCommand = Boolean(run.goal.spec.request.run);
  const revertNotice = revert.length ? `These files were put back as they were: ${revert.join(", ")}.` : "";

  const best = await chooseBetterTree(run, state, tree, { hasRegression: by === "regressions" || by === "setup" });
  return {
    ...state,
    next: state.next + 1,
    used: { round: state.used.round, attempts: state.used.attempts + (isFree ? 0 : 1) },
    from: isCommand && !isCleanProgress ? state.from : tree,
    best,
    regressedBest: best === tree && by === "regressions" ? tree : state.regressedBest,
    feedback: [why, feedback, revertNotice].filter(Boolean).join("\n"),
    rejected: [...state.rejected, { attempt: state.next, by, why }],
    tried: addTried(
      state,
      `was rejected, because ${why.replace(/\.?(\n.*)?$/s, "").slice(0, MAX_REASON_LENGTH)}`,
      work.report,
    ),
    failure,
    isStuck: failure === state.failure && !isFree && !isCommand,
  };
}

/**
 * Undoes this attempt's changes to the given files. A file that this attempt did not change came in with an earlier
 * one, which another validator rejected first. That file goes back to how it was before any work.
 */
async function revertFiles({ context, scope }: GoalRun, paths: string[], from: string, tree: string): Promise<string> {
  if (!paths.length) return tree;
  const { repository } = context.workspaceConfig;
  const own = await repository.changes(from, tree);
  const all = await repository.changes(scope.subtask?.base ?? scope.from, tree);

  const findChange = (path: string) => [...own, ...all].find((change) => change.path === path) ?? [];
  return repository.applyChanges(tree, [...new Set(paths)].flatMap(findChange).map(reverseChange));
}

/** Two failures get the same hash if they have the same reason and the same findings. Their order and lines are ignored. */
async function fingerprintFailure(run: GoalRun, tree: string, { rejected, by }: RejectedAttempt): Promise<string> {
  const findings = by === "checks" ? await collectAimedProblems(run.context, tree, run.scope.subtask) : [];
  const problems = findings.flatMap(({ problems }) => problems.map(({ file, message }) => [file, message])).sort();
  return digest(JSON.stringify([rejected.why, problems]));
}
