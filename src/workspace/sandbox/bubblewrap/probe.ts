import { spawnSync } from "node:child_process";

export const ISOLATION_FLAGS = [
  ...["--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"],
];

/** Runs an empty command in bubblewrap, to find out whether these mounts work on this machine. */
export const probeBubblewrap = (mountFlags: string[], path: string | undefined) =>
  spawnSync("bwrap", ["--ro-bind", "/", "/", ...ISOLATION_FLAGS, ...mountFlags, "/bin/sh", "-c", ":"], {
    env: { PATH: path },
    timeout: 10_000,
  });
