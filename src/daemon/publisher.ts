import { errorMessage, nextStepsOf } from "../base/errors.ts";
import type { FormatMessage } from "../base/next-step.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import { createPullRequestNotice } from "../state/notices/notice.ts";
import { queueNotice } from "../state/notices/outbox.ts";
import type { Goal } from "../state/queue/goal.ts";
import { dropPullRequest, findNextPullRequest, recordPullRequestFailure } from "../state/queue/pull-requests.ts";
import { createEnvRedactor } from "../state/trace/redact.ts";
import { GitError } from "../workspace/git/git.ts";
import { createPassLoop, type PassLoop } from "./alarm.ts";
import type { KeyStore } from "./key-store.ts";
import type { DaemonLog } from "./log.ts";

interface PublisherDeps {
  app: App;
  caller: Caller;
  keys: KeyStore;
  log: DaemonLog;
  formatMessage: FormatMessage;
  /** Set when the daemon serves a single goal. That daemon exits soon, so a failure is not retried. */
  only?(): number;
  onAttempted(): void;
}

const RETRY_MS = 20_000;

/**
 * Opens pull requests for the goals that asked for one, one at a time. The caller's signal aborts the current request,
 * and the next daemon repeats it.
 */
export function createPublisher(deps: PublisherDeps): PassLoop {
  const { app, caller, log, only, onAttempted } = deps;

  async function pass(): Promise<number | null> {
    while (!caller.signal.aborted) {
      const next = findNextPullRequest(app.store, only?.() ?? null);
      if (!next || next.dueAt > Date.now()) return next?.dueAt ?? null;

      const goal = requireGoal(app.store, next.goalId);
      if (!goal.result?.commit || goal.review?.action === "discarded") dropPullRequest(app.store, goal.id);
      else await publish(goal, deps);
      onAttempted();
    }
    return null;
  }
  return createPassLoop(pass, RETRY_MS, (error) => log(`pull requests are held up: ${error}`));
}

async function publish(goal: Goal, { app, caller, keys, log, only, formatMessage }: PublisherDeps): Promise<void> {
  const { store } = app;
  const { signal, warn } = caller;
  const [{ openPullRequest }, { GhError }] = await Promise.all([
    import("../operations/results/pull-request/open.ts"),
    import("../operations/results/pull-request/github.ts"),
  ]);

  let secrets = {};
  try {
    secrets = await keys.resolve(goal.spec);
    const env = { ...goal.spec.env, ...secrets };
    await openPullRequest(app, { folder: goal.project, env, signal, warn }, goal.id, {});
  } catch (error) {
    if (signal.aborted) return;

    const message = formatMessage(errorMessage(error), nextStepsOf(error));
    const why = createEnvRedactor(secrets)(message).replace(/(?<=:\/\/)[^\s/]+@/g, "");
    const mayRetry = !only && (error instanceof GitError || error instanceof GhError);
    log(`goal ${goal.id} has no pull request: ${why}`);
    store.write(() => {
      if (recordPullRequestFailure(store, goal.id, why, mayRetry))
        queueNotice(store, createPullRequestNotice(goal, why));
    });
  }
}
