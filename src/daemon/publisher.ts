import type { Environment } from "../base/config/environment.ts";
import { errorMessage, nextStepsOf } from "../base/errors.ts";
import { type FormatMessage, nextStep } from "../base/next-step.ts";
import { withoutLogins } from "../base/text.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import { createPullRequestNotice } from "../state/notices/notice.ts";
import { queueNotice } from "../state/notices/outbox.ts";
import type { Goal } from "../state/queue/goal.ts";
import * as pullRequests from "../state/queue/pull-requests.ts";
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
  /** Set when the daemon serves a single goal. That daemon exits soon, so it neither retries nor polls. */
  only?(): number;
  onAttempted(): void;
}

const RETRY_MS = 20_000;

/**
 * Pushes the goals that asked for a pull request, and polls the open ones. It does one thing at a time, as GitHub asks.
 * The caller's signal aborts the current request, and the next daemon repeats it.
 */
export function createPublisher(deps: PublisherDeps): PassLoop {
  const { app, caller, log, only, onAttempted } = deps;

  async function pass(): Promise<number | null> {
    while (!caller.signal.aborted) {
      const toPush = pullRequests.findNextPullRequest(app.store, "pending", only?.() ?? null);
      const toPoll = only ? undefined : pullRequests.findNextPullRequest(app.store, "open");
      const next = toPush && toPush.dueAt <= (toPoll?.dueAt ?? Infinity) ? toPush : toPoll;
      if (!next || next.dueAt > Date.now()) return next?.dueAt ?? null;

      await (next === toPush ? publish : poll)(requireGoal(app.store, next.goalId), deps);
      onAttempted();
    }
    return null;
  }
  return createPassLoop(pass, RETRY_MS, (error) => log(`pull requests are held up: ${error}`));
}

async function publish(goal: Goal, deps: PublisherDeps): Promise<void> {
  const { app, caller, keys, log, only } = deps;
  const { store } = app;
  if (!goal.result?.commit || goal.review?.action === "discarded") return pullRequests.dropPullRequest(store, goal.id);

  const { openPullRequest } = await import("../operations/results/pull-request/open.ts");
  let secrets = keys.resolveRemote(goal.spec.handover);
  try {
    // The checks may run again, and they can need keys of their own.
    secrets = { ...(await keys.resolve(goal.spec)), ...secrets };
    await openPullRequest(app, asSubmitter(caller, goal, secrets), goal.id, {});
    pullRequests.dropPullRequest(store, goal.id);
  } catch (error) {
    if (caller.signal.aborted) return;

    const { why, isTemporary, retryAt } = await explainFailure(error, secrets, deps);
    log(`goal ${goal.id} did not reach its pull request: ${why}`);
    store.write(() => {
      const failure = { error: why, mayRetry: !only && isTemporary, notBefore: retryAt };
      const nextSteps = nextStepsOf(error).length ? [] : [nextStep("To try again", "openPullRequest", goal.id)];
      if (pullRequests.recordPullRequestFailure(store, goal.id, failure))
        queueNotice(store, createPullRequestNotice(goal, why, nextSteps));
    });
  }
}

async function poll(goal: Goal, deps: PublisherDeps): Promise<void> {
  const { app, keys, log } = deps;
  const { store } = app;
  const { openPullOnGitHub, pollPullRequest } = await import("../operations/results/pull-request/poll.ts");
  const pushed = pullRequests.findPushedVersion(store, goal);
  // A later version has gone to another branch, and that one is followed.
  if (pushed?.goalId !== goal.id) return pullRequests.forgetPullRequest(store, goal.id);

  const secrets = keys.resolveRemote(goal.spec.handover);
  const caller = asSubmitter(deps.caller, goal, secrets);
  let limitedUntil: number | undefined;
  try {
    const { github, number } = openPullOnGitHub(caller, pushed);
    pullRequests.recordPoll(store, goal.id, {
      isActive: await pollPullRequest(app, caller, goal, { github, number, pushed }),
    });
    limitedUntil = github.scarceUntil;
  } catch (error) {
    if (caller.signal.aborted) return;

    const { why, isTemporary, retryAt } = await explainFailure(error, secrets, deps);
    limitedUntil = retryAt;
    if (why !== pushed.error) log(`the pull request of goal ${goal.id} could not be polled: ${why}`);
    store.write(() => {
      pullRequests.recordPoll(store, goal.id, { error: why });
      if (pushed.following && !isTemporary && why !== pushed.error)
        queueNotice(store, createPullRequestNotice(goal, why, [nextStep("Then", "openPullRequest", goal.id)]));
    });
  }
  if (limitedUntil && pushed.url) pullRequests.postponePolls(store, new URL(pushed.url).host, limitedUntil);
}

const asSubmitter = ({ signal, warn }: Caller, { project, spec }: Goal, secrets: Environment): Caller => ({
  folder: project,
  env: { ...spec.env, ...secrets },
  isServer: true,
  signal,
  warn,
});

async function explainFailure(error: unknown, secrets: Environment, { formatMessage }: PublisherDeps) {
  const { GitHubError } = await import("../operations/github/client.ts");
  const message = formatMessage(errorMessage(error), nextStepsOf(error));
  return {
    why: withoutLogins(createEnvRedactor(secrets)(message)),
    isTemporary:
      error instanceof GitError ||
      (error instanceof GitHubError && (Boolean(error.retryAt) || (error.status ?? 500) >= 500)),
    retryAt: error instanceof GitHubError ? error.retryAt : undefined,
  };
}
