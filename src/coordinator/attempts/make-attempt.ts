import type { RetryState } from "../../attempt/checkpoint-table.ts";
import { type ExecutorResult, isModelExecutor } from "../../attempt/executors/executor.ts";
import type { AttemptPorts } from "../../attempt/ports.ts";
import { executeAttempt, findUnfinishedTree } from "../../attempt/run-attempt.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { type AttemptOutcome, validateWork } from "../../attempt/validate.ts";
import { errorMessage } from "../../base/errors.ts";
import { formatFindings } from "../../checks/explain.ts";
import { ModelError } from "../../models/model.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Receipt } from "../../state/queue/result.ts";
import { recallExamples } from "../learning/examples.ts";
import { recallForAttempt } from "../learning/recall.ts";
import { createAttemptRememberTool } from "../learning/remembered.ts";
import { extendWithRules, listRuleUses, retireRejectedRules } from "../learning/rules.ts";
import { choosePlan } from "../planning/plan.ts";
import { runPlan, type SolveSubtask } from "../planning/run-plan.ts";
import { noModelHalt } from "../ports/ask.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";
import { collectAimedProblems } from "../reuse/fingerprint.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { chooseExampleSubjects, readProjectSubjects } from "../subject.ts";
import { recordAttemptEnd, recordAttemptStart, saveSummary } from "./attempt-records.ts";
import { buildAttemptSpec } from "./attempt-spec.ts";
import { chooseBetterTree, saveBestWork } from "./best-work.ts";

const MAX_PROBLEMS_SHOWN = 3;

/** `earlier` lists the rejections that came before this attempt, for the receipt. */
export type AcceptedAttempt = Extract<AttemptOutcome, { accepted: unknown }> & { earlier: Receipt["rejected"] };

/** Whether a model has worked on the goal in any attempt or subtask. Later executors build on that work. */
export const hasModelWorked = (writer: GoalWriter) => writer.checkpoints("model-work").steps.length > 0;

/**
 * Makes one attempt and records it. Either one executor does the work, or a plan splits it and `solve` runs the retry
 * loop for each subtask. In both cases the validators judge the resulting tree.
 */
export async function makeAttempt(run: GoalRun, state: RetryState, solve: SolveSubtask): Promise<AttemptOutcome> {
  const { writer } = run;
  const key = `${run.scope.key}${state.next}`;
  const ports = createAttemptPorts(run, key);
  const spec = buildAttemptSpec(run, state);
  await requireModel(run, spec);
  spec.learnings = await recallForAttempt(run, spec, key);
  spec.examples = await recallExamples(run, spec);
  if (isModelExecutor(spec, ports) && !spec.subtask && !spec.team.readOnly)
    spec.commitSubjects = chooseExampleSubjects(await readProjectSubjects(run));

  const isReplanning = state.planAt === spec.number;
  const plan = await choosePlan(run, spec, ports, isReplanning);
  // For stuck work, a plan with one step is a new set of instructions and not a split.
  const isSplit = plan.length > (isReplanning ? 1 : 0);
  if (plan[0] && !isSplit) spec.feedback += `\n\nTry this instead: ${plan[0].instructions}`;

  const attempt = { key, spec, isSplit };
  recordAttemptStart(writer, attempt);
  if (isModelExecutor(spec, ports) && !hasModelWorked(writer)) writer.checkpoints("model-work").add(true);

  const merged = isSplit ? await runPlan(run, spec, plan, solve) : undefined;
  spec.hasModelWork = hasModelWorked(writer);
  async function judge(done: ExecutorResult): Promise<AttemptOutcome> {
    const work = await extendWithRules(run, spec, done);
    const ruleUses = spec.subtask ? [] : await listRuleUses(run, work.tree);
    return validateWork({ ...spec, ruleUses, hasModelWork: hasModelWorked(writer) }, work, ports);
  }
  const outcome = merged
    ? await judge(merged)
    : await executeAttempt(spec, ports)
        .then(judge)
        .catch(async (error: unknown): Promise<AttemptOutcome> => {
          if (isCheaperModelFault(spec, ports, error)) {
            const why = `${spec.model} failed: ${errorMessage(error)}`;
            return { work: { tree: spec.from, report: "", ending: "failed" }, rejected: { why }, by: "setup" };
          }
          if (needsUser(error)) await saveUnfinishedWork(run, spec, ports, state);
          throw error;
        });

  recordAttemptEnd(run, attempt, outcome);
  if (isModelExecutor(spec, ports) && !spec.subtask && !spec.team.readOnly) saveSummary(writer, outcome.work);
  if ("rejected" in outcome) await retireRejectedRules(run, spec, outcome);
  return outcome;
}

/** Tags cached replies and remembered texts with the attempt's key, so that a rejection can discard them. */
function createAttemptPorts({ goal, scope, ports, writer, remote }: GoalRun, key: string): AttemptPorts {
  const memoryTools = goal.spec.request.memory ? [createAttemptRememberTool(writer, key)] : [];
  return {
    ...ports,
    ask: (request) => ports.ask({ ...request, attempt: key }),
    tools: async () => [...(await ports.tools()), ...memoryTools],
    elsewhere: remote?.executor(scope.key),
  };
}

async function requireModel(
  { goal, ports, context }: GoalRun,
  { executor, team, from, start }: AttemptSpec,
): Promise<void> {
  if (executor !== "agent" || goal.spec.model || team.model) return;

  const need =
    from === start ? "This goal needs a model." : "The fixers repaired some of it, and the rest needs a model.";
  const problems = (await collectAimedProblems(context, from)).flatMap(({ problems }) => problems);
  const remaining = formatFindings(problems.slice(0, MAX_PROBLEMS_SHOWN));
  throw noModelHalt(goal.id, ports.notes().length ? `${need} Only a model can act on your note.` : need, remaining);
}

/** Whether `cheaperModel` could not be reached or could not go on. The goal's own model then takes over. */
const isCheaperModelFault = ({ cheaperSteps, number }: AttemptSpec, ports: AttemptPorts, error: unknown) =>
  Boolean(cheaperSteps) &&
  !ports.checkpoints(`work-${number}`).steps.length &&
  (error instanceof ModelError || (error instanceof Halt && error.ending.reason === "setup"));

/** Whether an error leaves the goal waiting for the user, for anything other than a tool call's approval. */
const needsUser = (error: unknown) =>
  error instanceof ModelError ||
  (error instanceof Halt && error.ending.status !== "queued" && error.ending.reason !== "approval");

/** Lets the user see how far an interrupted attempt got. */
async function saveUnfinishedWork(
  run: GoalRun,
  spec: AttemptSpec,
  ports: AttemptPorts,
  state: RetryState,
): Promise<void> {
  // Work that has not been measured must not replace a measured gain.
  if (spec.subtask || spec.metric?.best || ports.deadline.aborted) return;
  const tree = await findUnfinishedTree(spec, ports);
  if (tree) await saveBestWork(run, await chooseBetterTree(run, state, tree, { hasRegression: false }));
}
