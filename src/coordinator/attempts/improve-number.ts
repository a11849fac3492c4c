// A goal with a number does not end at its first accepted attempt. Each attempt that improves the number is kept, and
// the next one starts from it. The goal ends at its target, or with its best result when attempts or a cap run out.
import type { RetryState } from "../../attempt/checkpoint-table.ts";
import { getMustPassChecks } from "../../attempt/spec.ts";
import type { RejectedAttempt } from "../../attempt/validate.ts";
import { measure, reachesTarget } from "../../attempt/validators/metric/index.ts";
import { NoNumberError } from "../../attempt/validators/metric/number.ts";
import { median } from "../../attempt/validators/metric/statistics.ts";
import { formatNumber } from "../../base/units.ts";
import { isMet } from "../../checks/check.ts";
import { Halt, setupProblem } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { findKept, saveBestWork } from "./best-work.ts";
import type { AcceptedAttempt } from "./make-attempt.ts";
import { closeNotesIfRead, hasUnreadNotes } from "./notes.ts";
import { addTried } from "./retry-state.ts";

/** One lucky run of a noisy command must not show that the target is already reached. */
const RUNS_TO_MEET_TARGET = 3;

/** Measures the start, and returns whether the goal is already met. Halts if the command gives no number. */
export async function measureStart({ metric, context, writer, ports }: GoalRun): Promise<boolean> {
  if (!metric) return false;

  const values: number[] = [];
  while (values.length < RUNS_TO_MEET_TARGET && values.every((value) => reachesTarget(metric, value))) {
    try {
      values.push(await measure(metric, context.start, String(values.length), ports));
    } catch (error) {
      if (!(error instanceof NoNumberError)) throw error;
      throw setupProblem(
        `--${metric.direction} needs a command that ends with a number. \`${metric.command}\` ${error.message}`,
      );
    }
  }
  if (!writer.result().metric) {
    const before = median(values);
    writer.updateResult({ metric: { command: metric.command, before, after: before } });
  }

  for (const check of getMustPassChecks(context)) {
    if (!isMet(check, await ports.check(check, context.start))) return false;
  }
  return values.every((value) => reachesTarget(metric, value));
}

/** Stores an attempt that improved the number. Returns the state for the next one, or undefined at the target. */
export async function keepImprovement(
  run: GoalRun,
  state: RetryState,
  attempt: AcceptedAttempt,
): Promise<RetryState | undefined> {
  const { metric, writer, ports } = run;
  const { work, accepted } = attempt;
  const measured = accepted.facts.metric;
  if (!metric || !measured) return undefined;

  await saveBestWork(run, work.tree);
  writer.write(() => {
    writer.updateResult({ metric: measured });
    ports.checkpoints("kept").add({ work, accepted });
  });
  if (reachesTarget(metric, measured.after)) return undefined;

  const tried = addTried(state, `was kept, at ${formatNumber(measured.after)}`, work.report);
  return { ...state, next: state.next + 1, from: work.tree, best: work.tree, feedback: "", failure: "", tried };
}

/**
 * Adjusts the state after a rejection. A change without a gain is undone, and is never the best work. The exception is
 * progress on checks that the goal also has to make pass, which come before any gain.
 */
export function adjustForMetric(run: GoalRun, state: RetryState, next: RetryState, outcome: RejectedAttempt) {
  const { request, limits } = run.goal.spec;
  const { by, rejected, work } = outcome;
  const isUndone = by === "metric";
  const isWorkingOnChecks = by === "checks" && !findKept(run);
  // A command that changes nothing more has done all that it can.
  const isExhausted = Boolean(request.run) && work.tree === state.from;
  const verdict = `${isUndone ? "was undone" : "was rejected"}, because ${rejected.why.split("\n")[0]}`;
  return {
    ...next,
    ...(isUndone && { from: state.best, feedback: "" }),
    ...(isExhausted && { used: { ...next.used, attempts: limits.attempts } }),
    ...(!isWorkingOnChecks && { best: state.best, isStuck: false }),
    notesRead: work.notesRead,
    tried: addTried(state, verdict, work.report),
  };
}

/** Turns the end of the attempts into the goal's best result. Rethrows the error if that does not meet the goal. */
export function settleForBest(run: GoalRun, error: unknown): AcceptedAttempt {
  const kept = findKept(run);
  const measured = kept?.accepted.facts.metric;
  const isOver = error instanceof Halt && error.ending.status === "failed" && error.ending.reason !== "error";
  if (!isOver || !kept || !measured) throw error;

  const { reason, message } = error.ending;
  const { metric } = run;
  if (metric?.target !== undefined && !reachesTarget(metric, measured.after)) {
    const missed = `\`${measured.command}\` went from ${formatNumber(measured.before)} to ${formatNumber(measured.after)}, but the target is ${metric.target}.`;
    throw new Halt({ ...error.ending, message: `${missed}\n${message}` });
  }

  const state = run.ports.checkpoints("progress").steps.at(-1);
  if (!closeNotesIfRead(run, Math.max(kept.work.notesRead ?? 0, state?.notesRead ?? 0))) throw error;
  const stop =
    reason === "attempts" || reason === "refused"
      ? []
      : [`It stopped looking for further gains. ${message.split("\n")[0]}`];
  const hasLaterNote = hasUnreadNotes(run, kept.work.notesRead);
  const unmet = hasLaterNote
    ? ["This result is from before your last note. The attempts after that were not kept."]
    : [];
  const { notes, concerns } = kept.accepted;
  const accepted = { ...kept.accepted, notes: [...notes, ...stop], concerns: [...concerns, ...unmet] };
  return { work: kept.work, accepted, earlier: state?.rejected ?? [] };
}
