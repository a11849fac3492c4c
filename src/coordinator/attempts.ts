import { counted } from "../config/units.ts";
import type { AttemptSpec, Ports } from "../executors/executor.ts";
import { hasFixers } from "../executors/fixers/index.ts";
import { ModelError } from "../providers/model.ts";
import { Halt } from "../queue/ending.ts";
import type { Request } from "../queue/goal.ts";
import type { Receipt } from "../queue/result.ts";
import { isUnderWay, type Outcome, type Rejected, runAttempt, unfinishedTree } from "../teams/attempt.ts";
import { noModel } from "./model.ts";
import type { Run } from "./prepare.ts";
import { advance, betterOf, firstProgress, keepBest, type Progress } from "./progress.ts";

export type Accepted = Extract<Outcome, { accepted: unknown }> & { earlier: Receipt["rejected"] };

/** The fixers, then attempts with feedback, until one is accepted. Halts the goal when none can be. */
export async function attemptUntilAccepted(run: Run): Promise<Accepted> {
  const { goal, ports } = run;
  const { request, limits, round } = goal.spec;
  const saved = ports.checkpoints<Progress>("progress");

  let progress = saved.steps.at(-1) ?? firstProgress(run.start);
  if (progress.used.round !== round) {
    progress = nextRound(progress, round, ports);
    saved.add(progress);
  }
  if (progress.next === 0 && (executorFor(request) !== "agent" || !(await hasFixers(run, ports))))
    progress = { ...progress, next: 1 };

  let hint: string | undefined;
  while (progress.used.attempts < limits.attempts) {
    const outcome = await attempt(run, progress);
    if ("accepted" in outcome) return { ...outcome, earlier: progress.rejected };

    progress = await takeIn(run, progress, outcome);
    saved.add(progress);
    hint = outcome.work.hint;
    if (outcome.work.ending === "refused") {
      throw new Halt({ status: "failed", reason: "refused", message: `The worker gave up: ${outcome.work.report}` });
    }
  }

  const message = `Not done after ${counted(progress.next - 1, "attempt")}: ${progress.rejected.at(-1)?.why}${hint ? `\n${hint}` : ""}`;
  throw new Halt({ status: "failed", reason: "attempts", message });
}

const executorFor = ({ run, executor }: Request) => (run ? "command" : executor ? "custom" : "agent");

async function attempt(run: Run, { next: number, from, best, feedback }: Progress): Promise<Outcome> {
  const { goal, start, checks, ports, records } = run;
  const { request, model, round, settings } = goal.spec;
  const executor: AttemptSpec["executor"] = number === 0 ? "fixers" : executorFor(request);
  if (executor === "agent" && !model) {
    throw noModel(
      goal.id,
      from === start ? "This goal needs a model." : "The fixers repaired some of it, and the rest needs a model.",
    );
  }

  const canInstall = Boolean(settings.setup);
  const spec = { number, round, executor, canInstall, text: goal.text, request, checks, start, from, feedback };
  records.report({ attempts: number });
  ports.record({ type: "attempt.started", attempt: number, executor });

  const outcome = await runAttempt(spec, ports).catch(async (error: unknown) => {
    // The goal is about to wait for a person, who should be able to see how far it got.
    const isParked =
      error instanceof ModelError ||
      (error instanceof Halt && error.ending.status !== "queued" && error.ending.reason !== "approval");
    const tree = isParked && !ports.deadline.aborted && (await unfinishedTree(spec, ports));
    if (tree) await keepBest(run, await betterOf(run, best, tree, false));
    throw error;
  });

  const why = "rejected" in outcome ? outcome.rejected.why : "";
  ports.record({
    type: "attempt.finished",
    attempt: number,
    executor,
    accepted: !why,
    why,
    report: outcome.work.report,
  });
  return outcome;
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
  return { ...progress, ...restart, used: { round, attempts: 0 } };
}
