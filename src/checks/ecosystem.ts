import type { Environment } from "../base/config/environment.ts";
import type { Check, CheckKind, CheckReport } from "./check.ts";

/** The tree that a goal starts from. */
export interface ProjectFiles {
  paths: string[];
  /** Undefined for a file that is not in the tree. */
  read(path: string): Promise<string | undefined>;
  /** Whether this path exists among the installed dependencies, such as `node_modules/.bin/tsc`. */
  isInstalled(path: string): boolean;
  /** Whether the submitter's PATH has this program. */
  hasProgram(name: string): boolean;
  /** Whether that program also answers `--version`, and is no empty stub of a version manager. */
  canRun?(name: string): boolean;
}

export interface ToolchainContext {
  /** The project's root and a cache folder, as a command sees them. */
  root: string;
  cache: string;
  /** The user's checkout. In a sandbox it is the same path as `root`. */
  project: string;
  env: Environment;
  installed: string[];
}

export interface DetectedCheck {
  /** The kind, or for a second check of one kind the tool's name. Clashes between ecosystems are resolved later. */
  name: string;
  kind: CheckKind;
  command: string;
}

export interface ToolRun {
  check: Check;
  exitCode: number | null;
  /** Standard output and error together, without colours, and with the project's root taken off paths. */
  output: string;
  /** The files that the run left in `$GOAL_REPORTS`, by name, with the root taken off paths likewise. */
  reports: Record<string, string>;
  /** The files of the tree that was checked, to place a path that a tool gave relative to some other folder. */
  paths: string[];
  /** A file of that tree or of its dependencies, as the run left it. */
  read(path: string): string | undefined;
}

export interface Instrumentation {
  command?: string;
  env?: Environment;
  /** Lines of shell to run first, for variables that build on others. `$GOAL_PROBES` is data/probes. */
  before?: string[];
}

/** Knows one tool: a compiler, a linter or a test runner. */
export interface ToolReader {
  /** Tried on a check's expanded command. */
  pattern: RegExp;
  kind: CheckKind;
  /** Asks for structured output, without changing what the check looks at or how it exits. */
  instrument?(check: Check): Instrumentation;
  read(run: ToolRun): CheckReport;
  /** Turns structured output that `instrument` asked for back into text for people. */
  toPlainText?(output: string): string;
  /** The commands with which the tool makes its own safe fixes in these files. */
  fixCommands?(check: Check, files: string[]): string[];
}

export interface Ecosystem {
  name: string;
  /** Its checks count only for kinds that the ecosystems before it have none of. */
  isFallback?: boolean;
  detect(project: ProjectFiles): Promise<DetectedCheck[]>;
  /** Writes out the scripts or targets that a command names. Returns others as they are. */
  expand?(command: string, project: ProjectFiles): Promise<string>;
  /** Where dependencies may be installed, given the tree's files. */
  installed?(paths: string[]): string[];
  /** The command that installs dependencies, if the project declares some and they are not there. */
  missingInstall?(project: ProjectFiles): Promise<string | undefined>;
  /** The paths of files that declare or lock dependencies. */
  manifests?: RegExp;
  /** Variables for every command: the project's own tools on PATH, and caches where a sandbox may write. */
  env?(view: ToolchainContext): Environment;
  /** More variables that depend on the command, such as those that keep a tool from trying to install anything. */
  commandEnv?(run: { command: string; network: boolean }): Environment;
  /** The variable that names a build cache which goes by file times, if this tree needs one. */
  timedCache?(paths: string[]): string | undefined;
  readers: ToolReader[];
}
