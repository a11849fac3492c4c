// Decides which of the machine's files a sandboxed command sees. Whatever is not listed here does not exist for it.
import { join, resolve } from "node:path";
import type { Environment } from "../../../base/config/environment.ts";
import {
  containsPath,
  listAncestors,
  realPath,
  resolveSymlinks,
  type Symlink,
  tryReadDir,
  tryStat,
} from "../host-files.ts";
import { writableCaches } from "../package-managers.ts";
import { findToolchains, SYSTEM_FOLDERS } from "./toolchains.ts";
import { findWindowsDrives } from "./windows-drives.ts";

/** Some systems keep these in /run or /var, behind a link. */
const LINKED_SETTINGS = ["/etc/resolv.conf", "/etc/hosts", "/etc/ssl/certs", "/etc/ssl/ca-bundle.pem"];
/** These are inside the system folders, but people keep projects in them, so they are hidden. */
const SOURCE_FOLDERS = ["/usr/src", "/usr/local/src"];
/** bubblewrap mounts these itself. */
const KERNEL_FOLDERS = ["/dev", "/proc", "/sys"];
const ENV_FILE = /^\.env(rc)?([-_.].+)?$/;

export interface HostView {
  /** The real path of the user's home, where the scratch home is mounted. Undefined if nothing can be mounted there. */
  home: string | undefined;
  project: string;
  /** The real paths of the files and folders that are shown, read-only. */
  shown: string[];
  /** The symbolic links that lead to the shown paths. */
  links: Symlink[];
  /** Shown folders that accept writes and discard them afterwards. This needs overlays. */
  writable: string[];
  /** Real paths that stay hidden, even inside a shown folder. */
  covered: string[];
}

interface HostViewOptions {
  env: Environment;
  project: string;
  programs: string[];
  venvs: string[];
  /** Absolute paths to show as they are. */
  readable: string[];
  /** Paths that stay hidden even if `readable` names them. */
  hidden: string[];
}

/** Nothing on `drives` is shown as a toolchain. The project and `readable` may still be there. */
export function createHostView(
  { env, project, programs, venvs, readable, hidden }: HostViewOptions,
  drives = findWindowsDrives(),
): HostView {
  const userHome = realPath(resolve("/", env.HOME ?? "/"));
  const canHoldScratch = tryStat(userHome)?.isDirectory() !== false && !["/", "/tmp", project].includes(userHome);
  const home = canHoldScratch ? userHome : undefined;

  const writable = writableCaches(env, userHome);
  const isOffDrives = (path: string) => !drives.some((drive) => containsPath(drive, realPath(path)));
  // PATH is filtered before the search too, because listing a folder on a Windows drive is slow.
  const searched =
    drives.length && env.PATH ? { ...env, PATH: env.PATH.split(":").filter(isOffDrives).join(":") } : env;
  const toolchains = findToolchains({ env: searched, home: userHome, project, programs, venvs }).filter(isOffDrives);
  const empty: HostView = {
    home,
    project,
    shown: [],
    links: resolveSymlinks(env.HOME ?? "")?.links ?? [],
    writable: writable.map(realPath),
    covered: [],
  };
  const system = addVisiblePaths(empty, [...SYSTEM_FOLDERS, ...LINKED_SETTINGS]);

  const alwaysHidden = hidden.map(realPath);
  const asked = readable
    .flatMap((path) => splitAroundScratchFolders(path, userHome))
    .filter((path) => !alwaysHidden.some((folder) => containsPath(folder, realPath(path))));
  const sources = SOURCE_FOLDERS.filter(
    (folder) => tryReadDir(folder).length && !readable.some((path) => containsPath(path, folder)),
  );
  const envFiles = toolchains
    .flatMap(findEnvFiles)
    .filter((file) => !asked.some((path) => containsPath(realPath(path), file)));
  return addVisiblePaths({ ...system, covered: [...alwaysHidden, ...sources, ...envFiles] }, [
    ...toolchains,
    ...writable,
    ...asked,
  ]);
}

/**
 * Finds the env files to hide in a toolchain folder. A folder on PATH or PYTHONPATH often belongs to another project,
 * or holds the user's scripts next to their keys.
 */
function findEnvFiles(folder: string): string[] {
  const real = realPath(folder);
  // These folders are large, and hold none of the user's files.
  if (SYSTEM_FOLDERS.some((system) => containsPath(system, real)) || /^\/(nix|gnu)\/store$/.test(real)) return [];
  return tryReadDir(real).flatMap((entry) =>
    entry.isFile() && ENV_FILE.test(entry.name) ? join(real, entry.name) : [],
  );
}

/**
 * A folder that contains the scratch home or /tmp cannot be mounted whole, so this returns its other entries instead.
 */
function splitAroundScratchFolders(path: string, home: string): string[] {
  const real = realPath(path);
  if (KERNEL_FOLDERS.some((folder) => containsPath(folder, real))) return [];
  if (![home, "/tmp", "/var/tmp"].some((folder) => containsPath(real, folder))) return [path];

  // Skip links that lead out of the folder, because the setting did not name their targets.
  const inside = tryReadDir(real).filter((entry) => containsPath(real, realPath(join(real, entry.name))));
  return inside.flatMap((entry) => {
    const inner = join(path, entry.name);
    return entry.isSymbolicLink() && containsPath(realPath(inner), home) ? [] : splitAroundScratchFolders(inner, home);
  });
}

/** Adds the paths that exist to the view, with the links that lead to them. */
function addVisiblePaths(view: HostView, paths: string[]): HostView {
  const found = paths
    .flatMap((path) => resolveSymlinks(path) ?? [])
    .filter(({ real }) => !view.covered.includes(real))
    .sort((a, b) => a.real.length - b.real.length);

  const extended = { ...view, shown: [...view.shown] };
  for (const { real } of found) {
    const stats = isInView(extended, real) ? undefined : tryStat(real);
    if (stats?.isFile() || stats?.isDirectory()) extended.shown.push(real);
  }

  const links = new Map([...view.links, ...found.flatMap((each) => each.links)].map((link) => [link.at, link]));
  return { ...extended, links: [...links.values()].filter(({ at }) => !isInView(extended, at)) };
}

/** Whether commands can see a real path. Its nearest ancestor that the view lists decides. */
function isInView({ shown, covered, home, project }: HostView, path: string): boolean {
  for (const folder of [path, ...listAncestors(path)]) {
    if (folder === project || shown.includes(folder)) return true;
    if (folder === home || covered.includes(folder)) return false;
  }
  return false;
}

/** Returns the real path if `path` exists on the host but a command cannot reach it. */
export function findHiddenTarget(view: HostView, path: string): string | undefined {
  const found = resolveSymlinks(path);
  if (!found || KERNEL_FOLDERS.some((folder) => containsPath(folder, path))) return undefined;

  const { real, links } = found;
  const missingLink = links.some(({ at }) => !isInView(view, at) && !view.links.some((link) => link.at === at));
  if (missingLink) return path;

  // The parent folders of every mount also exist in the sandbox.
  const mounted = [view.project, view.home ?? "/", "/tmp", "/var/tmp", ...view.shown];
  return isInView(view, real) || mounted.some((at) => containsPath(real, at)) ? undefined : real;
}
