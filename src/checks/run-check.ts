import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { type Environment, pick } from "../config/environment.ts";
import { LARGEST_SPILL } from "../sandbox/output.ts";
import { withoutWorkspacePath } from "../workspace/command.ts";
import type { Site } from "../workspace/site.ts";
import { Workspace } from "../workspace/workspace.ts";
import type { Check, CheckResult, Report } from "./check.ts";
import type { Reader, ToolRun } from "./ecosystem.ts";
import { ECOSYSTEMS } from "./ecosystems/index.ts";
import { readPlainOutput } from "./plain-output.ts";

export const readersOf = (expanded: string): Reader[] =>
  ECOSYSTEMS.flatMap(({ readers }) => readers).filter(({ uses }) => uses.test(expanded));

/** Runs a check on a fresh copy of a tree, with untouched dependencies. */
export function runCheck(
  check: Check,
  where: { site: Site; tree: string; secrets: Environment; signal: AbortSignal },
): Promise<CheckResult> {
  const { site, tree, secrets, signal } = where;
  const readers = readersOf(check.expanded);

  return Workspace.with(site, tree, { purpose: "checks", signal }, async (workspace) => {
    const [reports, log] = [join(workspace.folder, "reports"), join(workspace.folder, "output")];
    mkdirSync(reports);
    const paths = await workspace.files();

    const { command, env } = instrumented(check, readers);
    const started = performance.now();
    const { exitCode, timedOut, output } = await workspace.run(command, {
      timeoutMs: check.timeoutMs,
      network: check.network,
      env: { ...env, ...pick(secrets, (name) => check.env.includes(name)) },
      share: { GOAL_REPORTS: reports },
      spillTo: log,
      signal,
    });
    const durationMs = Math.round(performance.now() - started);

    const read = (file: string) =>
      withoutWorkspacePath(workspace, stripVTControlCharacters(readFileSync(file, "utf8")));
    const written = reportFiles(reports).map((name) => [name, read(join(reports, name))]);
    const report = readRun(readers, {
      check,
      exitCode,
      paths,
      output: read(log),
      reports: Object.fromEntries(written),
    });

    // Some tools exit with an error when there is nothing to look at; that is no failure of the project.
    const isClean = !report.findings.length && !report.tests.some(({ status }) => status === "fail");
    const passed = exitCode === 0 || (Boolean(report.empty) && isClean && !timedOut);
    return { ...report, passed, exitCode, timedOut, output, durationMs };
  });
}

function instrumented(check: Check, readers: Reader[]): { command: string; env: Environment } {
  let { command } = check;
  const env: Environment = {};
  for (const reader of readers) {
    const change = reader.instrument?.({ ...check, command });
    command = change?.command ?? command;
    Object.assign(env, change?.env);
  }
  return { command, env };
}

/** Plain files only: the check's own code could have left a link to somewhere outside the sandbox. */
const reportFiles = (folder: string) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && statSync(join(folder, entry.name)).size <= LARGEST_SPILL)
    .map(({ name }) => name);

function readRun(readers: Reader[], run: ToolRun): Report {
  const reports = readers.map((reader) => reader.read(run));
  const report = {
    findings: reports.flatMap(({ findings }) => findings),
    tests: reports.flatMap(({ tests }) => tests),
    empty: reports.length > 0 && reports.every(({ empty }) => empty),
    stoppedEarly: reports.some(({ stoppedEarly }) => stoppedEarly),
  };

  const isExplained =
    report.empty || report.findings.length > 0 || report.tests.some(({ status }) => status === "fail");
  if (run.exitCode === 0 || isExplained) return report;

  const plain = readPlainOutput(run);
  return { ...report, findings: plain.findings, tests: [...report.tests, ...plain.tests] };
}
