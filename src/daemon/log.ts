import { appendFileSync, copyFileSync, fstatSync, statSync, truncateSync } from "node:fs";
import { logFile, type Paths } from "../base/paths.ts";

const MAX_LOG_BYTES = 1024 * 1024;

export type DaemonLog = (text: string) => void;

/** Writes to daemon.log, which keeps one older file beside it, and to stderr if that is somewhere else. */
export function openDaemonLog(paths: Paths, isQuiet = false): DaemonLog {
  const file = logFile(paths);

  return (text) => {
    const line = `${new Date().toISOString()} ${text}\n`;
    try {
      // Copied and emptied, not renamed: Node's own last words go to a descriptor that stays open on this file.
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) {
        copyFileSync(file, `${file}.1`);
        truncateSync(file);
      }
      appendFileSync(file, line, { mode: 0o600 });
      if (!isQuiet && fstatSync(2).ino !== statSync(file).ino) process.stderr.write(line);
    } catch {
      // A full disk costs the line, not the daemon.
    }
  };
}
