// A read-only bind mount does not stop a command from connecting to a Unix socket in it. An overlay does.
import { existsSync, readFileSync } from "node:fs";
import { packageFile } from "../../../base/package-files.ts";
import { containsPath, resolveSymlinks, tryRead, tryStat } from "../host-files.ts";
import { probeBubblewrap } from "./probe.ts";

const PERL = "/usr/bin/perl";

/** Returns the folders that can be overlaid. The kernel refuses some file systems, and folders that contain mounts. */
export function filterOverlayable(folders: string[], path: string | undefined): string[] {
  if (!folders.length) return [];

  const overlays = folders.flatMap((folder, index) => ["--overlay-src", folder, "--tmp-overlay", `/dev/${index}`]);
  if (probeBubblewrap(overlays, path).status === 0) return folders;
  if (folders.length === 1) return [];

  const half = folders.length >> 1;
  return [folders.slice(0, half), folders.slice(half)].flatMap((part) => filterOverlayable(part, path));
}

/** Finds the sockets in these folders, from the kernel's tables of bound sockets and of mounts. */
export function findSockets(folders: string[]): string[] {
  if (!folders.length) return [];

  const table = (file: string) => tryRead(() => readFileSync(file, "utf8")) ?? "";
  const isInFolders = (path: string) => folders.some((folder) => containsPath(folder, path));
  const bound = new Set(table("/proc/net/unix").match(/(?<=\d )\/.*/g));
  const mounted = table("/proc/self/mounts").match(/(?<= )\/\S+/g) ?? [];

  const sockets = [...bound, ...mounted.filter(isInFolders)].filter((path) => tryStat(path)?.isSocket());
  return [...new Set(sockets.flatMap((path) => resolveSymlinks(path)?.real ?? []))].filter(isInFolders);
}

/**
 * A command prefix that uses Landlock to block outside sockets that mounts cannot hide. Abstract sockets are reachable
 * whenever the network is shared. Socket files are restricted only if there are no overlays, because that restriction
 * also forbids nested sandboxes.
 */
export function landlockPrefix({ network, hasOverlays }: { network: boolean; hasOverlays: boolean }): string[] {
  if ((hasOverlays && !network) || !existsSync(PERL)) return [];

  const script = readFileSync(packageFile("data/sandbox/limit-sockets.pl"), "utf8");
  // Perl would otherwise complain of a locale that is not installed.
  return ["/usr/bin/env", "PERL_BADLANG=0", PERL, "-e", script, hasOverlays ? "abstract" : "all"];
}
