import type { AskModel } from "../../agent/metered-model.ts";
import { type AttemptSpec, isModelExecutor } from "../../attempt/executors/executor.ts";
import { type AttemptOutcome, findUnfinishedTree, runAttempt, validateWork } from "../../attempt/teams/attempt.ts";
import { ModelError } from "../../models/model.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Receipt } from "../../state/queue/result.ts";
import { distrustRemembered, recallForAttempt, recordRecallOutcome, withRemember } from "../learning/recall.ts";
import { choosePlan } from "../planning/plan.ts";
import { runPlan, type SolveSubtask } from "../planning/run-plan.ts";
import { noModelHalt } from "../ports/ask.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { chooseBetterTree, type RetryState, saveBestWork } from "./progress.ts";

export type AcceptedAttempt = Extract<AttemptOutcome, { accepted: unknown }> & { earlier: Receipt["rejected"] };

export function buildAttemptSpec(
  { goal, start, checks, task, part }: GoalRun,
  { next: number, from, feedback, escalations }: RetryState,
): AttemptSpec {
  const { round, settings, strongerModel, reviewerModel } = goal.spec;
  const team = task.teams[escalations.includes("team") ? 1 : 0] ?? task.teams[0];
  if (!team)
    throw new Halt({
      status: "blocked",
      reason: "setup",
      message: `The team ${goal.spec.request.team} no longer exists.`,
    });

  const request = { ...goal.spec.request, executor: goal.spec.request.executor ?? team.executor };
  const executor = chooseExecutor(number, request);
  const model = escalations.includes("model") ? strongerModel?.spec : undefined;
  return {
    number,
    round,
    executor,
    team,
    model,
    reviewer: { model: reviewerModel?.spec, contextWindow: (reviewerModel ?? goal.spec.model)?.contextWindow },
    part,
    canInstall: Boolean(settings.setup),
    text: goal.text,
    request,
    checks,
    start,
    from,
    feedback,
    learnings: [],
  };
}

function chooseExecutor(number: number, { run, executor }: AttemptSpec["request"]): AttemptSpec["executor"] {
  if (number === 0) return "fixers";
  if (run) return "command";
  return executor ? "custom" : "agent";
}

const MODEL_WORK = "model-work";

/** Whether a model wrote any of the goal's work, in any attempt or subtask. Later executors build on that work. */
export const hasModelWorked = ({ records }: GoalRun) => records.checkpoints(MODEL_WORK).steps.length > 0;

/** One attempt, whole or by a plan, and all that is recorded of it. `solve` takes on the plan's subtasks. */
export async function makeAttempt(outer: GoalRun, progress: RetryState, solve: SolveSubtask): Promise<AttemptOutcome> {
  const key = `${outer.task.key}${progress.next}`;
  const run = within(outer, key);
  const { goal, start, ports, part } = run;
  let spec = buildAttemptSpec(run, progress);
  const { number, executor, team, from } = spec;
  if (executor === "agent" && !goal.spec.model && !team.model) {
    const need =
      from === start ? "This goal needs a model." : "The fixers repaired some of it, and the rest needs a model.";
    throw noModelHalt(goal.id, ports.notes().length ? `${need} Only a model can act on your note.` : need);
  }

  spec = { ...spec, learnings: await recallForAttempt(run, spec, key) };
  const isStuck = progress.planAt === number;
  const plan = executor === "fixers" || executor === "command" ? [] : await choosePlan(run, spec, isStuck);
  // For work that is stuck, a plan of one step is its instructions, rewritten.
  const isSplit = plan.length > (isStuck ? 1 : 0);
  if (plan[0] && !isSplit)
    spec = { ...spec, feedback: `${spec.feedback}\n\nTry this instead: ${plan[0].instructions}` };

  const about = { attempt: number, executor: isSplit ? "plan" : executor, team: team.name, subtask: part?.id };
  const isCounted = number > 0 && !isSplit;
  if (isCounted) run.tally.begin(key);
  if (number > 0 && !part && executor !== "command") run.records.updateResult({ team: team.name });
  ports.record({ type: "attempt.started", ...about });

  if (isModelExecutor(spec, ports) && !hasModelWorked(run)) run.records.checkpoints<true>(MODEL_WORK).add(true);
  const merged = isSplit ? await runPlan(outer, spec, plan, solve) : undefined;
  spec = { ...spec, hasModelWork: hasModelWorked(run) };
  const outcome = merged
    ? await validateWork(spec, merged, ports)
    : await runAttempt(spec, ports).catch((error: unknown) => saveUnfinishedWork(run, spec, progress.best, error));

  const rejection = "rejected" in outcome ? outcome : undefined;
  const why = rejection?.rejected.why ?? "";
  const by = rejection?.by;
  const isCutShort = Boolean(why && (rejection?.rejected.limit ?? outcome.work.limit));

  run.records.write(() => {
    if (!isCutShort) {
      if (number > 0) run.tally.score(key, isCounted && executor !== "command" ? team.name : null, !why);
      if (why) run.caches?.reject(key);
      // Failing a check is honest. Any other objection may be to a cheat.
      if (why && by !== "checks" && by !== "change") distrustRemembered(run, key);
      recordRecallOutcome(run, spec, key, !why);
    }
    const verdict = { accepted: !why, why, by: isCutShort ? "cap" : by };
    ports.record({ type: "attempt.finished", ...about, ...verdict, report: outcome.work.report });
  });
  return outcome;
}

/** Ties replies and what the worker remembers to one attempt, so that they share its fate. */
function within(run: GoalRun, attempt: string): GoalRun {
  const { ports, remote, task } = run;
  const ask: AskModel = (question) => ports.ask({ ...question, attempt });
  return { ...run, ports: { ...withRemember(run, attempt), ask, elsewhere: remote?.executor(task.key) } };
}

/** A goal that is about to wait for a person should let them see how far it got. */
async function saveUnfinishedWork(run: GoalRun, spec: AttemptSpec, best: string, error: unknown): Promise<never> {
  const isParked =
    error instanceof ModelError ||
    (error instanceof Halt && error.ending.status !== "queued" && error.ending.reason !== "approval");
  const tree = isParked && !run.part && !run.ports.deadline.aborted && (await findUnfinishedTree(spec, run.ports));
  if (tree) await saveBestWork(run, await chooseBetterTree(run, best, tree, false));
  throw error;
}
