import { existsSync } from "node:fs";
import type { Environment } from "../base/config/environment.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "./sandbox/process.ts";
import type { SandboxOptions } from "./sandbox/sandbox.ts";
import { cacheAccess, prepareCacheFolder } from "./toolchain-cache.ts";
import type { Workspace } from "./workspace.ts";

export interface RunOptions extends SandboxOptions, Pick<ProcessOptions, "timeoutMs" | "input" | "pipes" | "spillTo"> {
  /** Passed as "$@", so they need no shell quoting. */
  args?: string[];
  env?: Environment;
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

export async function runInWorkspace(
  workspace: Workspace,
  command: string,
  options: RunOptions,
): Promise<ProcessResult> {
  const { sandbox, repository, toolchainEnv } = workspace.config;
  const wrapped = await sandbox.wrap(workspace, {
    ...options,
    writablePaths: { ...options.writablePaths, XDG_CACHE_HOME: await prepareCacheFolder(workspace, options.signal) },
    overlay: [...(options.overlay ?? []), ...(cacheAccess(workspace) === "overlay" ? ["XDG_CACHE_HOME"] : [])],
  });

  const baseEnv = { ...wrapped.env, ...UNATTENDED_ENV };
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

/** Makes the paths in a text relative, so that it is the same in every workspace and does not name the user's checkout. */
export function withoutWorkspacePath(workspace: Workspace, text: string): string {
  const escapedRoot = workspace.config.sandbox.paths(workspace).root.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  // The root must match at the start of a path, because a project at /app can have a folder src/app.
  const rootPrefix = new RegExp(`(?:file://|(?<![\\w.-])|(?<=\\\\[nt]))${escapedRoot}/`, "g");
  return text.replace(rootPrefix, "").replaceAll(workspace.root, ".");
}
