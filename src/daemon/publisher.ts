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
import { Alarm } from "./alarm.ts";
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

/** Opens pull requests for the goals that asked for one. It handles one at a time, alongside the running goals. */
export class Publisher {
  private readonly deps: PublisherDeps;
  private readonly alarm = new Alarm(() => this.wake());
  private passes = Promise.resolve();

  constructor(deps: PublisherDeps) {
    this.deps = deps;
  }

  wake(): void {
    this.passes = this.passes
      .then(() => this.pass())
      .catch((error: unknown) => {
        this.deps.log(`pull requests are held up: ${error}`);
        this.alarm.set(Date.now() + RETRY_MS);
      });
  }

  /** Waits for the current request, which the caller's signal has already aborted. The next daemon repeats it. */
  async stop(): Promise<void> {
    await this.passes;
    this.alarm.set(null);
  }

  private async pass(): Promise<void> {
    const { app, caller, only, onAttempted } = this.deps;

    while (!caller.signal.aborted) {
      const next = findNextPullRequest(app.store, only?.() ?? null);
      if (!next || next.dueAt > Date.now()) return this.alarm.set(next?.dueAt ?? null);

      const goal = requireGoal(app.store, next.goalId);
      if (!goal.result?.commit || goal.review?.action === "discarded") dropPullRequest(app.store, goal.id);
      else await this.publish(goal);
      onAttempted();
    }
  }

  private async publish(goal: Goal): Promise<void> {
    const { app, caller, keys, log, only, formatMessage } = this.deps;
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
}
