import { appendFileSync, copyFileSync, fstatSync, statSync, truncateSync } from "node:fs";
import { logFile, type Paths } from "../base/paths.ts";

const MAX_LOG_BYTES = 1024 * 1024;

export type DaemonLog = (text: string) => void;

/** Writes to daemon.log, and also to stderr unless stderr is that file. A full log is rotated to daemon.log.1. */
export function openDaemonLog(paths: Paths, isQuiet = false): DaemonLog {
  const file = logFile(paths);

  return (text) => {
    const line = `${new Date().toISOString()} ${text}\n`;
    try {
      // The file is copied and truncated instead of renamed, because Node writes crash output to its open descriptor.
      if ((statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_LOG_BYTES) {
        copyFileSync(file, `${file}.1`);
        truncateSync(file);
      }
      appendFileSync(file, line, { mode: 0o600 });
      if (!isQuiet && fstatSync(2).ino !== statSync(file).ino) process.stderr.write(line);
    } catch {
      // A failed write, as on a full disk, must not stop the daemon.
    }
  };
}
