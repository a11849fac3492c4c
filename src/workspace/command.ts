import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Environment } from "../config/environment.ts";
import { type Mount, prepareBubblewrap } from "../sandbox/bubblewrap.ts";
import { textOf } from "../sandbox/host-files.ts";
import { globalNpmSettings, miseSettings } from "../sandbox/managers.ts";
import { type ProcessOptions, type ProcessResult, runProcess } from "../sandbox/process.ts";
import { hiddenTarget, realPath, type View } from "../sandbox/view.ts";
import { secretsInFile } from "../secrets/settings.ts";
import { statsOf } from "./locate.ts";
import { homeInSandbox, homeMount, makeScratchHome } from "./scratch-home.ts";
import type { Site } from "./site.ts";
import { viewOf, widerViewOf } from "./site-view.ts";
import { cacheAccess, cacheFolder } from "./toolchain-cache.ts";
import type { Workspace } from "./workspace.ts";

export interface CommandOptions extends Pick<ProcessOptions, "input" | "pipes"> {
  timeoutMs: number;
  signal: AbortSignal;
  network?: boolean;
  /** The command finds these in "$@", so no shell reads them. */
  args?: string[];
  env?: Environment;
  /** Files and folders to show read-only. The command finds each in the variable of that name. */
  lend?: Record<string, string>;
  /** The same, for folders that it may write to. */
  share?: Record<string, string>;
  /** The names of the shared folders whose changes are thrown away. It takes bubblewrap's overlays. */
  overlay?: string[];
  /** More for the sandbox to show read-only, each in its own place: programs with their installations, and files. */
  show?: { programs?: string[]; readable?: string[] };
  /** Files of the project that the command finds empty. */
  blank?: string[];
  spillTo?: string;
}

type Command = CommandOptions & { command: string };

// One place for all that is mounted for a command, so that its output is the same from run to run.
const MOUNTS = "/tmp/.goal";
const SHELL = existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh";

