import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";

/** Something that checks need and git does not hold: dependencies, a submodule, an ignored file. */
export interface InstalledPath {
  /** Relative to the project's root. */
  path: string;
  from: string;
  isFolder: boolean;
  isSubmodule?: boolean;
}

/** Those of these paths that exist under `root`, less any that lies inside another. */
export function findInstalled(root: string, paths: string[]): InstalledPath[] {
  const found = [...new Set(paths.map((path) => path.replace(/\/$/, "")))].filter((path) =>
    existsSync(join(root, path)),
  );
  return found
    .filter((path) => !found.some((other) => path.startsWith(`${other}/`)))
    .map((path) => {
      const from = realpathSync(join(root, path));
      return { path, from, isFolder: statSync(from).isDirectory() };
    });
}

/** A real copy, by reflink where the file system has them. Links would let an install wreck the original. */
export async function copyInstalled({ from, isFolder }: InstalledPath, to: string, signal: AbortSignal): Promise<void> {
  mkdirSync(isFolder ? to : dirname(to), { recursive: true });

  const copy = (...flags: string[]) =>
    execa("cp", [...flags, isFolder ? `${from}/.` : from, to], { cancelSignal: signal });
  await copy("-RPp", process.platform === "darwin" ? "-c" : "--reflink=auto").catch(() => copy("-RPp"));
}
