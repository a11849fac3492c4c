import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Environment, pickVariables } from "../base/config/environment.ts";
import { packageFile } from "../base/package-files.ts";
import { truncateMiddle } from "../base/text.ts";
import { withoutWorkspacePath } from "../workspace/command.ts";
import { MAX_OUTPUT_FILE_BYTES, OUTPUT_END_BYTES } from "../workspace/sandbox/output-buffer.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";
import { borrowBuildCache } from "./build-cache.ts";
import { type Check, type CheckResult, hasProblems } from "./check.ts";
import type { ToolReader, ToolRun } from "./ecosystem.ts";
import { ECOSYSTEMS, findReaders } from "./ecosystems/index.ts";
import { commandEnv } from "./project-files.ts";
import { readRun } from "./read-run.ts";
import { watchReportFiles } from "./report-files.ts";
import { makeScriptStrict } from "./strict-script.ts";

const MAX_OUTPUT_LENGTH = 12_000;
/**
 * This report file is non-empty until the script's last command starts, which shows whether the script stopped early.
 */
const UNFINISHED = "unfinished";
const PROGRESS_MARKS = {
  beforeFirst: `echo > "$GOAL_REPORTS/${UNFINISHED}"`,
  beforeLast: `: > "$GOAL_REPORTS/${UNFINISHED}"`,
};

/** Runs a check on a fresh copy of a tree, with untouched dependencies. */
export function runCheck(
  check: Check,
  where: { workspaceConfig: WorkspaceConfig; tree: string; secrets: Environment; signal: AbortSignal },
): Promise<CheckResult> {
  const { workspaceConfig, tree, secrets, signal } = where;
  const readers = findReaders(check.expanded);

  return Workspace.with(workspaceConfig, tree, { purpose: "checks", signal }, async (workspace) => {
    const log = join(workspace.folder, "output");
    const reports = join(workspace.folder, "reports");
    mkdirSync(reports);

    const paths = (await workspaceConfig.repository.entries(tree)).map(({ path }) => path).sort();
    const caches = [];
    for (const name of ECOSYSTEMS.flatMap((ecosystem) => ecosystem.buildCacheVariable?.(paths) ?? [])) {
      caches.push({ name, ...(await borrowBuildCache(workspace, { name, paths, signal })) });
    }

    const { command, env } = await instrumentCommand(check, readers);
    const listWritten = watchReportFiles(
      workspace,
      readers.flatMap(({ reportFiles = [] }) => reportFiles),
    );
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
    for (const cache of caches) cache.release();

    const run = { check, exitCode, paths, ...readRunOutput(workspace, reports, log, listWritten()) };
    const isTruncated = statSync(log).size >= MAX_OUTPUT_FILE_BYTES;
    if (isTruncated)
      run.output = joinAtWholeLines(run.output, stripVTControlCharacters(output).slice(-OUTPUT_END_BYTES));

    const report = { ...readRun(readers, run), isTruncated };
    if (exitCode !== 0 && run.reports[UNFINISHED]) report.stoppedEarly = true;

    // Some tools exit with an error when they find no files or tests. That is not a failure of the project.
    const passed = !hasProblems(report) && (exitCode === 0 || (Boolean(report.empty) && exitCode !== null));
    return { ...report, passed, exitCode, timedOut, output: readableOutput(readers, run) ?? output, durationMs };
  });
}

async function instrumentCommand(check: Check, readers: ToolReader[]): Promise<{ command: string; env: Environment }> {
  let { command } = check;
  const env = commandEnv({ ...check, command: `${check.command} ${check.expanded}` });
  const before = new Set<string>();

  for (const reader of readers) {
    const change = reader.instrument?.({ ...check, command });
    command = change?.command ?? command;
    Object.assign(env, change?.env);
    for (const line of change?.before ?? []) before.add(line);
  }
  return { command: [...before, await makeScriptStrict(command, PROGRESS_MARKS)].join("; "), env };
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
