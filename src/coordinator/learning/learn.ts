import { askForLearnings } from "../../agent/reflect.ts";
import { readDiffExcerpt } from "../../attempt/validators/review/excerpt.ts";
import { errorMessage } from "../../base/errors.ts";
import { describeFinding } from "../../checks/check.ts";
import { ModelError } from "../../models/model.ts";
import { addOrMergeLearning } from "../../state/memory/learn.ts";
import { type Learning, type LearningDraft, MAX_LEARNING_LENGTH } from "../../state/memory/learning.ts";
import { isWorthKeeping } from "../../state/memory/screen.ts";
import { type Ending, Halt, isRealFailure } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import type { Store } from "../../state/store/store.ts";
import { appendEvent, readEvents } from "../../state/trace/log.ts";
import type { AcceptedAttempt } from "../attempts/make-attempt.ts";
import { collectAimedProblems } from "../reuse/fingerprint.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { findRejections, summarizeForReflector } from "./goal-summary.ts";
import { collectTriggers } from "./recall.ts";
import { listTrustedRemembered } from "./remembered.ts";

const MAX_REMEMBERED = 3;
const MAX_TRIGGER_LENGTH = 100;

const mayLearn = ({ spec }: Goal) => spec.request.memory && (spec.trial?.learns ?? true);

/**
 * Stores what agents asked to remember. Also runs the reflector if an attempt was rejected or the user added a note.
 */
export async function learnFromSuccess(run: GoalRun, { work }: AcceptedAttempt): Promise<void> {
  const { goal, store, ports, writer, context } = run;
  const { workspaceConfig, start } = context;
  if (!mayLearn(goal)) return;

  const drafts = listTrustedRemembered(writer)
    .filter(isWorthKeeping)
    .slice(-MAX_REMEMBERED)
    .map((text) => ({ text }));
  if (drafts.length) {
    const { symptoms } = await collectTriggers(context, start);
    writer.write(() =>
      storeLearnings(store, { ...goal, result: writer.result() }, "worker", drafts, ports.redact(symptoms)),
    );
  }

  if (!findRejections(readEvents(store, goal.id)).length && !ports.notes().length) return;
  const diff = await readDiffExcerpt(workspaceConfig, start, work.tree);
  await runReflector(run, { outcome: `It was accepted. The worker said: ${work.report}`, diff });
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
  const { symptoms } = await collectTriggers(context, start);
  const summary = ports.redact(summarizeForReflector(store, goal, { ...end, findings }));
  try {
    await askForLearnings(summary, { ask: ports.ask, signal: ports.deadline }, (drafts) => {
      storeLearnings(
        store,
        { ...goal, result: writer.result() },
        "reflector",
        ports.redact(drafts),
        ports.redact(symptoms),
      );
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

/** Stores learnings. The goal's text and `symptoms` are added as triggers, so that a similar goal recalls them. */
export function storeLearnings(
  store: Store,
  goal: Goal,
  source: Learning["source"],
  drafts: LearningDraft[],
  symptoms: string[],
) {
  const origin = { project: goal.project, team: goal.result?.team ?? null, source, sourceGoalId: goal.id };
  const goalTriggers = [...symptoms.slice(0, 5), goal.text].filter((trigger) => trigger.length <= MAX_TRIGGER_LENGTH);

  // The length is checked again here, because masking a secret can make a text longer.
  for (const draft of drafts.filter(({ text }) => text.length <= MAX_LEARNING_LENGTH)) {
    const triggers = [...(draft.triggers ?? []), ...goalTriggers];
    const { learning, isNew } =
      addOrMergeLearning(store, { ...draft, triggers }, origin, goal.spec.settings.memory.limit) ?? {};
    if (learning && isNew)
      appendEvent(store, goal.id, { type: "memory.learned", learningId: learning.id, text: learning.text });
  }
}
