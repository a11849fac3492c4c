import { askForLearnings } from "../../agent/reflect.ts";
import { readDiffExcerpt } from "../../attempt/validators/review/excerpt.ts";
import { errorMessage } from "../../base/errors.ts";
import { describeFinding, isMet } from "../../checks/check.ts";
import { explainFailure } from "../../checks/explain.ts";
import { ModelError } from "../../models/model.ts";
import { isWorthKeeping } from "../../state/memory/screen.ts";
import { type Ending, Halt, isRealFailure } from "../../state/queue/ending.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import { readEvents } from "../../state/trace/log.ts";
import type { AcceptedAttempt } from "../attempts/make-attempt.ts";
import { collectAimedProblems } from "../reuse/fingerprint.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { digestEnvironment } from "./environment.ts";
import { keepExample } from "./examples.ts";
import { findRejections, summarizeForReflector } from "./goal-summary.ts";
import { collectTriggers, mayLearn } from "./recall.ts";
import { listTrustedRemembered } from "./remembered.ts";
import { keepRules } from "./rules.ts";
import { storeLearnings } from "./store-learnings.ts";

const MAX_REMEMBERED = 3;

/**
 * Stores the goal's rules, its example and what agents asked to remember.
 * Also runs the reflector if an attempt was rejected or the user added a note.
 */
export async function learnFromSuccess(run: GoalRun, { work }: AcceptedAttempt): Promise<void> {
  const { goal, store, ports, writer, context } = run;
  const { workspaceConfig, start } = context;
  if (!mayLearn(goal)) return;

  await keepRules(run, work.tree);
  await keepExample(run, work);

  const drafts = listTrustedRemembered(writer)
    .filter(({ text }) => isWorthKeeping(text))
    .slice(-MAX_REMEMBERED);
  if (drafts.length) {
    const origin = await describeOrigin(run);
    writer.write(() => storeLearnings(store, { ...goal, result: writer.result() }, "worker", drafts, origin));
  }

  // A revision also has the notes of the goal that it revises, and those were learned from then.
  const inherited = goal.spec.revision && goal.revisesId ? listGoalNotes(store, goal.revisesId).length : 0;
  const hasNewNote = ports.notes().length > inherited;
  if (!findRejections(readEvents(store, goal.id)).length && !hasNewNote) return;

  const { revision } = goal.spec;
  const diff = await readDiffExcerpt(workspaceConfig, revision?.tree ?? start, work.tree);
  const cause =
    revision && hasNewNote
      ? "The user saw a first result, and asked for this revision in their last addition. Learn what they want in general. "
      : "";
  await runReflector(run, { outcome: `${cause}It was accepted. The worker said: ${work.report}`, diff });
}

export async function learnFromFailure(run: GoalRun, ending: Ending): Promise<void> {
  if (!mayLearn(run.goal) || !isRealFailure(ending)) return;

  // After a guard violation the agent's reports cannot be trusted, and there is no accepted result to compare them
  // with.
  const rejections = findRejections(readEvents(run.store, run.goal.id));
  if (!rejections.length || rejections.some(({ by }) => by === "guard")) return;
  await runReflector(run, { outcome: `It failed, so nothing that was tried is known to work. ${ending.message}` });
}

/**
 * Asks a model for learnings, once per round. A cap or a provider fault here causes a warning and does not fail the
 * goal.
 */
async function runReflector(run: GoalRun, end: { outcome: string; diff?: string }): Promise<void> {
  const { goal, store, ports, writer, context } = run;
  const { start } = context;
  const reflected = ports.checkpoints(`reflected-${goal.spec.round}`);
  if (reflected.steps.length || !goal.spec.model || goal.spec.request.run) return;

  const findings = (await collectAimedProblems(context, start)).flatMap(({ problems }) =>
    problems.slice(0, 4).map(describeFinding),
  );
  const origin = await describeOrigin(run);
  const summary = ports.redact(summarizeForReflector(store, goal, { ...end, findings, output: describeFailures(run) }));
  try {
    await askForLearnings(summary, { ask: ports.ask, signal: ports.deadline }, (drafts) => {
      storeLearnings(store, { ...goal, result: writer.result() }, "reflector", ports.redact(drafts), origin);
      reflected.add(true);
    });
  } catch (error) {
    if (!(error instanceof Halt || error instanceof ModelError)) throw error;
    const why =
      error instanceof Halt
        ? `no ${error.ending.reason === "rate_limit" ? "answer came" : "budget was left"}`
        : errorMessage(error);
    ports.record({ type: "warning", message: `The reflector did not run: ${why}` });
  }
}

async function describeOrigin(run: GoalRun) {
  const { symptoms } = await collectTriggers(run.context, run.context.start);
  return { symptoms: run.ports.redact(symptoms), environment: await digestEnvironment(run) };
}

/** The feedback and the failing checks' findings of the last rejected attempts. */
function describeFailures({ ports, context }: GoalRun): string {
  const states = ports
    .checkpoints("progress")
    .steps.filter(({ feedback }) => feedback)
    .slice(-2);
  const texts = states.flatMap(({ feedback, from }) => [
    feedback,
    ...context.checks.flatMap((check) => {
      const result = check.role !== "watched" && context.findResult(check, from);
      return result && !isMet(check, result) ? explainFailure(check, result) : [];
    }),
  ]);
  return [...new Set(texts)].join("\n");
}
