// An ecosystem tells goald about one family of projects, such as Node or Go. CONTRIBUTING.md explains how to add one.

import type { Environment } from "../base/config/environment.ts";
import type { Check, CheckKind, CheckReport, TestResult } from "./check.ts";
import type { Installer } from "./install.ts";
import type { LanguageSyntax } from "./syntax/language.ts";

export interface Ecosystem {
  /** The same as the name of its folder. */
  name: string;
  /** The checks that the project has. Empty for a project of another ecosystem. */
  detect(project: ProjectFiles, ci?: CiEvidence): Promise<DetectedCheck[]>;

  files?: FilePatterns;
  /** Matches the tests inside a source file, if the language keeps them there. */
  inlineTests?: RegExp;
  /** Without a reader, a tool's output is read as TAP, as `file:line: message` lines, or as plain text. */
  readers?: ToolReader[];
  /** A detected check is dropped if an earlier ecosystem has one of the same kind. For task runners such as make. */
  isFallback?: boolean;
  /** An earlier ecosystem that can build the same code. Where a folder has both, `ecosystems/detect.ts` chooses one. */
  rival?: string;
  /**
   * Matches the CI steps that use this build tool. With it, a build in a subfolder or beside another language counts
   * only if it has tests, the tool is installed, and any CI uses the tool.
   */
  ciPattern?: RegExp;
  /** Replaces calls of scripts, such as `npm test`, with their text. Other commands are returned unchanged. */
  expand?(command: string, project: ProjectFiles): Promise<string>;
  /** How to run only some test files. Without it, an eval case that is mined from history runs the whole test check. */
  testRunners?: TestRunner[];
  /** The formatter that the project uses, if it uses one. */
  findFormatter?(project: ProjectFiles): Promise<Formatter | undefined>;

  /** Where dependencies may be installed, given the project's files. Workspaces get these paths from the checkout. */
  dependencyPaths?(paths: string[]): string[];
  /** How to install dependencies that the user lacks, or that a goal adds. */
  installer?: Installer;
  /** Variables to add to the user's own, for an environment that a tool keeps for this checkout in another place. */
  activate?(checkout: string, env: Environment): Environment;
  /** Variables for every command: the project's own tools on PATH, and caches in a place that the sandbox can write. */
  env?(context: ToolchainContext): Environment;
  /** Variables that depend on the command, such as those that stop a tool from downloading when it has no network. */
  commandEnv?(run: { command: string; network: boolean }): Environment;
  /** The variable that points to a build cache which relies on file times, if the project needs one. */
  buildCacheVariable?(paths: string[]): string | undefined;

  guard?: GuardRules;
}

/** Each is tested on a path relative to the project's root. `fileNamed` in `folders.ts` makes one from file names. */
export interface FilePatterns {
  /** Source code, tests included. */
  source?: RegExp;
  /**
   * The source files that are tests. Without it, goald guesses from words such as "test" in the file's path. It replaces
   * that guess for every `source` file, so it must cover all of the language's test frameworks.
   */
  tests?: RegExp;
  /** Files that declare dependencies. */
  manifests?: RegExp;
  /** Files that pin the versions of dependencies. */
  locks?: RegExp;
  /** Files that only configure the checks. A goal that aims at a check may not change them. */
  settings?: RegExp;
  /** Files of installed dependencies. No goal may change them. */
  installed?: RegExp;
}

/** Read access to the tree that a goal starts from. */
export interface ProjectFiles {
  paths: string[];
  /** Undefined for a file that is not in the tree. */
  read(path: string): Promise<string | undefined>;
  /** Whether this path exists among the installed dependencies, such as `node_modules/.bin/tsc`. */
  isInstalled(path: string): boolean;
  /** Whether this program is on the PATH of the shell that submitted the goal. */
  hasProgram(name: string): boolean;
  /** Whether `<name> --version` succeeds. Version managers put stubs on PATH for programs that are not installed. */
  canRun?(name: string): boolean;
  /** The toolchain variables that checks run with. */
  env?: Environment;
}

/** What the project's CI runs, with package scripts, Makefile targets and shell scripts followed. */
export interface CiEvidence {
  /** False if the project has no CI files that goald can read. */
  exists: boolean;
  /** Whether the text of any step matches. */
  mentions(pattern: RegExp): boolean;
  /** Whether a step does what this command does, perhaps with other flags. */
  runs(command: string): Promise<boolean>;
}

export interface DetectedCheck {
  /** Usually the kind. A second check of one kind is named after its tool. Clashes between ecosystems are resolved later. */
  name: string;
  kind: CheckKind;
  /** Runs at the project's root. It must not watch or rewrite files. */
  command: string;
  /** The project does not use this tool, so the check runs only for a goal that asks for it. */
  isOnRequest?: boolean;
}

