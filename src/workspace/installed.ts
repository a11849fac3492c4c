import { existsSync, mkdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";

/** A file or folder that checks need but git does not track: dependencies, a submodule's files, or an ignored file. */
export interface InstalledPath {
  /** Relative to the project's root. */
  path: string;
  from: string;
  isFolder: boolean;
  isSubmodule?: boolean;
  /** A workspace gets a copy even where it could have an overlay. */
  isCopied?: boolean;
}

/** Finds which of these paths exist under `root`. A path inside another one is left out. */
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

/**
 * Copies the files, with reflinks if the file system has them. With links, an install in the workspace could damage the
 * original.
 */
export async function copyInstalled(
  { from, isFolder }: InstalledPath,
  to: string,
  signal: AbortSignal,
  { onlyMissing = false } = {},
): Promise<void> {
  mkdirSync(isFolder ? to : dirname(to), { recursive: true });

  const paths = [isFolder ? `${from}/.` : from, to];
  const copy = (...flags: string[]) => execa("cp", ["-RPp", ...flags, ...paths], { cancelSignal: signal });
  const quickFlags = [process.platform === "darwin" ? "-c" : "--reflink=auto", ...(onlyMissing ? ["--update"] : [])];
  // The second try copies everything, because the first may have left half of a file.
  await copy(...quickFlags).catch(() => copy());
}