/** Nothing may wait for a person: no editor, pager, prompt or watch mode. */
const UNATTENDED = {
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

export async function runCommand(
  workspace: Workspace,
  command: string,
  options: CommandOptions,
): Promise<ProcessResult> {
  const { site } = workspace;
  const share = { ...options.share, XDG_CACHE_HOME: await cacheFolder(workspace, options.signal) };
  const overlay = [...(options.overlay ?? []), ...(cacheAccess(workspace) === "overlay" ? ["XDG_CACHE_HOME"] : [])];

  if (site.sandbox.kind === "bubblewrap") await makeScratchHome(workspace, options.signal);

  const given = { ...options, command, share, overlay };
  const { prefix, env } =
    site.sandbox.kind === "bubblewrap" ? confined(workspace, given) : unconfined(workspace, given);
  const shell = [SHELL, "-c", command, SHELL, ...(options.args ?? [])];
  const result = await runProcess([...prefix, ...shell], { ...options, cwd: workspace.root, env });
  return { ...result, output: withoutWorkspacePath(workspace, result.output) };
}

/** Makes paths relative, so that output neither differs between workspaces nor points at the user's checkout. */
export function withoutWorkspacePath({ root, site }: Workspace, text: string): string {
  const seenAt = site.sandbox.kind === "bubblewrap" ? site.repository.project.root : root;
  // Only where a path begins: a project at /app can have a folder src/app.
  const escaped = seenAt.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const relative = text.replace(new RegExp(`(?:file://|(?<![\\w.-])|(?<=\\\\[nt]))${escaped}/`, "g"), "");
  return relative.replaceAll(root, ".");
}

/** The object folders behind a workspace's throwaway git directory, and where commands find them. */
export function historyFolders({ repository, sandbox }: Site): { from: string; at: string }[] {
  const own = join(repository.gitDir, "objects");
  if (sandbox.kind !== "bubblewrap") return [{ from: own, at: own }];

  const { git } = repository.project;
  const folders = git ? [own, join(git.folder, "objects")] : [own];
  return folders.map((from, index) => ({ from, at: `${MOUNTS}/objects-${index}` }));
}

function confined(workspace: Workspace, options: Command) {
  const { site } = workspace;
  const root = site.repository.project.root;
  const mounted = (kind: "read" | "write", folders: Record<string, string> = {}) =>
    Object.entries(folders).map(([name, from]) => ({ name, kind, from, at: `${MOUNTS}/${name}` }));
  const given = [...mounted("read", options.lend), ...mounted("write", options.share)];

  const { view, overlayable } = options.show ? widerViewOf(site, options.show) : viewOf(site);
  const mounts: Mount[] = [
    { kind: "scratch", from: join(workspace.folder, "tmp"), at: "/tmp" },
    homeMount(workspace),
    { kind: "empty", at: MOUNTS },
    { kind: "write", from: workspace.root, at: root },
    ...historyFolders(site).map((folder) => ({ kind: "read", ...folder }) as const),
    ...given.map((mount) => (options.overlay?.includes(mount.name) ? overlayMount(workspace, mount) : mount)),
    ...settingsWithoutSecrets(workspace, view, options.show?.readable ?? []),
    ...blankMounts(workspace, options.blank ?? []),
    ...workspace.overlaid.map((installed) => {
      const layer = workspace.layer(installed);
      return { kind: "overlay", from: installed.from, at: join(root, installed.path), layer } as const;
    }),
  ];

  const variables = Object.fromEntries(given.map(({ name, at }) => [name, at]));
  const env = environment(site, root, { TMPDIR: "/tmp", HOME: homeInSandbox(site), ...variables }, options);
  return { env, prefix: prepareBubblewrap({ view, overlayable, network: options.network ?? false, mounts }) };
}

function overlayMount(workspace: Workspace, { name, from, at }: { name: string; from: string; at: string }): Mount {
  const folder = join(workspace.folder, "layers", name);
  const layer = { upper: join(folder, "upper"), work: join(folder, "work") };
  for (const each of Object.values(layer)) mkdirSync(each, { recursive: true });
  return { kind: "overlay", from, at, layer };
}

/** Tools need these settings files, so they are shown without the secrets in them. `setup` gets its own as they are. */
function settingsWithoutSecrets({ site, folder }: Workspace, view: View, asTheyAre: string[]): Mount[] {
  const home = view.home ?? "/";
  const files = [...miseSettings(site.env, home, view.project), ...globalNpmSettings(site.env, home)];
  const shown = files.filter((file) => existsSync(file) && !asTheyAre.includes(file) && !hiddenTarget(view, file));
  return [...new Set(shown.map(realPath))].flatMap((at, index) => {
    const text = textOf(at);
    const secrets = text ? secretsInFile(text) : [];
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

  const places = paths.flatMap((path) => workspace.locate(path) ?? []).filter(({ file }) => statsOf(file)?.isFile());
  return places.map(({ path }) => ({ kind: "read", from, at: join(workspace.site.repository.project.root, path) }));
}

function unconfined(workspace: Workspace, options: Command) {
  const { site, root } = workspace;
  const project = site.repository.project.root;
  const variables = { TMPDIR: join(workspace.folder, "tmp"), ...options.lend, ...options.share };

  // A PATH that leads into the user's checkout would run, and install into, the dependencies there.
  const moved = Object.entries(site.env).map(([name, value]) => {
    const parts = value
      .split(":")
      .map((part) => (part.startsWith(`${project}/`) ? root + part.slice(project.length) : part));
    return [name, parts.join(":")];
  });
  const env = environment({ ...site, env: Object.fromEntries(moved) }, root, variables, options);
  return { env, prefix: site.sandbox.kind === "wrapper" ? site.sandbox.command : [] };
}

function environment(site: Site, root: string, variables: Environment, options: Command): Environment {
  const base = { ...site.env, ...UNATTENDED, ...variables };
  const project = site.repository.project.root;
  const { command, network = false } = options;
  const toolchain = site.toolchainEnv({
    root,
    cache: variables.XDG_CACHE_HOME ?? "",
    project,
    env: base,
    command,
    network,
  });
  return { ...base, ...toolchain, ...options.env };
}
