import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import type { Environment } from "../../base/config/environment.ts";
import { OutputBuffer } from "./output-buffer.ts";

export interface ProcessOptions {
  cwd: string;
  env: Environment;
  timeoutMs: number;
  signal: AbortSignal;
  /** A file for the whole output. */
  spillTo?: string;
  input?: string;
  /** Keep up to this much of standard output apart, as `stdout`, and leave only standard error in `output`. */
  keepStdout?: number;
  /** Connects standard input and output to a peer, and leaves only standard error in `output`. */
  pipes?: { input: Readable; output: Writable };
}

export interface ProcessResult {
  /** Null when it was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Standard output and error together; only both ends when `clipped`. */
  output: string;
  clipped: boolean;
  stdout?: string;
}

// Descriptor 3 closes when the daemon dies, even by SIGKILL, and the watcher then ends the whole process group.
export const KILL_WITH_PARENT_SCRIPT = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const DRAIN_MS = 500;

/** Runs a program in its own process group, which is gone when this returns. Throws only when aborted. */
export async function runProcess(command: string[], options: ProcessOptions): Promise<ProcessResult> {
  const { cwd, env, timeoutMs, signal, spillTo, input, keepStdout, pipes } = options;
  const isSplit = keepStdout || pipes;
  signal.throwIfAborted();

  const output = new OutputBuffer(spillTo);
  const child = execa(
    "/bin/sh",
    ["-c", isSplit ? KILL_WITH_PARENT_SCRIPT : `${KILL_WITH_PARENT_SCRIPT} 2>&1`, "sh", ...command],
    {
      cwd,
      env,
      extendEnv: false,
      detached: true,
      stdio: [input === undefined && !pipes ? "ignore" : "pipe", "pipe", "pipe", "pipe"],
      buffer: false,
      reject: false,
    },
  );
  if (child.pid === undefined) {
    output.end();
    return { exitCode: 127, timedOut: false, output: (await child).shortMessage ?? "", clipped: false };
  }

  const group = -child.pid;
  const stop = () => killProcessGroup(group);
  let timedOut = false;
  const timer = setTimeout(() => {
    timedOut = true;
    stop();
  }, timeoutMs);
  signal.addEventListener("abort", stop);

  let stdout = "";
  child.stdin?.on("error", () => {});
  if (pipes && child.stdin) {
    pipes.input.pipe(child.stdin);
    child.stdout.pipe(pipes.output);
  } else child.stdin?.end(input);
  (isSplit ? child.stderr : child.stdout).on("data", (chunk: Buffer) => output.add(chunk));
  if (keepStdout) {
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      if (stdout.length < keepStdout) stdout += text;
    });
  }

  const [exitCode] = (await once(child, "exit")) as [number | null];
  clearTimeout(timer);
  signal.removeEventListener("abort", stop);
  stop();

  // A descendant that left the group can hold the pipe open for ever.
  await Promise.race([child, delay(DRAIN_MS, undefined, { ref: false })]);
  for (const stream of child.stdio) stream?.destroy();

  const kept = output.end();
  signal.throwIfAborted();
  return {
    exitCode,
    timedOut,
    output: stripVTControlCharacters(kept.output),
    clipped: kept.clipped,
    ...(keepStdout && { stdout }),
  };
}

export function killProcessGroup(group: number, signal: NodeJS.Signals = "SIGKILL"): void {
  try {
    process.kill(group, signal);
  } catch {
    // It is gone already.
  }
}
