import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { packageFile } from "../../base/package-files.ts";
import type { Paths } from "../../base/paths.ts";
import { runDaemon } from "../../daemon/run.ts";
import type { Caller } from "../../operations/caller.ts";
import { readDaemonStatus } from "../../operations/daemon-client/lifecycle.ts";

/** A scenario's own daemon, in its scratch state. */
export interface ScratchDaemon {
  isAlive(): boolean;
  /** Kills the daemon with SIGKILL. */
  crash(): Promise<void>;
  stop(): Promise<void>;
}

export const POLL_MS = 15;

export async function startDaemonInProcess({ env }: Caller): Promise<ScratchDaemon> {
  const daemon = await runDaemon(env, { isQuiet: true });
  return {
    isAlive: () => true,
    crash: () => Promise.reject(new Error("Only a scenario with a `restart` step can crash.")),
    async stop() {
      daemon.stop();
      await daemon.stopped;
      daemon.closeConnections();
    },
  };
}

export async function startDaemonProcess(paths: Paths, caller: Caller): Promise<ScratchDaemon> {
  const args = [packageFile("dist/goal.js"), "daemon", "run"];
  const child = spawn(process.execPath, args, { cwd: "/", env: caller.env, stdio: "ignore" });
  const exited = once(child, "exit");
  const isAlive = () => child.exitCode === null && child.signalCode === null;
  const end = async (signal: NodeJS.Signals) => {
    child.kill(signal);
    await exited;
  };

  try {
    while (!(await readDaemonStatus(paths)).running) {
      if (!isAlive()) throw new Error("The daemon did not start.");
      await delay(POLL_MS, undefined, { signal: caller.signal });
    }
  } catch (error) {
    await end("SIGKILL");
    throw error;
  }
  return { isAlive, crash: () => end("SIGKILL"), stop: () => end("SIGTERM") };
}