/** Reads the output of one tool: a compiler, a linter or a test runner. */
export interface ToolReader {
  /** Matches the commands that run the tool. See `programPattern`. */
  pattern: RegExp;
  kind: CheckKind;
  /** Must not throw, whatever the output is. Paths in the report are relative to the root: see `createPathResolver`. */
  read(run: ToolRun): CheckReport;
  /**
   * Globs, from the project's root, of the reports that the tool writes among the project's files. Those that the run
   * wrote are in `ToolRun.reports`. `listReportFiles` returns them, and `readJunitReports` reads JUnit XML.
   */
  reportFiles?: string[];
  /** Asks the tool for structured output, without changing what it checks or how it exits. */
  instrument?(check: Check): Instrumentation;
  /** For a failed run that stopped early: how another run can get past the failure. Undefined if it cannot. */
  keepGoing?(run: ToolRun, report: CheckReport): Continuation | undefined;
  /** Turns the structured output that `instrument` asked for back into text for people. */
  toPlainText?(output: string): string;
  /** The commands with which the tool makes its own safe fixes in these files. */
  fixCommands?(check: Check, files: string[]): string[];
}

export interface ToolRun {
  check: Check;
  exitCode: number | null;
  /** Standard output and error together, without colours, and with paths relative to the project's root. */
  output: string;
  /**
   * The reports that the run wrote, cleaned in the same way as `output`. A file in `$GOAL_REPORTS` is listed by its
   * name, and one that matches a reader's `reportFiles` by its path, as in `./build/report.xml`.
   */
  reports: Record<string, string>;
  /** The files of the tree that was checked. */
  paths: string[];
  /** Reads a file of that tree or of its dependencies, as the run left it. */
  read(path: string): string | undefined;
}

export interface Instrumentation {
  /** Replaces the check's command. */
  command?: string;
  env?: Environment;
  /** Shell lines to run first, for variables that extend others. `$GOAL_PROBES` is the folder data/probes. */
  before?: string[];
  /** Like `ToolReader.reportFiles`, for reports that the command itself names. */
  reportFiles?: string[];
}

/** Changes a check for a further run. That run adds results, and cannot make the check pass. */
export interface Continuation extends Omit<Instrumentation, "command"> {
  rewrite?(command: string): string;
  /** The earlier results to keep, because the further run skips these tests. */
  skipped?: TestResult[];
}

export interface Formatter {
  /** Rewrites files in place. `{files}` stands for the changed files that it accepts. */
  command: string;
  accepts: RegExp;
}

export interface TestRunner {
  /** Matches the commands that start the runner. */
  pattern: RegExp;
  /** Matches the test files that can be passed to the runner, and not their helpers or fixtures. */
  accepts: RegExp;
  /** The arguments that make the runner run only these files. Defaults to their paths. */
  select?(files: TestFile[]): string[];
}

export interface TestFile {
  path: string;
  text: string;
  /** The reported names of the only tests that are wanted. A runner that cannot select by name runs the whole file. */
  only?: string[];
}

export interface ToolchainContext {
  /** The project's root, as a command sees it. */
  root: string;
  /** A writable folder for caches, as a command sees it. */
  cache: string;
  /** The user's checkout. In a sandbox it is the same path as `root`. */
  project: string;
  env: Environment;
  /** The command that is about to run. */
  command: string;
  /** The files of the workspace's tree. */
  paths: string[];
  /** The `dependencyPaths` that exist. */
  installed: string[];
}

/** Helps the guard to reject a change that makes a check pass without fixing anything. */
export interface GuardRules {
  /** Without it the guard compares test files line by line, and the receipt lists the source that it did not read. */
  syntax?: LanguageSyntax;
  /** Names the changed settings of checks in a file that also holds other things, as in "the script `test`". */
  changedSettings?(edit: FileEdit): string[];
  /** Whether a new file would mislead a check by its path alone. */
  inspectNewFile?(
    path: string,
    project: { paths: string[]; hasErrors(path: string): boolean },
  ): MisleadingFile | undefined;
  /** The scripts that a check can call by name. The guard protects the files that those run. */
  listScripts?(project: Pick<ProjectFiles, "paths" | "read">): Promise<NamedScript[]>;
}

interface FileEdit {
  /** The file's name, without its folder. */
  name: string;
  /** Empty for a file that does not exist. */
  before: string;
  after: string;
  /** Every word of the checks' commands and of the scripts that they call. */
  checkWords: Iterable<string>;
}

export interface MisleadingFile {
  /** `hard` is rejected in every goal, and `soft` only in a goal that aims at a check. */
  severity: "hard" | "soft";
  /** Follows the path in a sentence, as in "takes the place of pytest". */
  what: string;
}

interface NamedScript {
  body: string;
  folder: string;
  isCalledBy(words: string[]): boolean;
}
