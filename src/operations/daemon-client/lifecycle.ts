import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { loadUserSettings } from "../../base/config/settings.ts";
import { ActionableError, UserError } from "../../base/errors.ts";
import { nextStep } from "../../base/next-step.ts";
import { packageFile, packageVersion } from "../../base/package-files.ts";
import { logFile, makePrivateFolder, type Paths } from "../../base/paths.ts";
import { openStore } from "../../state/store/store.ts";
import type { Caller } from "../caller.ts";
import { DaemonConnection } from "./connection.ts";

export interface DaemonStatus {
  running: boolean;
  pid: number | null;
}

const START_TIMEOUT_MS = 30_000;
const MAX_STARTS = 8;

export async function readDaemonStatus(paths: Paths): Promise<DaemonStatus> {
  const connection = await DaemonConnection.open(paths);
  connection?.close();
  return { running: connection !== null, pid: connection?.pid ?? null };
}

export async function startDaemon(paths: Paths, caller: Caller): Promise<DaemonStatus> {
  // Bad settings or a damaged database are reported here, and not only in the daemon's log.
  await loadUserSettings(paths);
  openStore(paths.state).close();

  const connection = await ensureDaemon(paths, caller);
  connection.close();
  if (connection.isForeground)
    throw new UserError(`Process ${connection.pid} runs one goal with --no-daemon. Try again once that has ended.`);
  return { running: true, pid: connection.pid };
}

export async function stopDaemon(paths: Paths): Promise<DaemonStatus> {
  const connection = await DaemonConnection.open(paths);
  await connection?.request({ type: "stop" });
  // The connection closes when the process exits.
  await connection?.closed();
  return { running: false, pid: null };
}

/** Tells a running daemon that the store has changed. It does not start one. */
export async function wakeDaemon(paths: Paths): Promise<void> {
  const connection = await DaemonConnection.open(paths);
  await connection?.request({ type: "wake" });
  connection?.close();
}

/** Connects to the daemon. Starts one if none is running, and replaces one of an older version. */
export async function ensureDaemon(paths: Paths, caller: Caller): Promise<DaemonConnection> {
  const connection = await connectOrStart(paths, caller);
  // Equal versions return early, because `localeCompare` takes milliseconds to load its locale.
  if (connection.isForeground || connection.version === packageVersion()) return connection;
  if (packageVersion().localeCompare(connection.version, "en", { numeric: true }) <= 0) return connection;

  caller.warn(
    `Restarting the daemon, which is still version ${connection.version}. Running goals go on from their last step.`,
  );
  await connection.request({ type: "stop" });
  await connection.closed();
  // A background daemon is replaced by another background daemon, even if the caller could host one itself.
  return connectOrStart(paths, { ...caller, hostDaemon: undefined });
}

async function connectOrStart(paths: Paths, { env, hostDaemon }: Caller): Promise<DaemonConnection> {
  const deadline = performance.now() + START_TIMEOUT_MS;
  let child: ChildProcess | undefined;

  for (let starts = 0; performance.now() < deadline; await delay(10)) {
    const connection = await DaemonConnection.open(paths);
    if (connection && !connection.isStopping) return connection;
    await connection?.closed();
    if (hostDaemon) {
      await hostDaemon();
      continue;
    }
    if (child && child.exitCode === null && child.signalCode === null) continue;

    // The child has exited, usually because another daemon held the lock. That one may be starting, or still stopping.
    if (starts++ === MAX_STARTS) break;
    child = spawnDaemon(paths, env);
  }

  throw new ActionableError(`The daemon did not start.${describeLastLogLine(logFile(paths))}`, [
    nextStep("To watch it try", "runDaemon"),
  ]);
}

/** Quotes the last message in the daemon's log. It skips the stack and version that Node prints after a crash. */
function describeLastLogLine(log: string): string {
  const lines = existsSync(log) ? readFileSync(log, "utf8").split("\n") : [];
  const last = lines.findLast((line) => /^(?!Node\.js v)[^\s}]/.test(line));
  return last ? ` ${log} ends with: ${last.replace(/^error: /, "")}` : "";
}

function spawnDaemon(paths: Paths, env: NodeJS.ProcessEnv): ChildProcess {
  makePrivateFolder(paths.state);
  const log = openSync(logFile(paths), "a", 0o600);
  const child = spawn(process.execPath, [packageFile("dist/goal.js"), "daemon", "run"], {
    cwd: "/",
    // NODE_OPTIONS is meant for the project's programs, and may refer to files in the project.
    env: { ...env, NODE_OPTIONS: undefined, ...(env.GOAL_HOME && { GOAL_HOME: paths.state }) },
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  child.unref();
  return child;
}
