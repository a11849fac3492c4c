import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import { type Goal, isActive } from "../../state/queue/goal.ts";
import { findPullRequest } from "../../state/queue/pull-requests.ts";
import { isDiskFull } from "../../state/store/faults.ts";
import { markerFile, type Store } from "../../state/store/store.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents } from "../../state/trace/log.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { DaemonConnection } from "../daemon-client/connection.ts";
import { subscribeToGoal } from "../daemon-client/handover.ts";
import { ensureDaemon } from "../daemon-client/lifecycle.ts";
import { requireGoal } from "./lookup.ts";

/**
 * Passes a goal's past and new events to `show` until the goal is done, failed, blocked or cancelled. With `timeoutMs`,
 * it also returns the goal's current state when that time has passed or the caller aborts.
 */
export async function followGoal(
  app: App,
  caller: Caller,
  id: string | number,
  show: (event: LoggedEvent) => void,
  timeoutMs?: number,
): Promise<Goal> {
  let seen = 0;
  let daemon: DaemonConnection | undefined;
  let wasFull = false;

  const ended = new AbortController();
  let hasTimedOut = false;
  if (timeoutMs !== undefined) {
    const stopWaiting = () => {
      hasTimedOut = true;
      daemon?.close();
    };
    delay(timeoutMs, undefined, { signal: AbortSignal.any([caller.signal, ended.signal]) }).then(
      stopWaiting,
      stopWaiting,
    );
  }

  try {
    for (;;) {
      // The goal is read before its events, so that its final events cannot be missed.
      const goal = requireGoal(app.store, id);
      const hasEnded = !isActive(goal) && !isOpeningPullRequest(app.store, goal);
      for (const event of readEvents(app.store, goal.id, seen)) {
        show(event);
        seen = event.seq;
      }
      if (hasEnded || hasTimedOut) return goal;

      // The daemon cannot report a full disk, because it has no room to write the event.
      const isFull = isDiskFull(app.paths.state);
      if (isFull && !wasFull) caller.warn(`The disk is full. Goal ${goal.id} goes on once there is room.`);
      wasFull = isFull;

      const wasStopped: boolean | undefined = daemon?.isStopping && !daemon.isForeground && !caller.hostDaemon;
      if (daemon && !daemon.isClosed) await daemon.nextMessage();
      else {
        const next = await (wasStopped
          ? waitForDaemon(app.paths, caller, goal, () => hasTimedOut)
          : ensureDaemon(app.paths, caller));
        if (next) daemon = await subscribeToGoal(app.paths, caller, goal, next);
      }
    }
  } finally {
    ended.abort();
    daemon?.close();
  }
}

/** Whether the first attempt to open the goal's pull request is still under way. Followers wait for its outcome. */
function isOpeningPullRequest(store: Store, goal: Goal): boolean {
  const pullRequest = findPullRequest(store, goal);
  return pullRequest?.status === "pending" && !pullRequest.error && goal.review?.action !== "discarded";
}

/**
 * Waits for someone to start the daemon again. A follower restarts a daemon that crashed, but not one that was stopped.
 */
async function waitForDaemon(
  paths: Paths,
  { warn }: Caller,
  goal: Goal,
  hasTimedOut: () => boolean,
): Promise<DaemonConnection | null> {
  warn(`The daemon was stopped.`, [nextStep(`To let goal ${goal.id} go on`, "startDaemon")]);
  for (;;) {
    const daemon = await DaemonConnection.open(paths);
    if (daemon || hasTimedOut()) return daemon;

    // The marker file is checked and not the database, which is briefly absent during a restore.
    if (!existsSync(markerFile(paths.state)))
      throw new UserError(`The queue in ${paths.state} was deleted, and goal ${goal.id} with it. Queue it anew.`);
    await delay(250);
  }
}
