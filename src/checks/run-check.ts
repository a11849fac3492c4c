import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Environment, pick } from "../config/environment.ts";
import { packageFile } from "../config/package-files.ts";
import { clip, KEPT_AT_EACH_END, LARGEST_SPILL } from "../sandbox/output.ts";
import { withoutWorkspacePath } from "../workspace/command.ts";
import type { Site } from "../workspace/site.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type Check, type CheckResult, hasProblems } from "./check.ts";
import type { Reader, ToolRun } from "./ecosystem.ts";
import { ECOSYSTEMS, readersOf } from "./ecosystems/index.ts";
import { commandEnv } from "./project-files.ts";
import { readRun } from "./read-run.ts";
import { strictScript } from "./strict-script.ts";
import { borrowTimedCache } from "./timed-cache.ts";

const LONGEST_OUTPUT = 12_000;
/** A report file that has content until the last command of a script starts. */
const UNFINISHED = "unfinished";
const PROGRESS_MARKS = {
  beforeFirst: `echo > "$GOAL_REPORTS/${UNFINISHED}"`,
  beforeLast: `: > "$GOAL_REPORTS/${UNFINISHED}"`,
};

/** Runs a check on a fresh copy of a tree, with untouched dependencies. */
export function runCheck(
  check: Check,
  where: { site: Site; tree: string; secrets: Environment; signal: AbortSignal },
): Promise<CheckResult> {
  const { site, tree, secrets, signal } = where;
  const readers = readersOf(check.expanded);

  return Workspace.with(site, tree, { purpose: "checks", signal }, async (workspace) => {
    const log = join(workspace.folder, "output");
    const reports = join(workspace.folder, "reports");
    mkdirSync(reports);

    const paths = (await site.repository.entries(tree)).map(({ path }) => path).sort();
    const caches = [];
    for (const name of ECOSYSTEMS.flatMap((ecosystem) => ecosystem.timedCache?.(paths) ?? [])) {
      caches.push({ name, ...(await borrowTimedCache(workspace, { name, paths, signal })) });
    }

    const { command, env } = await instrumented(check, readers);
    const started = performance.now();
    const { exitCode, timedOut, output } = await workspace.run(command, {
      timeoutMs: check.timeoutMs,
      network: check.network,
      env: { ...env, ...pick(secrets, (name) => check.env.includes(name)) },
      lend: { GOAL_PROBES: packageFile("data/probes") },
      share: { GOAL_REPORTS: reports, ...Object.fromEntries(caches.map(({ name, folder }) => [name, folder])) },
      overlay: caches.filter(({ isOverlaid }) => isOverlaid).map(({ name }) => name),
      spillTo: log,
      signal,
    });
    const durationMs = Math.round(performance.now() - started);
    for (const cache of caches) cache.giveBack();

    const run = { check, exitCode, paths, ...leftBehind(workspace, reports, log) };
    const isTruncated = statSync(log).size >= LARGEST_SPILL;
    if (isTruncated)
      run.output = joinAtWholeLines(run.output, stripVTControlCharacters(output).slice(-KEPT_AT_EACH_END));

    const report = { ...readRun(readers, run), isTruncated };
    if (exitCode !== 0 && run.reports[UNFINISHED]) report.stoppedEarly = true;

    // Some tools exit with an error when there is nothing to look at; that is no failure of the project.
    const passed = !hasProblems(report) && (exitCode === 0 || (Boolean(report.empty) && exitCode !== null));
    return { ...report, passed, exitCode, timedOut, output: readableOutput(readers, run) ?? output, durationMs };
  });
}

async function instrumented(check: Check, readers: Reader[]): Promise<{ command: string; env: Environment }> {
  let { command } = check;
  const env = commandEnv({ ...check, command: `${check.command} ${check.expanded}` });
  const before = new Set<string>();

  for (const reader of readers) {
    const change = reader.instrument?.({ ...check, command });
    command = change?.command ?? command;
    Object.assign(env, change?.env);
    for (const line of change?.before ?? []) before.add(line);
  }
  return { command: [...before, await strictScript(command, PROGRESS_MARKS)].join("; "), env };
}

function leftBehind(workspace: Workspace, reports: string, log: string): Pick<ToolRun, "output" | "reports" | "read"> {
  const tidied = (file: string) =>
    withoutWorkspacePath(workspace, stripVTControlCharacters(readFileSync(file, "utf8"))).replaceAll("\r\n", "\n");

  // Plain files only: the check's own code could have left a link to somewhere outside the sandbox.
  const written = readdirSync(reports, { withFileTypes: true })
    .filter((entry) => entry.isFile() && isReadable(join(reports, entry.name)))
    .map(({ name }) => [name, tidied(join(reports, name))]);

  const read = (path: string) => {
    const file = workspace.locate(path)?.file;
    return file && isReadable(file) ? readFileSync(file, "utf8") : undefined;
  };
  return { output: tidied(log), reports: Object.fromEntries(written), read };
}

/** Runners list their failures last, so the end of a long output is read with its start. */
const joinAtWholeLines = (start: string, end: string) =>
  start.slice(0, start.lastIndexOf("\n") + 1) + end.slice(end.indexOf("\n") + 1);

function isReadable(file: string): boolean {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size <= LARGEST_SPILL;
}

function readableOutput(readers: Reader[], { output }: ToolRun): string | undefined {
  const readable = readers.reduce((text, reader) => reader.readable?.(text) ?? text, output);
  return readable === output ? undefined : clip(readable, LONGEST_OUTPUT);
}
