import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { put, scratch } from "./scratch.ts";

/** Returns a PATH on which `bwrap` runs this script, to imitate a broken or old bubblewrap. */
export function pathWithBubblewrap(script) {
  const folder = scratch();
  const real = execFileSync("sh", ["-c", "command -v bwrap || true"], { encoding: "utf8" }).trim();
  put(folder, { bwrap: `#!/bin/sh\n${script}\n` });
  if (real) symlinkSync(real, join(folder, "real-bwrap"));
  return `${folder}:${process.env.PATH}`;
}

export const BROKEN_BUBBLEWRAP = "echo 'No permissions to create a namespace' >&2; exit 1";
export const OLD_BUBBLEWRAP = 'case "$*" in *--overlay-src*) exit 1;; esac; exec real-bwrap "$@"';

/** Whether any process has exactly this command line. */
export function isRunning(command) {
  if (process.platform !== "linux")
    return execFileSync("ps", ["-axo", "args="], { encoding: "utf8" }).split("\n").includes(command);

  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8") === `${command.replaceAll(" ", "\0")}\0`;
    } catch {
      return false;
    }
  });
}

/** Returns a long `sleep` command that no other test uses, so that `isRunning` can look for it. */
export const uniqueSleep = () => `sleep 600.${process.pid}${Math.floor(Math.random() * 1e6)}`;
