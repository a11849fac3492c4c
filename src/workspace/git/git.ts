import { spawn } from "node:child_process";
import { UserError } from "../../base/errors.ts";
import { decodeNames, nulSeparated } from "./file-names.ts";

export interface GitOptions {
  input?: string | Buffer;
  env?: NodeJS.ProcessEnv;
  timeoutMs?: number;
  signal?: AbortSignal;
  /** Receives what a command that succeeded wrote to standard error. */
  onMessages?(text: string): void;
}

export interface Git {
  (args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
  /** Splits the output at NUL bytes, for commands given `-z`. */
  list(args: string[], options?: GitOptions): Promise<string[]>;
}

export class GitError extends Error {
  /** Git's own error message. */
  readonly reason: string;
  /** What git had printed to standard output. */
  readonly output: Buffer;

  constructor(command: string, reason: string, output: Buffer) {
    super(`git ${command} failed: ${reason}`);
    this.reason = reason;
    this.output = output;
  }
}

/** For `.catch()`: gives `fallback` if git failed, and rethrows any other error. */
export const onGitError =
  <Value>(fallback: Value) =>
  (error: unknown): Value => {
    if (error instanceof GitError) return fallback;
    throw error;
  };

// Stops git from running hooks, monitors or garbage collection, whatever the repository's settings say.
const SAFE_CONFIG_FLAGS = [
  "core.hooksPath=/dev/null",
  "core.fsmonitor=false",
  "core.splitIndex=false",
  "core.safecrlf=false",
  "core.fsync=loose-object,reference",
  "gc.auto=0",
].flatMap((setting) => ["-c", setting]);

const TIMEOUT_MS = 10 * 60_000;

/** Runs git in the user's repository, with the user's settings. */
export function userGit(folder: string, env: NodeJS.ProcessEnv): Git {
  // When goald is called from a git hook, these variables point at the hook's repository and index.
  const redirects = /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|PREFIX|NAMESPACE)$/;
  return createGit(folder, Object.fromEntries(Object.entries(env).filter(([name]) => !redirects.test(name))));
}

/** Runs git in one of goald's own repositories, ignoring the user's and the system's settings. */
export function privateGit(
  gitDir: string,
  path: string | undefined,
  checkout?: { tree: string; index: string },
  env?: NodeJS.ProcessEnv,
): Git {
  return createGit(checkout?.tree ?? gitDir, {
    ...env,
    PATH: path,
    GIT_DIR: gitDir,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_CONFIG_GLOBAL: "/dev/null",
    GIT_LITERAL_PATHSPECS: "1",
    ...(checkout && { GIT_WORK_TREE: checkout.tree, GIT_INDEX_FILE: checkout.index }),
  });
}

function createGit(cwd: string, base: NodeJS.ProcessEnv): Git {
  const bytes = (args: string[], { input, env, signal, onMessages, timeoutMs = TIMEOUT_MS }: GitOptions = {}) =>
    new Promise<Buffer>((resolve, reject) => {
      signal?.throwIfAborted();
      const child = spawn("git", [...SAFE_CONFIG_FLAGS, "-C", cwd, ...args], {
        env: { ...base, LC_ALL: "C", GIT_OPTIONAL_LOCKS: "0", GIT_TERMINAL_PROMPT: "0", ...env },
        detached: true,
      });
      const [out, errors]: [Buffer[], Buffer[]] = [[], []];
      const fail = (why: string) => reject(new GitError(args[0] ?? "", why, Buffer.concat(out)));
      const abort = () => {
        try {
          // Kill the whole process group, because a hanging filter would keep the pipes open.
          if (child.pid) process.kill(-child.pid, "SIGKILL");
        } catch {
          // The process has already exited.
        }
        if (signal?.aborted) reject(signal.reason);
        else fail("it did not finish in time");
      };
      const timer = setTimeout(abort, timeoutMs);
      signal?.addEventListener("abort", abort);

      child.stdout.on("data", (chunk: Buffer) => out.push(chunk));
      child.stderr.on("data", (chunk: Buffer) => errors.push(chunk));
      child.stdin.on("error", () => {}).end(input);
      child.on("error", (error) => {
        clearTimeout(timer);
        reject(new UserError(`git could not be started (${error.message}). Install git 2.32 or later.`));
      });
      child.on("close", (code) => {
        clearTimeout(timer);
        signal?.removeEventListener("abort", abort);
        const messages = Buffer.concat(errors).toString().trim();
        if (code !== 0) return fail(messages);
        onMessages?.(messages);
        resolve(Buffer.concat(out));
      });
    });

  const text = async (args: string[], options?: GitOptions) => String(await bytes(args, options)).replace(/\n$/, "");
  const list = async (args: string[], options?: GitOptions) =>
    decodeNames(await bytes(args, options))
      .split("\0")
      .slice(0, -1);
  return Object.assign(text, { bytes, list });
}

/** Makes an index agree with the working tree for exactly these paths. */
export async function updateIndex(git: Git, paths: { removed: string[]; present: string[] }, options: GitOptions = {}) {
  const update = (flags: string[], files: string[]) =>
    git(["update-index", ...flags, "-z", "--stdin"], { ...options, input: nulSeparated(files) });

  if (paths.removed.length) await update(["--force-remove"], paths.removed);
  if (paths.present.length) await update(["--add", "--remove", "--replace"], paths.present);
}
