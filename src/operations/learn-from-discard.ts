import { reflect } from "../agent/reflect.ts";
import { accountOf } from "../coordinator/learning/account.ts";
import { keepLearnings } from "../coordinator/learning/learn.ts";
import { type Draft, LONGEST_LEARNING } from "../memory/learning.ts";
import type { Goal } from "../queue/goal.ts";
import { redactorFor } from "../trace/redact.ts";
import { readableDiff } from "../validators/reviewer.ts";
import type { Caller } from "./caller.ts";
import { secretsOf } from "./circumstances.ts";
import { modelOf } from "./direct-model.ts";
import { repositoryOf } from "./read.ts";

const PATIENCE_MS = 30_000;

/** Learns from why a result was turned down. With no model to ask, the reason itself is kept. */
export async function learnFromDiscard(caller: Caller, goal: Goal, why: string): Promise<void> {
  const { store } = caller;
  const redact = redactorFor(secretsOf(caller, goal.spec));
  const signs = goal.result?.checks.filter(({ role }) => role !== "watched").map(({ command }) => command) ?? [];
  const signal = AbortSignal.any([caller.signal, AbortSignal.timeout(PATIENCE_MS)]);

  const reflected = async () => {
    const ask = await modelOf(caller, goal, signal);
    if (!ask) return false;

    const { commit } = goal.result ?? {};
    const repository = repositoryOf(caller, goal);
    const diff = commit ? (await readableDiff({ repository }, goal.spec.snapshot.commit, commit)).text : "";
    const account = accountOf(store, goal, { diff, outcome: `The user turned the result down: ${why}` });
    const keep = (drafts: Draft[]) => keepLearnings(store, goal, "reflector", redact(drafts), signs);
    await reflect(redact(account), { ask, signal }, keep);
    return true;
  };
  if (await reflected().catch(() => false)) return;

  const text = `A result for "${goal.text.slice(0, 100)}" was turned down: ${why}`.slice(0, LONGEST_LEARNING);
  store.write(() => keepLearnings(store, goal, "reflector", [{ text }], signs));
}
