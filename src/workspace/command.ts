import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../base/config/environment.ts";
import { findSecretsInFile } from "../base/secrets/key-values.ts";
import { tryLstat } from "./locate.ts";
import { type Mount, prepareBubblewrap } from "./sandbox/bubblewrap/arguments.ts";
import { findHiddenTarget, type HostView, realPath } from "./sandbox/bubblewrap/host-view.ts";
import { homeInSandbox, homeMount, makeScratchHome } from "./sandbox/bubblewrap/scratch-home.ts";
import { createWorkspaceView, getWorkspaceView } from "./sandbox/bubblewrap/workspace-view.ts";
import { tryReadText } from "./sandbox/host-files.ts";
import { globalNpmConfigFiles, miseConfigFiles } from "./sandbox/package-managers.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "./sandbox/process.ts";
import { cacheAccess, prepareCacheFolder } from "./toolchain-cache.ts";
import type { Workspace } from "./workspace.ts";
import type { WorkspaceConfig } from "./workspace-config.ts";

export interface RunOptions extends Pick<ProcessOptions, "input" | "pipes"> {
  timeoutMs: number;
  signal: AbortSignal;
  network?: boolean;
  /** The command finds these in "$@", so no shell reads them. */
  args?: string[];
  env?: Environment;
  /** Files and folders to show read-only. The command finds each in the variable of that name. */
  readOnlyPaths?: Record<string, string>;
  /** The same, for folders that it may write to. */
  writablePaths?: Record<string, string>;
  /** The names of the shared folders whose changes are thrown away. It takes bubblewrap's overlays. */
  overlay?: string[];
  /** More for the sandbox to show read-only, each in its own place: programs with their installations, and files. */
  show?: { programs?: string[]; readable?: string[] };
  /** Files of the project that the command finds empty. */
  blank?: string[];
  spillTo?: string;
}

type Command = RunOptions & { command: string };

// One place for all that is mounted for a command, so that its output is the same from run to run.
const MOUNTS = "/tmp/.goal";
const SHELL = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";

/** Nothing may wait for a person: no editor, pager, prompt or watch mode. */
const UNATTENDED_ENV = {
  CI: "true",
  EDITOR: "true",
  GIT_EDITOR: "true",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_TERMINAL_PROMPT: "0",
  GIT_CONFIG_GLOBAL: "/dev/null",
  // A filter that the system requires, such as Git LFS, would fail here and leave the file deleted.
  GIT_CONFIG_NOSYSTEM: "1",
};

export async function runInWorkspace(
  workspace: Workspace,
  command: string,
  options: RunOptions,
): Promise<ProcessResult> {
  const { config } = workspace;
  const writablePaths = {
    ...options.writablePaths,
    XDG_CACHE_HOME: await prepareCacheFolder(workspace, options.signal),
  };
  const overlay = [...(options.overlay ?? []), ...(cacheAccess(workspace) === "overlay" ? ["XDG_CACHE_HOME"] : [])];

  if (config.sandbox.kind === "bubblewrap") await makeScratchHome(workspace, options.signal);

  const given = { ...options, command, writablePaths, overlay };
  const { prefix, env } =
    config.sandbox.kind === "bubblewrap" ? confined(workspace, given) : unconfined(workspace, given);
  const shell = [SHELL, "-c", command, SHELL, ...(options.args ?? [])];
  const result = await runProcess([...prefix, ...shell], { ...options, cwd: workspace.root, env });
  return { ...result, output: withoutWorkspacePath(workspace, result.output) };
}

/** Makes paths relative, so that output neither differs between workspaces nor points at the user's checkout. */
export function withoutWorkspacePath({ root, config }: Workspace, text: string): string {
  const seenAt = config.sandbox.kind === "bubblewrap" ? config.repository.project.root : root;
  // Only where a path begins: a project at /app can have a folder src/app.
  const escaped = seenAt.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const relative = text.replace(new RegExp(`(?:file://|(?<![\\w.-])|(?<=\\\\[nt]))${escaped}/`, "g"), "");
  return relative.replaceAll(root, ".");
}

/** The object folders behind a workspace's throwaway git directory, and where commands find them. */
export function historyFolders({ repository, sandbox }: WorkspaceConfig): { from: string; at: string }[] {
  const own = join(repository.gitDir, "objects");
  if (sandbox.kind !== "bubblewrap") return [{ from: own, at: own }];

  const { git } = repository.project;
  const folders = git ? [own, join(git.folder, "objects")] : [own];
  return folders.map((from, index) => ({ from, at: `${MOUNTS}/objects-${index}` }));
}

