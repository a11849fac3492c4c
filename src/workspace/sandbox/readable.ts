// The `readable` setting names more host paths that sandboxed commands may read.
import { resolve } from "node:path";
import type { Environment } from "../../base/config/environment.ts";
import type { WorkspaceConfig } from "../workspace-config.ts";
import { containsPath, realPath, tryStat } from "./host-files.ts";

/** Makes a path absolute, expanding a leading `~` or `$HOME`. A relative path starts at `base`. */
export const expandPath = (path: string, env: Environment, base: string) =>
  resolve(base, env.HOME ? path.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => env.HOME ?? "") : path);

/** Whether `readable` cannot show a path, because it holds goald's own state or an eval's answers. */
export const isAlwaysHidden = ({ hidden }: WorkspaceConfig, path: string) =>
  hidden.some((folder) => containsPath(realPath(folder), realPath(path)));

/** A warning for each entry of `readable` that has no effect. */
export function readableWarnings(config: WorkspaceConfig): string[] {
  const { root } = config.repository.project;
  if (!config.sandbox.guarantees.confinesFiles) return [];

  return config.readable.flatMap((entry) => {
    const path = expandPath(entry, config.env, root);
    const named = `\`readable\` names ${entry}, which`;
    const stats = tryStat(path);

    if (!stats) return `${named} does not exist${path === entry ? "" : ` (${path})`}.`;
    if (!stats.isFile() && !stats.isDirectory()) return `${named} is not a file or folder. Sockets are never shown.`;
    if (containsPath(root, realPath(path)) && path !== root)
      return `${named} is inside the project. Use \`copyFiles\` for files that git ignores.`;
    return isAlwaysHidden(config, path) ? `${named} is private to goald and stays hidden.` : [];
  });
}
