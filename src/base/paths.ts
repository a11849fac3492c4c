import { existsSync, lstatSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { digest } from "./digest.ts";
import { UserError } from "./errors.ts";

export interface Paths {
  state: string;
  settings: string;
}

// macOS allows 104 bytes for a socket's path, and Linux 108.
const MAX_SOCKET_PATH_BYTES = 100;

export function findPaths(env: NodeJS.ProcessEnv): Paths {
  if (env.GOAL_HOME) return { state: resolve(env.GOAL_HOME), settings: resolve(env.GOAL_HOME, "config.yaml") };

  const home = env.HOME || homedir();
  return {
    state: resolve(env.XDG_STATE_HOME || join(home, ".local/state"), "goal"),
    settings: resolve(env.XDG_CONFIG_HOME || join(home, ".config"), "goal/config.yaml"),
  };
}

export function makePrivateFolder(folder: string): string {
  try {
    makeFolder(folder, 0o700);
    return folder;
  } catch (error) {
    if (!["ENOTDIR", "EEXIST"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    throw new UserError(
      `The folder ${folder} cannot be made, as a file is in its way. Move that, or choose another place.`,
    );
  }
}

/**
 * Creates a folder and its parents. Node's `recursive` option loops for ever where a parent accepts no folders, as
 * /proc does.
 */
export function makeFolder(folder: string, mode?: number): void {
  if (!existsSync(dirname(folder))) makeFolder(dirname(folder), mode);
  try {
    mkdirSync(folder, { mode });
  } catch (error) {
    if (!existsSync(folder) || !statSync(folder).isDirectory()) throw error;
  }
}

/** The folder for one project's state: its private repository, caches and trust record. */
export const projectFolder = (paths: Paths, project: string) => join(paths.state, "projects", digest(project));

export function socketPath(paths: Paths): string {
  const beside = join(paths.state, "daemon.sock");
  if (Buffer.byteLength(beside) <= MAX_SOCKET_PATH_BYTES) return beside;

  const short = `/tmp/goal-${process.getuid?.()}/${digest(paths.state)}.sock`;
  const folder = lstatSync(makePrivateFolder(dirname(short)));
  if (folder.uid !== process.getuid?.() || folder.mode & 0o077) {
    throw new UserError(`${dirname(short)} is not private to you. Remove it, or set GOAL_HOME to a shorter path.`);
  }
  return short;
}

/** Holds the workspaces of running goals. Nothing in it outlasts the daemon. */
export const workFolder = (paths: Paths) => join(paths.state, "work");

/** Holds the temporary files of commands. Garbage collection removes those that a killed command left. */
export const scratchFolder = (paths: Paths) => join(paths.state, "scratch");

/** This file's modification time is when the daemon last deleted data older than `retention`. */
export const sweepStampFile = (paths: Paths) => join(paths.state, "swept");

/** Holds a journal for each `apply` or `undo` that is under way, or was killed. */
export const journalFolder = (paths: Paths) => join(paths.state, "applies");

export const logFile = (paths: Paths) => join(paths.state, "daemon.log");

/** Whether a path is this folder or lies inside it. Both must be relative, or both absolute. */
export const isWithin = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);
