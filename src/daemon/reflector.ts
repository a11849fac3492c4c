import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import { findPendingReflection, finishReflection } from "../state/memory/feedback.ts";
import { createPassLoop, type PassLoop } from "./alarm.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

const RETRY_MS = 60_000;

interface ReflectorDeps {
  app: App;
  caller: Caller;
  keys: KeyStore;
  log: DaemonLog;
  onFinished(): void;
}

/** Learns from the reasons that the user gave for discarding results. The next daemon repeats one that is cut short. */
export function createReflector({ app, caller, keys, log, onFinished }: ReflectorDeps): PassLoop {
  const { store } = app;

  async function pass(): Promise<null> {
    for (let next = findPendingReflection(store); next && !caller.signal.aborted; next = findPendingReflection(store)) {
      const { goalId, why } = next;
      const goal = requireGoal(store, goalId);
      const { learnFromDiscard } = await import("../operations/learnings/learn-from-discard.ts");
      // Without a key no model answers, and the reason itself is kept.
      const env = { ...goal.spec.env, ...(await keys.resolve(goal.spec).catch(() => ({}))) };
      await learnFromDiscard(app, { ...caller, folder: goal.project, env }, goal, why);
      store.write(() => finishReflection(store, goalId, why));
      onFinished();
    }
    return null;
  }
  return createPassLoop(pass, RETRY_MS, (error) => log(`learning from a discard is held up: ${error}`));
}
