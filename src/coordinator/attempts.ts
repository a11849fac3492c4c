import { counted } from "../config/units.ts";
import type { AttemptSpec, Ports } from "../executors/executor.ts";
import { hasFixers } from "../executors/fixers/index.ts";
import { ModelError } from "../providers/model.ts";
import { Halt } from "../queue/ending.ts";
import type { Receipt } from "../queue/result.ts";
import { isUnderWay, judge, type Outcome, type Rejected, runAttempt, unfinishedTree } from "../teams/attempt.ts";
import { escalate } from "./escalate.ts";
import { noModel } from "./model.ts";
import { planOf } from "./plan.ts";
import type { Run } from "./prepare.ts";
import { advance, betterOf, firstProgress, keepBest, type Progress } from "./progress.ts";
import { carryOut } from "./subtasks.ts";

export type Accepted = Extract<Outcome, { accepted: unknown }> & { earlier: Receipt["rejected"] };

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

function specOf(
  { goal, start, checks, task, part }: Run,
  { next: number, from, feedback, escalations }: Progress,
): AttemptSpec {
  const { round, settings, strongerModel } = goal.spec;
  const team = task.teams[escalations.includes("team") ? 1 : 0] ?? task.teams[0];
  if (!team)
    throw new Halt({
      status: "blocked",
      reason: "setup",
      message: `The team ${goal.spec.request.team} no longer exists.`,
    });

  const request = { ...goal.spec.request, executor: goal.spec.request.executor ?? team.executor };
  const executor = number === 0 ? "fixers" : request.run ? "command" : request.executor ? "custom" : "agent";
  const model = escalations.includes("model") ? strongerModel?.spec : undefined;
  return {
    number,
    round,
    executor,
    team,
    model,
    part,
    canInstall: Boolean(settings.setup),
    text: goal.text,
    request,
    checks,
    start,
    from,
    feedback,
  };
}

async function attempt(run: Run, progress: Progress): Promise<Outcome> {
  const { goal, start, ports, part } = run;
  let spec = specOf(run, progress);
  const { number, executor, team, from } = spec;
  if (executor === "agent" && !goal.spec.model && !team.model) {
    throw noModel(
      goal.id,
      from === start ? "This goal needs a model." : "The fixers repaired some of it, and the rest needs a model.",
    );
  }

  const isStuck = progress.planAt === number;
  const plan = executor === "fixers" || executor === "command" ? [] : await planOf(run, spec, isStuck);
  // For work that is stuck, a plan of one step is its instructions, rewritten.
  const isSplit = plan.length > (isStuck ? 1 : 0);
  if (plan[0] && !isSplit)
    spec = { ...spec, feedback: `${spec.feedback}\n\nTry this instead: ${plan[0].instructions}` };

  const about = { attempt: number, executor: isSplit ? "plan" : executor, team: team.name, subtask: part?.id };
  const isCounted = number > 0 && !isSplit;
  if (isCounted) run.tally.begin(`${run.task.key}${number}`);
  ports.record({ type: "attempt.started", ...about });

  const outcome = isSplit
    ? await judge(spec, await carryOut(run, spec, plan, attemptUntilAccepted), ports)
    : await runAttempt(spec, ports).catch((error: unknown) => keepUnfinished(run, spec, progress.best, error));

  const why = "rejected" in outcome ? outcome.rejected.why : "";
  const isCutShort = "rejected" in outcome && (outcome.work.limit ?? outcome.rejected.limit);
  if (isCounted && executor !== "command" && !isCutShort) run.tally.score(`${run.task.key}${number}`, team.name, !why);
  ports.record({ type: "attempt.finished", ...about, accepted: !why, why, report: outcome.work.report });
  return outcome;
}

/** A goal that is about to wait for a person should let them see how far it got. */
async function keepUnfinished(run: Run, spec: AttemptSpec, best: string, error: unknown): Promise<never> {
  const isParked =
    error instanceof ModelError ||
    (error instanceof Halt && error.ending.status !== "queued" && error.ending.reason !== "approval");
  const tree = isParked && !run.part && !run.ports.deadline.aborted && (await unfinishedTree(spec, run.ports));
  if (tree) await keepBest(run, await betterOf(run, best, tree, false));
  throw error;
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
