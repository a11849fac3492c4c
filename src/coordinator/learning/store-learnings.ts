import type { ProposedLearning } from "../../agent/reflect.ts";
import { listLearningsSeenBy } from "../../state/memory/exposures.ts";
import { addOrMergeLearning } from "../../state/memory/learn.ts";
import { type Learning, MAX_LEARNING_LENGTH } from "../../state/memory/learning.ts";
import type { Goal } from "../../state/queue/goal.ts";
import type { Store } from "../../state/store/store.ts";
import { appendEvent, readEvents } from "../../state/trace/log.ts";
import { metEnvironmentProblem } from "./environment.ts";

const MAX_TRIGGER_LENGTH = 100;

/**
 * Stores learnings. The goal's text and `symptoms` are added as triggers, so that a similar goal recalls them. A learning
 * about the environment is tied to the digest `environment`, if there is one. The user's feedback has none.
 */
export function storeLearnings(
  store: Store,
  goal: Goal,
  source: Learning["source"],
  drafts: ProposedLearning[],
  { symptoms, environment }: { symptoms: string[]; environment?: string },
) {
  const origin = { project: goal.project, team: goal.result?.team ?? null, source, sourceGoalId: goal.id };
  const goalTriggers = [...symptoms.slice(0, 5), goal.text].filter((trigger) => trigger.length <= MAX_TRIGGER_LENGTH);
  const hadSetupProblem = Boolean(environment) && metEnvironmentProblem(readEvents(store, goal.id));

  const shown = listLearningsSeenBy(store, goal.id);

  // The length is checked again here, because masking a secret can make a text longer.
  for (const { isAboutEnvironment = hadSetupProblem, ...draft } of drafts.filter(
    ({ text }) => text.length <= MAX_LEARNING_LENGTH,
  )) {
    const own = {
      ...draft,
      replaces: shown.find((id) => id === draft.replaces),
      triggers: [...(draft.triggers ?? []), ...goalTriggers],
      environment: isAboutEnvironment ? environment : undefined,
    };
    const { learning, isNew } = addOrMergeLearning(store, own, origin, goal.spec.settings.memory.limit) ?? {};
    if (learning && isNew)
      appendEvent(store, goal.id, { type: "memory.learned", learningId: learning.id, text: learning.text });
  }
}
