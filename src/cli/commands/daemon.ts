import { type DaemonStatus, daemonStatus, startDaemon, stopDaemon } from "../../operations/daemon.ts";
import type { Door } from "../door.ts";

const print = ({ answer }: Door, status: DaemonStatus) =>
  answer(status, () =>
    status.running ? `The daemon is running as process ${status.pid}.` : "The daemon is not running.",
  );

export const start = async (door: Door) => print(door, await startDaemon(door.caller));
export const stop = async (door: Door) => print(door, await stopDaemon(door.caller));
export const status = async (door: Door) => print(door, await daemonStatus(door.caller));

export async function restart(door: Door): Promise<void> {
  await stopDaemon(door.caller);
  await start(door);
}

export async function run({ caller, answer }: Door): Promise<void> {
  const { runDaemon } = await import("../../daemon/run.ts");
  await runDaemon(caller.paths, caller.env);
  await answer({ running: false, pid: null }, () => "");
  // Open lines to followers would keep the process alive; closing them by exiting tells them that it is gone.
  process.exit(0);
}
