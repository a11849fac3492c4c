import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../config/environment.ts";
import { isWithin } from "../config/paths.ts";
import type { Installed } from "../workspace/installed.ts";
import type { Entry, Repository } from "../workspace/repository.ts";
import type { Site } from "../workspace/site.ts";
import type { ProjectFiles } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";

export function projectFiles(
  repository: Repository,
  entries: readonly Entry[],
  installed: Installed[],
  env: Environment,
): ProjectFiles {
  const byPath = new Map(entries.map((entry) => [entry.path, entry]));
  const texts = new Map<string, Promise<string | undefined>>();

  const load = async (entry: Entry | undefined) =>
    entry && new TextDecoder().decode((await repository.read([entry]))[0]);
  return {
    paths: [...byPath.keys()],
    read(path) {
      const text = texts.get(path) ?? load(byPath.get(path));
      texts.set(path, text);
      return text;
    },
    isInstalled: (path) =>
      installed.some((each) => isWithin(path, each.path) && existsSync(join(each.from, path.slice(each.path.length)))),
    hasProgram: (name) => (env.PATH ?? "").split(":").some((folder) => folder && existsSync(join(folder, name))),
    // Outside of the project, whose files could choose what a version manager starts.
    runs: (name) => spawnSync(name, ["--version"], { cwd: "/", env, stdio: "ignore", timeout: 5000 }).status === 0,
  };
}

export const dependencyFolders = (paths: string[]) =>
  ECOSYSTEMS.flatMap((ecosystem) => ecosystem.installed?.(paths) ?? []);

export const isManifest = (path: string) => ECOSYSTEMS.some(({ manifests }) => manifests?.test(path));

export function toolchainEnv(installed: Installed[]): Site["toolchainEnv"] {
  const paths = installed.map(({ path }) => path);
  return (view) => {
    const env = { ...view.env };
    for (const ecosystem of ECOSYSTEMS) Object.assign(env, ecosystem.env?.({ ...view, env, installed: paths }));
    return { ...env, ...commandEnv(view) };
  };
}

export const commandEnv = (run: { command: string; network: boolean }): Environment =>
  Object.assign({}, ...ECOSYSTEMS.map((ecosystem) => ecosystem.commandEnv?.(run)));