function confined(workspace: Workspace, options: Command) {
  const { config } = workspace;
  const root = config.repository.project.root;
  const mounted = (kind: "read" | "write", folders: Record<string, string> = {}) =>
    Object.entries(folders).map(([name, from]) => ({ name, kind, from, at: `${MOUNTS}/${name}` }));
  const given = [...mounted("read", options.readOnlyPaths), ...mounted("write", options.writablePaths)];

  const { view, overlayable } = options.show ? createWorkspaceView(config, options.show) : getWorkspaceView(config);
  const mounts: Mount[] = [
    { kind: "scratch", from: join(workspace.folder, "tmp"), at: "/tmp" },
    homeMount(workspace),
    { kind: "empty", at: MOUNTS },
    { kind: "write", from: workspace.root, at: root },
    ...historyFolders(config).map((folder) => ({ kind: "read", ...folder }) as const),
    ...given.map((mount) => (options.overlay?.includes(mount.name) ? overlayMount(workspace, mount) : mount)),
    ...settingsWithoutSecrets(workspace, view, options.show?.readable ?? []),
    ...blankMounts(workspace, options.blank ?? []),
    ...workspace.overlaid.map((installed) => {
      const layer = workspace.layer(installed);
      return { kind: "overlay", from: installed.from, at: join(root, installed.path), layer } as const;
    }),
  ];

  const variables = Object.fromEntries(given.map(({ name, at }) => [name, at]));
  const env = environment(config, root, { TMPDIR: "/tmp", HOME: homeInSandbox(config), ...variables }, options);
  return { env, prefix: prepareBubblewrap({ view, overlayable, network: options.network ?? false, mounts }) };
}

function overlayMount(workspace: Workspace, { name, from, at }: { name: string; from: string; at: string }): Mount {
  const folder = join(workspace.folder, "layers", name);
  const layer = { upper: join(folder, "upper"), work: join(folder, "work") };
  for (const each of Object.values(layer)) mkdirSync(each, { recursive: true });
  return { kind: "overlay", from, at, layer };
}

/** Tools need these settings files, so they are shown without the secrets in them. `setup` gets its own as they are. */
function settingsWithoutSecrets({ config, folder }: Workspace, view: HostView, asTheyAre: string[]): Mount[] {
  const home = view.home ?? "/";
  const files = [...miseConfigFiles(config.env, home, view.project), ...globalNpmConfigFiles(config.env, home)];
  const shown = files.filter((file) => existsSync(file) && !asTheyAre.includes(file) && !findHiddenTarget(view, file));
  return [...new Set(shown.map(realPath))].flatMap((at, index) => {
    const text = tryReadText(at);
    const secrets = text ? findSecretsInFile(text) : [];
    if (!secrets.length) return [];

    const from = join(folder, `settings-${index}`);
    const longestFirst = secrets.toSorted((a, b) => b.length - a.length);
    writeFileSync(
      from,
      longestFirst.reduce((rest, secret) => rest.replaceAll(secret, ""), text),
    );
    return { kind: "read", from, at };
  });
}

function blankMounts(workspace: Workspace, paths: string[]): Mount[] {
  const from = join(workspace.folder, "blank");
  if (paths.length) writeFileSync(from, "");

  const places = paths.flatMap((path) => workspace.locate(path) ?? []).filter(({ file }) => tryLstat(file)?.isFile());
  return places.map(({ path }) => ({ kind: "read", from, at: join(workspace.config.repository.project.root, path) }));
}

function unconfined(workspace: Workspace, options: Command) {
  const { config, root } = workspace;
  const project = config.repository.project.root;
  const variables = { TMPDIR: join(workspace.folder, "tmp"), ...options.readOnlyPaths, ...options.writablePaths };

  // A PATH that leads into the user's checkout would run, and install into, the dependencies there.
  const moved = Object.entries(config.env).map(([name, value]) => {
    const parts = value
      .split(":")
      .map((part) => (part.startsWith(`${project}/`) ? root + part.slice(project.length) : part));
    return [name, parts.join(":")];
  });
  const env = environment({ ...config, env: Object.fromEntries(moved) }, root, variables, options);
  return { env, prefix: config.sandbox.kind === "wrapper" ? config.sandbox.command : [] };
}

function environment(config: WorkspaceConfig, root: string, variables: Environment, options: Command): Environment {
  const base = { ...config.env, ...UNATTENDED_ENV, ...variables };
  const project = config.repository.project.root;
  const { command, network = false } = options;
  const toolchain = config.toolchainEnv({
    root,
    cache: variables.XDG_CACHE_HOME ?? "",
    project,
    env: base,
    command,
    network,
  });
  return { ...base, ...toolchain, ...options.env };
}
