import { askForLearnings, type ProposedLearning } from "../../agent/reflect.ts";
import { readDiffExcerpt } from "../../attempt/validators/review/excerpt.ts";
import { summarizeForReflector } from "../../coordinator/learning/goal-summary.ts";
import { storeLearnings } from "../../coordinator/learning/store-learnings.ts";
import { MAX_LEARNING_LENGTH } from "../../state/memory/learning.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { createEnvRedactor } from "../../state/trace/redact.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { readSecrets } from "../goals/goal-config.ts";
import { openGoalRepository } from "../results/change.ts";
import { openGoalModel } from "./goal-model.ts";

const REFLECTION_TIMEOUT_MS = 120_000;

/**
 * Asks the reflector to learn from the user's reason for a discard. If no model answers, the reason itself is stored.
 */
export async function learnFromDiscard(app: App, caller: Caller, goal: Goal, why: string): Promise<void> {
  const { paths, store } = app;
  const redact = createEnvRedactor(readSecrets(paths, caller, goal.spec));
  const checkCommands =
    goal.result?.checks.filter(({ role }) => role !== "watched").map(({ command }) => command) ?? [];
  const signal = AbortSignal.any([caller.signal, AbortSignal.timeout(REFLECTION_TIMEOUT_MS)]);

  const askReflector = async () => {
    const ask = await openGoalModel(app, caller, goal, signal);
    if (!ask) return false;

    const { commit } = goal.result ?? {};
    const repository = openGoalRepository(paths, caller, goal);
    const diff = commit ? await readDiffExcerpt({ repository }, goal.spec.snapshot.commit, commit) : "";
    const account = summarizeForReflector(store, goal, { diff, outcome: `The user turned the result down: ${why}` });
    const saveDrafts = (drafts: ProposedLearning[]) =>
      storeLearnings(store, goal, "reflector", redact(drafts), { symptoms: checkCommands });
    await askForLearnings(redact(account), { ask, signal }, saveDrafts);
    return true;
  };
  if (await askReflector().catch(() => false)) return;
  caller.signal.throwIfAborted();

  const text = `A result for "${goal.text.slice(0, 100)}" was turned down: ${why}`.slice(0, MAX_LEARNING_LENGTH);
  store.write(() => storeLearnings(store, goal, "reflector", [{ text }], { symptoms: checkCommands }));
}
