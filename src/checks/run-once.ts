import { mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Environment, pickVariables } from "../base/config/environment.ts";
import { packageFile } from "../base/package-files.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { truncateMiddle } from "../base/text.ts";
import { withoutWorkspacePath } from "../workspace/command.ts";
import { MAX_OUTPUT_FILE_BYTES, OUTPUT_END_BYTES } from "../workspace/sandbox/output-buffer.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";
import { borrowBuildCache, listBuildCaches } from "./build-cache.ts";
import { type Check, type CheckResult, hasProblems } from "./check.ts";
import { subtract, testKey } from "./compare.ts";
import type { Instrumentation, ToolReader, ToolRun } from "./ecosystem.ts";
import { findWrappedRunners, listPossibleRunners } from "./ecosystems/node/wrapped-runners.ts";
import {
  applyRewrites,
  type Continuations,
  continueInMakefiles,
  deferFailures,
  markLastStep,
  planContinuations,
} from "./keep-going.ts";
import { parseSteps } from "./parsing/shell.ts";
import { commandEnv } from "./project-files.ts";
import { readRun } from "./read-run.ts";
import { watchReportFiles } from "./report-files.ts";
import { findCheckReaders } from "./standard-report.ts";
import { makeScriptStrict } from "./strict-script.ts";
import { parseCounts } from "./syntax/counter.ts";

export const MAX_OUTPUT_LENGTH = 12_000;
/**
 * This report file is non-empty until the script's last command starts, which shows whether the script stopped early.
 */
const UNFINISHED = "unfinished";
const PROGRESS_MARKS = {
  beforeFirst: `echo > "$GOAL_REPORTS/${UNFINISHED}"`,
  beforeLast: `: > "$GOAL_REPORTS/${UNFINISHED}"`,
};

export interface RunPlace {
  workspaceConfig: WorkspaceConfig;
  tree: string;
  secrets: Environment;
  signal: AbortSignal;
}

export interface CheckRun {
  check: Check;
  result: CheckResult;
  /** The files of the tree. */
  paths: string[];
  /** The check itself did not run, and `result` is that of the dependency. */
  hasFailedDependency?: boolean;
  /** The ways in which another run could get further. */
  continuations: Continuations;
}

/** Runs a check's dependencies and then its command, in one fresh workspace. */
export function runOnce(check: Check, place: RunPlace, continuations?: Continuations): Promise<CheckRun> {
  const { workspaceConfig, tree, signal } = place;

  return Workspace.with(workspaceConfig, tree, { purpose: "checks", signal }, async (workspace) => {
    const paths = (await workspaceConfig.repository.entries(tree)).map(({ path }) => path).sort();
    const caches: NamedCache[] = [];
    for (const name of listBuildCaches(paths)) {
      caches.push({ name, ...(await borrowBuildCache(workspace, { name, paths, signal })) });
    }

    const run = await runAfterDependencies(check, { ...place, workspace, paths, caches }, continuations);
    for (const cache of caches) cache.release();
    return run;
  });
}

type NamedCache = { name: string } & Awaited<ReturnType<typeof borrowBuildCache>>;
type OpenPlace = RunPlace & { workspace: Workspace; paths: string[]; caches: NamedCache[] };

async function runAfterDependencies(check: Check, place: OpenPlace, continuations?: Continuations): Promise<CheckRun> {
  let spentMs = 0;
  for (const dependency of check.dependsOn ?? []) {
    const { result } = await runCommand(dependency, place);
    spentMs += result.durationMs;
    if (result.passed) continue;

    const output = `This check needs \`${dependency.command}\`, which failed:\n${result.output}`;
    const stopped = { stoppedEarly: true, skippedStep: check.command, output, durationMs: spentMs };
    return {
      check,
      result: { ...result, ...stopped },
      paths: place.paths,
      hasFailedDependency: true,
      continuations: new Map(),
    };
  }

  const run = await runCommand(check, place, continuations);
  return { ...run, result: { ...run.result, durationMs: spentMs + run.result.durationMs } };
}

