import { nextStepsOf } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Paths } from "../../base/paths.ts";
import type { Goal, GoalConfig } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";
import { readSecrets } from "../goals/goal-config.ts";
import type { DaemonConnection } from "./connection.ts";
import { ensureDaemon } from "./lifecycle.ts";

/**
 * Queues a goal by `write`. The keys go first: in the other order, the goal could start on stale ones.
 * `followers` are goals that `write` queues along with it.
 */
export async function queueWithKeys<Result>(
  paths: Paths,
  caller: Caller,
  config: GoalConfig,
  write: () => Result,
  { keep = false, followers = [] }: { keep?: boolean; followers?: GoalConfig[] } = {},
): Promise<Result> {
  const secrets = readSecrets(paths, caller, config);
  const warnOfDelay = (error: Error) =>
    caller.warn(`${error.message}\nThe work is kept, and runs once a daemon does.`, nextStepsOf(error));

  const daemon = await ensureDaemon(paths, caller).catch(warnOfDelay);
  if (daemon?.isForeground && daemon.pid !== process.pid)
    caller.warn(
      `Process ${daemon.pid} runs one goal with --no-daemon. Other work waits for its end, and then for a daemon.`,
      [nextStep("To start one then", "startDaemon")],
    );

  try {
    await daemon?.request({ type: "handover", name: config.handover, secrets, keep }).catch(warnOfDelay);
    for (const each of followers)
      await daemon
        ?.request({ type: "handover", name: each.handover, secrets: readSecrets(paths, caller, each), keep: true })
        .catch(warnOfDelay);
    const result = write();
    await daemon?.request({ type: "wake" }).catch(warnOfDelay);
    return result;
  } finally {
    daemon?.close();
  }
}

/** Lends the daemon this shell's keys if it has none for the goal, and asks for the goal's news. */
export async function subscribeToGoal(
  paths: Paths,
  caller: Caller,
  goal: Goal,
  daemon: DaemonConnection,
): Promise<DaemonConnection> {
  await daemon.request({
    type: "handover",
    name: goal.spec.handover,
    secrets: readSecrets(paths, caller, goal.spec),
    keep: true,
  });
  await daemon.request({ type: "follow", goalId: goal.id });
  await daemon.request({ type: "wake" });
  return daemon;
}
