import { UserError } from "../base/errors.ts";
import type { FormatMessage } from "../base/next-step.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { DaemonConnection } from "../operations/daemon-client/connection.ts";
import { wakeDaemon } from "../operations/daemon-client/lifecycle.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import type { GoalOptions } from "../operations/goals/options.ts";
import { submitGoal } from "../operations/goals/submit.ts";
import { type Goal, isActive } from "../state/queue/goal.ts";
import { dropPullRequest } from "../state/queue/pull-requests.ts";
import { markCancelled } from "../state/queue/user-actions.ts";
import type { Event } from "../state/trace/event.ts";
import { AlreadyRunning, type Daemon, runDaemon } from "./run.ts";

/** Enough for the calls in flight, which hold more of the daily cap than they will spend. */
const MAX_WAIT_MS = 60_000;

/** Takes one goal to its end and leaves nothing running: where its caller would start a daemon, it serves that goal itself. */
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

  async submit(text: string, options: GoalOptions): Promise<Goal> {
    const { app, caller } = this;
    const parent = options.after === undefined ? undefined : requireGoal(app.store, options.after);
    if (parent && parent.status !== "done")
      throw new UserError(`--no-daemon runs one goal, and goal ${parent.id} before it is ${parent.status}, not done.`);

    const running = await DaemonConnection.open(app.paths);
    running?.close();
    if (running && !running.isForeground)
      caller.warn(`A daemon is running already (process ${running.pid}), so it runs the goal, and stays.`);

    this.goalId = (await submitGoal(app, caller, text, options)).id;
    if (this.isCancelled) await this.cancel();
    return requireGoal(app.store, this.goalId);
  }

  /** A goal that was only left behind would be run by the next daemon, when nobody expects it. */
  async cancel(): Promise<void> {
    const { app, goalId } = this;
    this.isCancelled = true;
    if (!goalId) return;

    if (!markCancelled(app.store, goalId)) dropPullRequest(app.store, goalId);
    await wakeDaemon(app.paths);
  }

  /** Whether the goal has just begun to wait for tomorrow, which no job should sit through. */
  waitsForTomorrow(event: Event): boolean {
    if (event.type !== "goal.waiting") return false;
    const { reason, resumeAt } = requireGoal(this.app.store, this.goalId);
    return reason === "daily_budget" && (resumeAt ?? 0) > Date.now() + MAX_WAIT_MS;
  }

  /** Resolves once the goal's processes are gone and its notices have had their chance. */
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
      // If `goal daemon stop` ended it, the goal must not simply be taken up again.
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
