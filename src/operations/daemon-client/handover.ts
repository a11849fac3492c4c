import { listKeyAddresses, remoteVariables } from "../../base/config/environment.ts";
import { withEnvFile } from "../../base/config/stored-keys.ts";
import { nextStepsOf } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal, GoalConfig } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";
import { readSecrets } from "../goals/goal-config.ts";
import { DaemonConnection } from "./connection.ts";
import { ensureDaemon } from "./lifecycle.ts";
import type { DaemonRequest } from "./protocol.ts";

const createHandover = (
  paths: Paths,
  caller: Caller,
  config: GoalConfig,
  keep: boolean,
): Extract<DaemonRequest, { type: "handover" }> => ({
  type: "handover",
  name: config.handover,
  secrets: readSecrets(paths, caller, config),
  remote: remoteVariables(withEnvFile(paths, caller.env)),
  addresses: listKeyAddresses(config),
  keep,
});

/**
 * Sends the caller's keys to the daemon, calls `write` to queue the work, and wakes the daemon. The keys go first,
 * because otherwise the goal could start with stale ones. `followers` are other goals that `write` queues. With `keep`,
 * keys that the daemon already holds are not replaced.
 */
export async function queueWithKeys<Result>(
  paths: Paths,
  caller: Caller,
  config: GoalConfig,
  write: () => Result,
  { keep = false, followers = [] }: { keep?: boolean; followers?: GoalConfig[] } = {},
): Promise<Result> {
  const handover = createHandover(paths, caller, config, keep);
  const warnOfDelay = (error: Error) =>
    caller.warn(`${error.message}\nThe work is kept, and runs once a daemon does.`, nextStepsOf(error));

  const daemon = await ensureDaemon(paths, caller).catch(warnOfDelay);
  if (daemon?.isForeground && daemon.pid !== process.pid)
    caller.warn(
      `Process ${daemon.pid} runs one goal with --no-daemon. Other work waits for its end, and then for a daemon.`,
      [nextStep("To start one then", "startDaemon")],
    );

  try {
    await daemon?.request(handover).catch(warnOfDelay);
    for (const each of followers) await daemon?.request(createHandover(paths, caller, each, true)).catch(warnOfDelay);
    const result = write();
    await daemon?.request({ type: "wake" }).catch(warnOfDelay);
    return result;
  } finally {
    daemon?.close();
  }
}

/** Gives the daemon the login with which the caller has just reached a goal's pull request, so that it can poll that. */
export async function handOverLogin(
  paths: Paths,
  caller: Caller,
  config: GoalConfig,
  { startsDaemon }: { startsDaemon: boolean },
): Promise<void> {
  const daemon = await (startsDaemon ? ensureDaemon(paths, caller) : DaemonConnection.open(paths));
  await daemon?.request({ ...createHandover(paths, caller, config, true), replacesRemote: true });
  await daemon?.request({ type: "wake" });
  daemon?.close();
}

/** Subscribes to a goal's events, and gives the daemon the caller's keys if it has none for that goal. */
export async function subscribeToGoal(
  paths: Paths,
  caller: Caller,
  goal: Goal,
  daemon: DaemonConnection,
): Promise<DaemonConnection> {
  await daemon.request(createHandover(paths, caller, goal.spec, true));
  await daemon.request({ type: "follow", goalId: goal.id });
  await daemon.request({ type: "wake" });
  return daemon;
}
