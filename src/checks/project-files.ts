import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../base/config/environment.ts";
import { isWithin } from "../base/paths.ts";
import type { Repository, TreeEntry } from "../workspace/git/repository.ts";
import type { InstalledPath } from "../workspace/installed.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";
import type { ProjectFiles } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";

export function createProjectFiles(
  repository: Repository,
  entries: readonly TreeEntry[],
  installed: InstalledPath[],
  env: Environment,
): ProjectFiles {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const texts = new Map<string, Promise<string | undefined>>();

  const load = async (entry: TreeEntry | undefined) =>
    entry && new TextDecoder().decode((await repository.read([entry]))[0]);
  return {
    paths: [...byPath.keys()],
    env,
    read(path) {
      const text = texts.get(path) ?? load(byPath.get(path));
      texts.set(path, text);
      return text;
    },
    isInstalled: (path) =>
      installed.some((each) => isWithin(path, each.path) && existsSync(join(each.from, path.slice(each.path.length)))),
    hasProgram: (name) => (env.PATH ?? "").split(":").some((folder) => folder && existsSync(join(folder, name))),
    // Runs outside the project, whose files could otherwise choose which program a version manager starts.
    canRun: (name) => spawnSync(name, ["--version"], { cwd: "/", env, stdio: "ignore", timeout: 5000 }).status === 0,
  };
}

/** The user's variables, as they would be with the checkout's own environment activated. */
export const activateEnvironment = (checkout: string, env: Environment): Environment =>
  Object.assign({}, env, ...ECOSYSTEMS.map((ecosystem) => ecosystem.activate?.(checkout, env)));

export const listDependencyPaths = (paths: string[]) =>
  ECOSYSTEMS.flatMap((ecosystem) => ecosystem.dependencyPaths?.(paths) ?? []);

export function toolchainEnv(installed: InstalledPath[]): WorkspaceConfig["toolchainEnv"] {
  const paths = installed.map(({ path }) => path);
  return (view) => {
    const env = { ...view.env };
    for (const ecosystem of ECOSYSTEMS) Object.assign(env, ecosystem.env?.({ ...view, env, installed: paths }));
    return { ...env, ...commandEnv(view) };
  };
}

export const commandEnv = (run: { command: string; network: boolean }): Environment =>
  Object.assign({}, ...ECOSYSTEMS.map((ecosystem) => ecosystem.commandEnv?.(run)));
