import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Environment } from "../config/environment.ts";
import { Output } from "./output.ts";

export interface ProcessOptions {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  signal: AbortSignal;
  /** A file for the whole output. */
  spillTo?: string;
}

export interface ProcessResult {
  /** Null when it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Standard output and error together; only both ends when `clipped`. */
  output: string;
  clipped: boolean;
}

// Descriptor 3 closes when the daemon dies, even by SIGKILL, and the watcher then ends the whole process group.
const WATCHED = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&- 2>&1';
const DRAIN_MS = 500;

/** Runs a program in its own process group, which is gone when this returns. Throws only when aborted. */
export async function runProcess(command: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, timeoutMs, signal, spillTo } = options;
  signal.throwIfAborted();

  const output = new Output(spillTo);
  const child = execa("/bin/sh", ["-c", WATCHED, "sh", ...command], {
    cwd,
    env,
    extendEnv: false,
    detached: true,
    stdio: ["ignore", "pipe", "ignore", "pipe"],
    buffer: false,
    reject: false,
  });
  if (child.pid === undefined) {
    output.end();
    return { exitCode: 127, timedOut: false, output: (await child).shortMessage ?? "", clipped: false };
  }

  const group = -child.pid;
  const stop = () => killGroup(group);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  signal.addEventListener("abort", stop);
  child.stdout.on("data", (chunk: Buffer) => output.add(chunk));

  const [exitCode] = (await once(child, "exit")) as [number | null];
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  stop();

  // A descendant that left the group can hold the pipe open for ever.
  await Promise.race([child, delay(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();

  const kept = output.end();
  signal.throwIfAborted();
  return { exitCode, timedOut, output: stripVTControlCharacters(kept.output), clipped: kept.clipped };
}

function killGroup(group: number): void {
  try {
    process.kill(group, "SIGKILL");
  } catch {
    // It is gone already.
  }
}
