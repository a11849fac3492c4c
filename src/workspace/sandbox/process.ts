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
  /** A file that receives the output, up to `MAX_OUTPUT_FILE_BYTES`. */
  spillTo?: string;
  input?: string;
  /** Return about this many characters of standard output as `stdout`. `output` then holds only standard error. */
  keepStdout?: number;
  /** Streams to connect to standard input and output. `output` then holds only standard error. */
  pipes?: { input: Readable; output: Writable };
}

export interface ProcessResult {
  /** Null if the process was killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** Standard output and error together. If `clipped` is true, the middle is left out. */
  output: string;
  clipped: boolean;
  stdout?: string;
}

// A shell script that runs its arguments next to a watcher. The watcher waits on descriptor 3, which closes when goald
// dies, even by SIGKILL. It then kills the whole process group.
export const KILL_WITH_PARENT_SCRIPT = '(read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-';
const DRAIN_MS = 500;

/** Runs a program in its own process group, and kills that group before returning. Throws only when aborted. */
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
    // The group has already exited.
  }
}
