import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder } from "../../../base/paths.ts";
import { tryStat } from "../host-files.ts";

export const ISOLATION_FLAGS = [
  ...["--dev", "/dev", "--proc", "/proc"],
  ...["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"],
];

/** The folders whose file systems must support overlays. */
export interface OverlayFolders {
  /** Holds the layers that receive writes. */
  state: string;
  /** Holds the dependencies that are overlaid. */
  project: string;
}

/** Runs a command in bubblewrap, to find out whether these mounts work on this machine. */
export const probeBubblewrap = (mountFlags: string[], path: string | undefined, command = ":") =>
  spawnSync("bwrap", ["--ro-bind", "/", "/", ...ISOLATION_FLAGS, ...mountFlags, "/bin/sh", "-c", command], {
    env: { PATH: path },
    timeout: 10_000,
  });

/** Unmounting an overlay syncs its file system, which can be slow. So a process remembers what has worked. */
const working = new Set<string>();

/** Says why overlays do not work in these folders, as on NFS or on a container's own overlay. Undefined if they work. */
export function findOverlayProblem({ state, project }: OverlayFolders, path: string | undefined): string | undefined {
  const key = JSON.stringify([state, project, path]);
  if (working.has(key)) return undefined;

  const folder = mkdtempSync(join(makePrivateFolder(state), "overlay-probe-"));
  const [lower, upper, work] = [join(folder, "lower"), join(folder, "upper"), join(folder, "work")];
  try {
    for (const each of [join(lower, "old"), upper, work]) mkdirSync(each, { recursive: true });
    const mounts = [
      ...["--overlay-src", lower, "--overlay", upper, work, "/dev/state"],
      // A worker of a fleet has no checkout.
      ...(tryStat(project) ? ["--overlay-src", project, "--tmp-overlay", "/dev/project"] : []),
    ];
    // Some file systems mount, and then cannot record that a folder was replaced.
    const { status, stderr } = probeBubblewrap(mounts, path, "cd /dev/state && rmdir old && mkdir old");
    if (status !== 0) return String(stderr ?? "").trim();

    working.add(key);
    return undefined;
  } finally {
    // The kernel makes this folder unreadable.
    if (tryStat(join(work, "work"))) chmodSync(join(work, "work"), 0o700);
    rmSync(folder, { recursive: true, force: true });
  }
}