async function runCommand(
  original: Check,
  place: OpenPlace,
  continuations: Continuations = new Map(),
): Promise<CheckRun> {
  const { workspace, paths, caches, secrets, signal } = place;
  const readers = findCheckReaders(original);
  const check = rewriteCheck(original, continuations);
  if (continuations.size && check.expanded !== check.command) continueInMakefiles(workspace, paths, continuations);

  // A dependency has run in this workspace too, and its reports must not be read again.
  const log = join(workspace.folder, "output");
  const reports = join(workspace.folder, "reports");
  await removeFolder(reports);
  rmSync(log, { force: true });
  mkdirSync(reports);

  const possible = listPossibleRunners(check, readers, paths);
  const { command, env, reportFiles } = await instrumentCommand(check, [...readers, ...possible], continuations);
  const listWritten = watchReportFiles(workspace, reportFiles);
  const started = performance.now();
  const { exitCode, timedOut, output } = await workspace.run(command, {
    timeoutMs: check.timeoutMs,
    network: check.network,
    env: { ...env, ...pickVariables(secrets, (name) => check.env.includes(name)) },
    readOnlyPaths: { GOAL_PROBES: packageFile("data/probes") },
    writablePaths: { GOAL_REPORTS: reports, ...Object.fromEntries(caches.map(({ name, folder }) => [name, folder])) },
    overlay: caches.filter(({ isOverlaid }) => isOverlaid).map(({ name }) => name),
    spillTo: log,
    signal,
  });
  const durationMs = Math.round(performance.now() - started);

  const run = { check, exitCode, paths, ...readRunOutput(workspace, reports, log, listWritten()) };
  const isTruncated = statSync(log).size >= MAX_OUTPUT_FILE_BYTES;
  if (isTruncated) run.output = joinAtWholeLines(run.output, stripVTControlCharacters(output).slice(-OUTPUT_END_BYTES));

  const wrapped = findWrappedRunners(possible, run);
  const report = { ...readRun([...readers, ...wrapped], run), isTruncated };
  // Whatever started the runner may have had more to do after it.
  if (wrapped.length && exitCode !== 0) {
    report.stoppedEarly = true;
    report.unreadStep ??= check.command;
  }
  if (exitCode !== 0 && run.reports[UNFINISHED]) {
    report.stoppedEarly = true;
    report.skippedStep ??= parseSteps(check.command).at(-1)?.text;
  }
  const skipped = [...continuations.values()].flatMap((each) => each.skipped ?? []);
  if (skipped.length) report.tests = [...skipped, ...subtract(report.tests, skipped, testKey)];

  // A tool with a `report` may exit with 0 whatever it found, so only a whole report shows that it passed.
  const lacksReport = Boolean(check.report && report.stoppedEarly);
  // Some tools exit with an error when they find no files or tests. That is not a failure of the project.
  const passed =
    !hasProblems(report) && !lacksReport && (exitCode === 0 || (Boolean(report.empty) && exitCode !== null));
  const counted = run.reports.counts ? { counts: parseCounts(run.reports.counts) } : {};
  return {
    check: original,
    result: {
      ...report,
      ...counted,
      passed,
      exitCode,
      timedOut,
      output: readableOutput(readers, run) ?? output,
      durationMs,
    },
    paths,
    continuations: planContinuations(readers, run, report),
  };
}

/** `expanded` keeps the flags of scripts and Makefiles, because a rewrite may not have reached them. */
function rewriteCheck(check: Check, continuations: Continuations): Check {
  const command = applyRewrites(check.command, continuations);
  return { ...check, command, expanded: check.expanded === check.command ? command : check.expanded };
}

async function instrumentCommand(
  check: Check,
  readers: ToolReader[],
  continuations: Continuations,
): Promise<{ command: string; env: Environment; reportFiles: string[] }> {
  let { command } = check;
  const changes: Instrumentation[] = [...continuations.values()];
  for (const reader of readers) {
    const change = reader.instrument?.({ ...check, command }) ?? {};
    command = change.command ?? command;
    changes.push(change);
  }
  command = continuations.has("steps") ? deferFailures(command) : markLastStep(command);

  const env = commandEnv({ ...check, command: `${check.command} ${check.expanded}` });
  for (const change of changes) Object.assign(env, change.env);
  const before = new Set(changes.flatMap((change) => change.before ?? []));
  const reportFiles = [...readers, ...changes].flatMap((each) => each.reportFiles ?? []);
  return { command: [...before, await makeScriptStrict(command, PROGRESS_MARKS)].join("; "), env, reportFiles };
}

function readRunOutput(
  workspace: Workspace,
  reports: string,
  log: string,
  reportFiles: { path: string; file: string }[],
): Pick<ToolRun, "output" | "reports" | "read"> {
  const readCleanText = (file: string) =>
    withoutWorkspacePath(workspace, stripVTControlCharacters(readFileSync(file, "utf8"))).replaceAll("\r\n", "\n");

  // Plain files only: the check's own code could have left a link to somewhere outside the sandbox.
  const written = readdirSync(reports, { withFileTypes: true })
    .filter((entry) => entry.isFile() && isReadable(join(reports, entry.name)))
    .map(({ name }) => [name, readCleanText(join(reports, name))]);
  // A report that is too large is listed as empty, so that its reader does not take the others for the whole run.
  for (const { path, file } of reportFiles) written.push([`./${path}`, isReadable(file) ? readCleanText(file) : ""]);

  const read = (path: string) => {
    const file = workspace.locate(path)?.file;
    return file && isReadable(file) ? readFileSync(file, "utf8") : undefined;
  };
  return { output: readCleanText(log), reports: Object.fromEntries(written), read };
}

/** Runners list their failures last, so a truncated log is joined with the end of the output. */
const joinAtWholeLines = (start: string, end: string) =>
  start.slice(0, start.lastIndexOf("\n") + 1) + end.slice(end.indexOf("\n") + 1);

function isReadable(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size <= MAX_OUTPUT_FILE_BYTES;
}

function readableOutput(readers: ToolReader[], { output }: ToolRun): string | undefined {
  const readable = readers.reduce((text, reader) => reader.toPlainText?.(text) ?? text, output);
  return readable === output ? undefined : truncateMiddle(readable, MAX_OUTPUT_LENGTH);
}
