// How an ecosystem installs a project's dependencies. Each ecosystem's folder has an `install.ts` with an `Installer`.
import { posix } from "node:path";
import type { Environment } from "../base/config/environment.ts";
import type { Ecosystem, ProjectFiles } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import { folderContains } from "./folders.ts";
import { inFolder, inSubshell } from "./parsing/shell.ts";

export interface Installer {
  /** One entry for each folder that is installed by itself. */
  plan(project: ProjectFiles): Promise<FolderInstall[]>;
  /** Matches the output of a check that failed because dependencies are missing. */
  missingSign: RegExp;
  /** The program that the packages are built for. A kept install is not used with another version of it. */
  runtime: string;
  /** Matches files outside `dependencyPaths` that an install generates and checks need. Build output must not match. */
  generated?: RegExp;
  /** Corrects the absolute paths in something that was installed without a sandbox, because it is kept elsewhere. */
  relocate?(moved: MovedInstall): void;
}

export interface MovedInstall {
  /** Relative to the project's root. */
  path: string;
  /** Where its files are now, and where they will be kept. */
  folder: string;
  destination: string;
  /** The root of the workspace in which it was installed, and that of the user's checkout. */
  oldRoot: string;
  project: string;
}

export interface FolderInstall {
  folder: string;
  /** Installs what the lock file names. Like the other commands, it runs in `folder`. */
  command: string;
  /** Installs after a manifest has changed, and updates the lock file. */
  update: string;
  /** The start of the command with which a user adds a package, such as `npm install`. Permission rules match it. */
  add: string;
  /** Shell lines to run before and after the command. Messages leave them out. */
  before?: string[];
  after?: string[];
  declared: Dependency[];
  /** Whether the user has the dependencies. If files cannot tell, `probe` is a command that fails offline without them. */
  isPresent: boolean | { probe: string };
  /** For a tool that installs outside the project: the variable that names its folder, and the user's files to link there. */
  store?: { variable: string; links?(env: Environment): string[] };
  /** A lock file that belongs in the result even if it is new, because the project does not build without it. */
  requiredLock?: string;
}

export interface Dependency {
  name: string;
  /** The name and the version, as the package manager's `add` command takes them. */
  spec: string;
}

export interface Install extends FolderInstall {
  installer: Installer;
  /** The `dependencyPaths` that it writes to. */
  paths: string[];
  locks: RegExp | undefined;
  /** The user has installed it, but for other manifests. */
  isOutdated?: boolean;
}

export async function listInstalls(project: ProjectFiles, ecosystems: Ecosystem[] = ECOSYSTEMS): Promise<Install[]> {
  const installs: Install[] = [];
  for (const { installer, dependencyPaths, files } of ecosystems) {
    if (!installer) continue;
    for (const install of await installer.plan(project)) {
      const paths = (dependencyPaths?.(project.paths) ?? []).filter((path) => folderContains(install.folder, path));
      installs.push({ ...install, installer, paths, locks: files?.locks });
    }
  }
  return installs;
}

/** The command for the user to run at the project's root. */
export function describeInstalls(installs: FolderInstall[], key: "command" | "update" = "command"): string {
  const place = installs.length > 1 ? inSubshell : inFolder;
  return installs.map((install) => place(install.folder, install[key])).join(" && ");
}

/** The command that installs dependencies, if the project's files show that they are not installed. */
export async function missingInstall(project: ProjectFiles, ecosystems?: Ecosystem[]): Promise<string | undefined> {
  const installs = await listInstalls(project, ecosystems);
  return describeInstalls(installs.filter(({ isPresent }) => isPresent === false)) || undefined;
}

export const isSameInstall = (a: Install, b: Install) => a.installer === b.installer && a.folder === b.folder;

/** The dependencies of `install` that are new since `before`, or have another version. */
export function listAdded(install: Install, before: Install[]): Dependency[] {
  const old = new Set(before.find((each) => isSameInstall(each, install))?.declared.map(({ spec }) => spec));
  return [...new Map(install.declared.filter(({ spec }) => !old.has(spec)).map((each) => [each.spec, each])).values()];
}

/** Whether one of these changed paths is a lock file of this install. */
export const hasLockChange = ({ folder, locks }: Install, paths: string[]) =>
  paths.some((path) => posix.dirname(path) === folder && locks?.test(path));
