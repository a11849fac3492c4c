// An install of the user's own code is kept in the project's cache, under a key made from its lock files.
import { existsSync, mkdirSync, readFileSync, renameSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { digest } from "../../base/digest.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import type { Install } from "../../checks/install.ts";
import { findInstalled, type InstalledPath } from "../../workspace/installed.ts";
import { realPath, tryRead, tryReadDir, tryStat } from "../../workspace/sandbox/host-files.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";

/** What an install leaves for later commands. */
export interface InstallOutput {
  installed: InstalledPath[];
  home: string;
  stores: Record<string, string>;
}

/** Besides manifests and lock files, these change what gets installed. */
const INSTALL_INPUT =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|\.?pnpm[\w-]*\.(yaml|cjs)|bunfig\.toml|uv\.toml|\.[\w-]+-versions?|\.nvmrc|rust-toolchain[\w.]*|[^/]*\.(patch|tgz|whl|prisma))$|requirements[^.]*\.txt$|constraints[^.]*\.txt$/;
const MAX_KEPT = 3;
/** An install that was used more recently may belong to a goal that is still running. */
const MIN_AGE_MS = 86_400_000;

/** The folder in which this install of this tree is kept, whether or not it exists yet. */
export async function findKeptFolder(config: WorkspaceConfig, tree: string, installs: Install[], script: string) {
  const inputs = (await config.repository.entries(tree)).filter(
    ({ path }) => isDependencyFile(path) || INSTALL_INPUT.test(path),
  );
  const runtimes = installs.map(({ installer }) => {
    const program = (config.env.PATH ?? "")
      .split(":")
      .map((folder) => join(folder, installer.runtime))
      .find(tryStat);
    return program && [realPath(program), tryStat(program)?.mtimeMs];
  });
  const versions = Object.entries(config.env).filter(([name]) => /_(VERSION|TOOLCHAIN|PYTHON)$/.test(name));
  const key = digest(JSON.stringify([script, inputs, runtimes, versions.sort(), config.sandbox.kind]));
  return join(config.repository.folder, "cache", "installs", key);
}

export const storeFolder = (folder: string, variable: string) => join(folder, "stores", variable);

/** Reads the install in a folder, and marks it as used. Undefined if there is none. */
export function readInstall(folder: string): InstallOutput | undefined {
  const paths: string[] | undefined = tryRead(() => JSON.parse(readFileSync(join(folder, "paths.json"), "utf8")));
  if (!paths) return undefined;

  utimesSync(folder, new Date(), new Date());
  const stores = tryReadDir(join(folder, "stores")).map(({ name }) => [name, storeFolder(folder, name)]);
  return {
    installed: findInstalled(join(folder, "files"), paths),
    home: join(folder, "home"),
    stores: Object.fromEntries(stores),
  };
}

/** Moves what an install made out of its workspace, into the folder that already holds its stores. */
export function collectInstall(folder: string, created: InstalledPath[], home: string): void {
  for (const { path, from } of created) move(from, join(folder, "files", path));
  if (existsSync(home)) move(home, join(folder, "home"));
  else mkdirSync(join(folder, "home"), { recursive: true });
  writeFileSync(join(folder, "paths.json"), JSON.stringify(created.map(({ path }) => path)));
}

/** Moves a finished install to its kept folder in one step. Returns false if another goal was there first. */
export async function keepInstall(draft: string, folder: string): Promise<boolean> {
  const parent = dirname(folder);
  const newestFirst = tryReadDir(parent)
    .map(({ name }) => ({ path: join(parent, name), usedAt: tryStat(join(parent, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  for (const { path, usedAt } of newestFirst.slice(MAX_KEPT - 1))
    if (usedAt < Date.now() - MIN_AGE_MS) await removeFolder(path);

  return tryRead(() => move(draft, folder)) !== undefined;
}

function move(from: string, to: string): string {
  mkdirSync(dirname(to), { recursive: true });
  renameSync(from, to);
  return to;
}
