import { UserError } from "../base/errors.ts";
import type { FormatMessage } from "../base/next-step.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { DaemonConnection } from "../operations/daemon-client/connection.ts";
import { wakeDaemon } from "../operations/daemon-client/lifecycle.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import type { GoalOptions } from "../operations/goals/options.ts";
import { type GoalOrigin, submitGoal } from "../operations/goals/submit.ts";
import { type Goal, isActive } from "../state/queue/goal.ts";
import { dropPullRequest } from "../state/queue/pull-requests.ts";
import { markCancelled } from "../state/queue/user-actions.ts";
import type { Event } from "../state/trace/event.ts";
import { AlreadyRunning, type Daemon, runDaemon } from "./run.ts";

/** Calls in flight reserve more of the daily cap than they spend. This is long enough for them to release the rest. */
const MAX_WAIT_MS = 60_000;

/**
 * Runs one goal and leaves no process behind. If no daemon is running, it hosts one in this process for that goal only.
 */
export class ForegroundRun {
  private readonly app: App;
  private readonly caller: Caller;
  private readonly formatMessage: FormatMessage;
  private daemon: Daemon | undefined;
  private goalId = 0;
  private isCancelled = false;

  constructor(app: App, caller: Caller, formatMessage: FormatMessage) {
    this.app = app;
    this.formatMessage = formatMessage;
    this.caller = Object.assign(caller, { hostDaemon: () => this.host() });
  }

  async submit(text: string, options: GoalOptions, origin: GoalOrigin): Promise<Goal> {
    if (options.untilMerged)
      throw new UserError("--until-merged needs a daemon that stays. Leave out --no-daemon, or use --pr.");

    const { app, caller } = this;
    const parent = options.after === undefined ? undefined : requireGoal(app.store, options.after);
    if (parent && parent.status !== "done")
      throw new UserError(`--no-daemon runs one goal, and goal ${parent.id} before it is ${parent.status}, not done.`);

    const running = await DaemonConnection.open(app.paths);
    running?.close();
    if (running && !running.isForeground)
      caller.warn(`A daemon is running already (process ${running.pid}), so it runs the goal, and stays.`);

    this.goalId = (await submitGoal(app, caller, text, options, origin)).id;
    if (this.isCancelled) await this.cancel();
    return requireGoal(app.store, this.goalId);
  }

  /** An interrupted goal is cancelled. If it stayed queued, the next daemon would run it when nobody expects that. */
  async cancel(): Promise<void> {
    const { app, goalId } = this;
    this.isCancelled = true;
    if (!goalId) return;

    if (!markCancelled(app.store, goalId)) dropPullRequest(app.store, goalId);
    await wakeDaemon(app.paths);
  }

  /** Whether the event says that the goal must wait for tomorrow's budget. A CI job should not wait that long. */
  waitsForTomorrow(event: Event): boolean {
    if (event.type !== "goal.waiting") return false;
    const { reason, resumeAt } = requireGoal(this.app.store, this.goalId);
    return reason === "daily_budget" && (resumeAt ?? 0) > Date.now() + MAX_WAIT_MS;
  }

  /** Resolves once the goal's processes have ended and its notices have been sent or have timed out. */
  async close(): Promise<void> {
    this.daemon?.stop();
    await this.daemon?.stopped;
  }

  private async host(): Promise<void> {
    if (this.daemon) return;
    try {
      const daemon = await runDaemon(this.caller.env, {
        isQuiet: true,
        formatMessage: this.formatMessage,
        only: () => this.goalId,
      });
      // If the user stopped this daemon, cancel the goal so that the next daemon does not resume it.
      const stopped = daemon.stopped.then(() => {
        if (this.goalId && isActive(requireGoal(this.app.store, this.goalId)))
          markCancelled(this.app.store, this.goalId);
        daemon.closeConnections();
        this.daemon = undefined;
      });
      this.daemon = { ...daemon, stopped };
    } catch (error) {
      if (!(error instanceof AlreadyRunning)) throw error;
    }
  }
}
