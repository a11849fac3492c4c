// The bookkeeping around an attempt. An attempt that resumes after a crash passes here again, and is counted only once.

import type { ExecutorResult } from "../../attempt/executors/executor.ts";
import { type AttemptSpec, getMustPassChecks } from "../../attempt/spec.ts";
import type { AttemptOutcome } from "../../attempt/validate.ts";
import { truncateMiddle } from "../../base/text.ts";
import { describeFinding, isMet, listProblems } from "../../checks/check.ts";
import { recordExposureOutcome } from "../../state/memory/exposures.ts";
import { RUNGS, type Rung } from "../../state/queue/result.ts";
import type { CheckFailure } from "../../state/trace/event.ts";
import { recordTeamAttempt } from "../../state/trace/team-records.ts";
import { distrustRemembered } from "../learning/remembered.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";
import type { GoalRun } from "../setup/goal-run.ts";

const MAX_SUMMARY_LENGTH = 10_000;
const MAX_PROBLEMS = 10;
const MAX_PROBLEM_LENGTH = 300;
const MAX_OUTPUT_LINES = 20;
const MAX_OUTPUT_LENGTH = 3000;

interface StartedAttempt {
  /** Identifies the attempt among those of the goal and all of its subtasks. */
  key: string;
  spec: AttemptSpec;
  /** A plan splits the work, so the subtasks' attempts are counted in its place. */
  isSplit: boolean;
}

export function recordAttemptStart(writer: GoalWriter, attempt: StartedAttempt): void {
  const { key, spec, isSplit } = attempt;
  if (spec.number > 0 && !isSplit) {
    const begun = writer.checkpoints("attempts-begun");
    if (!begun.steps.includes(key)) begun.add(key);
    writer.updateResult({ attempts: begun.steps.length });
  }
  if (spec.number > 0 && !spec.subtask && spec.executor !== "command") writer.updateResult({ team: spec.team.name });
  const [rung, highest = "replay"] = [findRung(spec), writer.result().rung];
  if (!isSplit && RUNGS.indexOf(rung) > RUNGS.indexOf(highest)) writer.updateResult({ rung });

  const logged = writer.checkpoints("attempts-logged");
  const resumed = logged.steps.includes(key) || undefined;
  if (!resumed) logged.add(key);
  writer.record({
    type: "attempt.started",
    ...describeAttempt(attempt),
    model: isSplit ? undefined : spec.model,
    resumed,
  });
}

function findRung({ executor, model, cheaperSteps }: AttemptSpec): Rung {
  if (executor !== "agent") return executor === "custom" ? "executor" : executor;
  if (cheaperSteps) return "cheaperModel";
  return model ? "strongerModel" : "model";
}

/** Applies the verdict to the team's record, the caches and memory, and logs it, in one transaction. */
export function recordAttemptEnd(run: GoalRun, attempt: StartedAttempt, outcome: AttemptOutcome): void {
  const { goal, store, writer, caches } = run;
  const { key, spec } = attempt;
  const rejection = "rejected" in outcome ? outcome : undefined;
  const why = rejection?.rejected.why ?? "";
  const by = rejection?.by;
  // An attempt that hit a cap may resume, so it has no verdict yet.
  const isCutShort = Boolean(why && (rejection?.rejected.limit ?? outcome.work.limit));

  writer.write(() => {
    if (!isCutShort) {
      if (spec.number > 0) scoreAttempt(run, attempt, !why);
      if (why) caches?.reject(key);
      // Failing a check, changing nothing or missing a gain is an honest failure. Any other rejection may be for cheating.
      if (why && !["checks", "change", "metric"].includes(by ?? "")) distrustRemembered(writer, key);
      if (spec.learnings.length) recordExposureOutcome(store, goal.id, key, !why);
    }
    const verdict = { accepted: !why, why, by: isCutShort ? "cap" : by };
    const failures = why && spec.number > 0 ? listFailures(run, spec, outcome.work.tree, why) : undefined;
    writer.record({
      type: "attempt.finished",
      ...describeAttempt(attempt),
      ...verdict,
      report: outcome.work.report,
      failures,
    });
  });
}

/** The checks that had to pass and did not, and any other check that the rejection names. */
function listFailures({ context }: GoalRun, spec: AttemptSpec, tree: string, why: string): CheckFailure[] {
  const named = spec.checks.filter(({ command }) => why.includes(`\`${command}\``));
  return [...new Set([...getMustPassChecks(spec), ...named])].flatMap((check) => {
    const result = context.findResult(check, tree);
    if (!result || isMet(check, result)) return [];

    const problems = listProblems(check, result);
    return {
      command: check.command,
      problems: problems
        .slice(0, MAX_PROBLEMS)
        .map((problem) => truncateMiddle(describeFinding(problem).split("\n")[0] ?? "", MAX_PROBLEM_LENGTH)),
      total: problems.length,
      output: result.output.trimEnd().slice(-MAX_OUTPUT_LENGTH).split("\n").slice(-MAX_OUTPUT_LINES).join("\n"),
    };
  });
}

/** Stores a model's last message. The report of work that failed is goald's own text, so it is left out. */
export function saveSummary(writer: GoalWriter, { report, ending }: ExecutorResult): void {
  if (report && ending !== "failed") writer.updateResult({ summary: truncateMiddle(report, MAX_SUMMARY_LENGTH) });
}

function scoreAttempt({ store, writer }: GoalRun, { key, spec, isSplit }: StartedAttempt, isAccepted: boolean): void {
  const scored = writer.checkpoints("attempts-scored");
  if (scored.steps.includes(key)) return;

  // No team is responsible for a plan, for the user's command or for `cheaperModel`.
  if (!isSplit && spec.executor !== "command" && !spec.cheaperSteps)
    recordTeamAttempt(store, spec.team.name, isAccepted);
  if (!isAccepted) writer.updateResult({ rejections: writer.result().rejections + 1 });
  scored.add(key);
}

const describeAttempt = ({ spec, isSplit }: StartedAttempt) => ({
  attempt: spec.number,
  executor: isSplit ? "plan" : spec.executor,
  team: spec.team.name,
  subtask: spec.subtask?.id,
});
