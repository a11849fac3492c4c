import { existsSync } from "node:fs";
import type { Environment } from "../base/config/environment.ts";
import { escapeRegExp } from "../base/text.ts";
import type { HostRules } from "./network/hosts.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "./sandbox/process.ts";
import type { SandboxOptions } from "./sandbox/sandbox.ts";
import { cacheAccess, prepareCacheFolder } from "./toolchain-cache.ts";
import type { Workspace } from "./workspace.ts";

export interface RunOptions extends SandboxOptions, Pick<ProcessOptions, "timeoutMs" | "input" | "pipes" | "spillTo"> {
  /** Passed as "$@", so they need no shell quoting. */
  args?: string[];
  env?: Environment;
  /** With `network`, limits the command to these hosts and the registries, if the sandbox can do that. */
  hosts?: HostRules;
}

export interface RunResult extends ProcessResult {
  /** Each `host:port` that `hosts` did not allow. */
  refusedHosts?: string[];
}

const SHELL = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";

/** Nobody is there to answer, so these turn off editors, pagers, prompts and watch modes. */
const UNATTENDED_ENV = {
  CI: "true",
  EDITOR: "true",
  GIT_EDITOR: "true",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  GIT_CONFIG_GLOBAL: "/dev/null",
  // The system's git config may require a filter such as Git LFS. It would fail here, and leave the file deleted.
  GIT_CONFIG_NOSYSTEM: "1",
};

export async function runInWorkspace(workspace: Workspace, command: string, options: RunOptions): Promise<RunResult> {
  const { sandbox, registries } = workspace.config;
  const { network, hosts } = options;
  if (!network || !hosts || !sandbox.guarantees.limitsHosts) return runCommand(workspace, command, options);

  const { startHostProxy } = await import("./network/proxy.ts");
  const rules = {
    named: [...hosts.named, ...(registries?.hosts.named ?? [])],
    public: [...hosts.public, ...(registries?.hosts.public ?? [])],
  };
  const proxy = await startHostProxy(rules, registries?.variables ?? {});
  try {
    const env = { ...options.env, ...proxy.env };
    const result = await runCommand(workspace, command, { ...options, env, relays: proxy.relays });
    return { ...result, refusedHosts: [...proxy.refused] };
  } finally {
    await proxy.close();
  }
}

async function runCommand(workspace: Workspace, command: string, options: RunOptions): Promise<ProcessResult> {
  const { sandbox, repository, toolchainEnv, stores = {} } = workspace.config;
  // Later goals use the same stores, so a command may write to them only through an overlay.
  const [overlaidStores, readOnlyStores] = sandbox.guarantees.hasOverlays ? [stores, {}] : [{}, stores];
  const cache = await prepareCacheFolder(workspace, options.signal);
  const wrapped = await sandbox.wrap(workspace, {
    ...options,
    network: options.network && !options.relays,
    readOnlyPaths: { ...readOnlyStores, ...options.readOnlyPaths },
    writablePaths: { ...overlaidStores, ...options.writablePaths, XDG_CACHE_HOME: cache },
    overlay: [
      ...Object.keys(overlaidStores),
      ...(options.overlay ?? []),
      ...(cacheAccess(workspace) === "overlay" ? ["XDG_CACHE_HOME"] : []),
    ],
  });

  const baseEnv = { ...withInstalledPrograms(wrapped.env), ...UNATTENDED_ENV };
  const toolchain = toolchainEnv({
    root: sandbox.paths(workspace).root,
    cache: wrapped.env.XDG_CACHE_HOME ?? "",
    project: repository.project.root,
    env: baseEnv,
    command,
    paths: (await repository.entries(workspace.tree)).map(({ path }) => path),
    network: options.network ?? false,
  });

  const argv = [...wrapped.prefix, SHELL, "-c", command, SHELL, ...(options.args ?? [])];
  const env = { ...baseEnv, ...toolchain, ...options.env };
  const result = await runProcess(argv, { ...options, cwd: workspace.root, env });
  return { ...result, output: withoutWorkspacePath(workspace, result.output) };
}

/** An install puts a package manager that the project pins into $GOAL_PROGRAMS. */
export const withInstalledPrograms = (env: Environment): Environment =>
  env.GOAL_PROGRAMS ? { ...env, PATH: `${env.GOAL_PROGRAMS}/bin:${env.PATH}` } : env;

/** Makes the paths in a text relative, so that it is the same in every workspace and does not name the user's checkout. */
export function withoutWorkspacePath(workspace: Workspace, text: string): string {
  const escapedRoot = escapeRegExp(workspace.config.sandbox.paths(workspace).root);
  // The root must match at the start of a path, because a project at /app can have a folder src/app.
  const rootPrefix = new RegExp(`(?:file://|(?<![\\w.-])|(?<=\\\\[nt]))${escapedRoot}/`, "g");
  return text.replace(rootPrefix, "").replaceAll(workspace.root, ".");
}
