import { counted } from "../config/units.ts";
import type { Ports } from "../executors/executor.ts";
import { hasFixers } from "../executors/fixers/index.ts";
import { Halt, setupProblem } from "../queue/ending.ts";
import { isUnderWay, type Rejected } from "../teams/attempt.ts";
import { type Accepted, attempt, specOf } from "./attempt.ts";
import { escalate } from "./escalate.ts";
import type { Run } from "./prepare.ts";
import { advance, firstProgress, keepBest, type Progress } from "./progress.ts";

/** For a goal or one subtask: the fixers, then attempts with feedback, until one is accepted. Halts when none can be. */
export async function attemptUntilAccepted(run: Run): Promise<Accepted> {
  const { goal, ports } = run;
  const { limits, round } = goal.spec;
  const saved = ports.checkpoints<Progress>("progress");

  let progress = saved.steps.at(-1) ?? firstProgress(run.task, round);
  if (progress.used.round !== round) {
    progress = nextRound(progress, round, ports);
    saved.add(progress);
  }
  if (
    progress.next === 0 &&
    (run.part || specOf(run, { ...progress, next: 1 }).executor !== "agent" || !(await hasFixers(run, ports)))
  ) {
    progress = { ...progress, next: 1 };
  }

  let hint: string | undefined;
  while (progress.used.attempts < limits.attempts) {
    progress = escalate(run, progress);
    const outcome = await attempt(run, progress, attemptUntilAccepted);
    if ("accepted" in outcome) return { ...outcome, earlier: progress.rejected };

    progress = await takeIn(run, progress, outcome);
    saved.add(progress);
    hint = outcome.work.hint;
    if (outcome.work.notCarried?.length)
      throw setupProblem(`The result cannot be committed as it is. ${outcome.work.notCarried.join("\n")}`);
    if (outcome.work.ending === "refused") {
      throw new Halt({ status: "failed", reason: "refused", message: `The worker gave up: ${outcome.work.report}` });
    }
  }

  const summary = `Not done after ${counted(progress.next - 1, "attempt")}: ${progress.rejected.at(-1)?.why}`;
  // Tables put both on one line, so the first has to end as a sentence.
  const message = hint && !summary.includes(hint) ? `${summary.replace(/\.$/, "")}.\n${hint}` : summary;
  throw new Halt({ status: "failed", reason: "attempts", message });
}

async function takeIn(run: Run, progress: Progress, outcome: Rejected): Promise<Progress> {
  const advanced = await advance(run, progress, outcome);
  await keepBest(run, advanced.best);

  // The attempt is not over: with a higher cap, it goes on from its last step.
  const limit = outcome.work.limit ?? outcome.rejected.limit;
  if (limit) throw new Halt(limit);
  return advanced;
}

/** A retry has fresh attempts. It finishes one that was under way, and else goes on from the best work. */
function nextRound(progress: Progress, round: number, ports: Ports): Progress {
  const restart = !isUnderWay({ number: progress.next }, ports) &&
    progress.from !== progress.best && { from: progress.best, feedback: "" };
  const isEscalating = progress.isStuck && isUnderWay({ number: progress.next }, ports);
  return { ...progress, ...restart, isStuck: isEscalating, failure: "", used: { round, attempts: 0 } };
}
