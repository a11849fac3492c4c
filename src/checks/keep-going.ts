// Takes a command such as `eslint . && mocha` past a step that fails. In a second run, each known tool records its
// failure in $GOAL_REPORTS and exits with 0. If the command then exits with 0, it has reached its end.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { posix } from "node:path";
import type { Workspace } from "../workspace/workspace.ts";
import {
  type Check,
  type CheckReport,
  type Finding,
  filterByStatus,
  hasProblems,
  passesAfterLastFailure,
} from "./check.ts";
import type { Continuation, ToolReader, ToolRun } from "./ecosystem.ts";
import { findReaders } from "./ecosystems/index.ts";
import { FILE_NAMES, rewriteRecipes } from "./ecosystems/make/makefile.ts";
import { withNodeOptions } from "./ecosystems/node/probe.ts";
import { readPlainOutput, readPlainTests } from "./parsing/plain-output.ts";
import { parseSteps, programPattern, type ShellStep, shellQuote } from "./parsing/shell.ts";
import { isOwnReportReader } from "./standard-report.ts";

/** By what stopped: one of the check's tools, or its list of steps. */
export type Continuations = Map<ToolReader | "steps", Continuation>;

/** Node programs that only judge code, so that later steps do not need them to succeed. */
const NODE_TOOLS =
  "tsc|vue-tsc|tsgo|tsd|eslint|biome|oxlint|prettier|xo|standard|stylelint|publint|knip|vitest|jest|_?mocha|ava|tape|tap|uvu|jasmine";
const NODE_TOOL = programPattern(NODE_TOOLS);
/** A test script that Node runs directly. */
const TEST_SCRIPT = "(^|[/._-])(tests?|specs?)([/._-]|$)";
/** In these, a step's exit code may steer the script. */
const CONTROL_FLOW = /(^|[\s;(])(if|while|until|for|case|!|\{)\s|\|\||\$\?|`|<</;

const isKnownTool = ({ text }: ShellStep) => findReaders(text).length > 0;
/** A compiled program that is named like a test, or that a recipe has just built. A script may be set-up instead. */
const isTestProgram = ({ words: [program = ""] }: ShellStep) =>
  /\/(\$@|([\w-]*[_-])?tests?([_-][\w-]*)?)$/.test(program);
const onlyJudges = (step: ShellStep) => isKnownTool(step) || isTestProgram(step);
const isNodeTool = ({ text, words }: ShellStep) =>
  NODE_TOOL.test(text) || (words.includes("node") && new RegExp(TEST_SCRIPT).test(words.at(-1) ?? ""));

/** The ways to get further than a run that stopped early. */
export function planContinuations(readers: ToolReader[], run: ToolRun, report: CheckReport): Continuations {
  const continuations: Continuations = new Map();
  if (!report.stoppedEarly) return continuations;

  for (const reader of readers) {
    const continuation = reader.keepGoing?.(run, report);
    if (continuation) continuations.set(reader, continuation);
  }

  const earlierSteps = parseSteps(run.check.expanded).slice(0, -1);
  if (report.skippedStep && earlierSteps.some((step) => onlyJudges(step) || isNodeTool(step)))
    continuations.set("steps", continueSteps(run.check));
  return continuations;
}

const continueSteps = (check: Check): Continuation => ({
  // Steps inside package scripts cannot be rewritten, so a probe does the same from inside each Node process.
  before: [
    ...withNodeOptions(check, '--require \\"$GOAL_PROBES/keep-going.cjs\\"'),
    'export MAKEFLAGS="$MAKEFLAGS -k"',
  ],
  env: { GOAL_KEEP_GOING_TOOLS: NODE_TOOLS, GOAL_KEEP_GOING_SCRIPTS: TEST_SCRIPT },
});

/**
 * Rewrites the steps that run a known tool or a test program, so that each records its failure and succeeds. `id` keeps
 * the records of several commands apart.
 */
export function deferFailures(command: string, id = "shell"): string {
  if (CONTROL_FLOW.test(command)) return command;

  return parseSteps(command)
    .filter(onlyJudges)
    .reduceRight((result, { text, start }, index) => {
      // With braces, the variable means the same to make as to the shell.
      const stem = `"\${GOAL_REPORTS}"/step-${id}-${index}`;
      const step = `{ ${text} >${stem}.out 2>${stem}.err || printf %s ${shellQuote(text)} >${stem}.failed; cat ${stem}.out; cat ${stem}.err >&2; }`;
      return result.slice(0, start) + step + result.slice(start + text.length);
    }, command);
}

export const applyRewrites = (command: string, continuations: Continuations) =>
  [...continuations.values()].reduce((text, each) => each.rewrite?.(text) ?? text, command);

/** Changes the recipes of the workspace's Makefiles in the same way as a check's own command. */
export function continueInMakefiles(workspace: Workspace, paths: string[], continuations: Continuations): void {
  for (const [index, path] of paths.entries()) {
    const found = FILE_NAMES.includes(posix.basename(path)) && workspace.locate(path);
    if (!found || found.isInstalled || !statSync(found.file, { throwIfNoEntry: false })?.isFile()) continue;

    // Latin-1 keeps every byte as it is.
    const text = readFileSync(found.file, "latin1");
    const changed = rewriteRecipes(text, (command, position) => {
      const rewritten = applyRewrites(command, continuations);
      return continuations.has("steps") ? deferFailures(rewritten, `make-${index}-${position}`) : rewritten;
    });
    if (changed !== text) writeFileSync(found.file, changed, "latin1");
  }
}

const LAST_STEP = "last-step";

/** Makes `a && b` leave a file when it gets to `b`. The output of unknown tools does not show that. */
export function markLastStep(command: string): string {
  const last = parseSteps(command).at(-1);
  if (!last?.needsPreviousSuccess || CONTROL_FLOW.test(command)) return command;
  return `${command.slice(0, last.start)}: > "$GOAL_REPORTS/${LAST_STEP}" && ${command.slice(last.start)}`;
}

/** A last step that calls a script has steps of its own, of which the file says nothing. */
export const hasReachedLastStep = ({ check, reports }: ToolRun) =>
  LAST_STEP in reports && parseSteps(check.command).at(-1)?.text === parseSteps(check.expanded).at(-1)?.text;

interface FailedStep {
  /** The tool and its arguments. */
  text: string;
  output: string;
}

export const listFailedSteps = ({ reports }: Pick<ToolRun, "reports">): FailedStep[] =>
  Object.entries(reports).flatMap(([name, text]) => {
    const stem = /^(step-[\w-]+)\.failed$/.exec(name)?.[1];
    return stem ? { text, output: `${reports[`${stem}.out`] ?? ""}${reports[`${stem}.err`] ?? ""}` } : [];
  });

/** Reads the failed steps that no reader explains. Such a step may itself have stopped early. */
export function readFailedSteps(reports: Map<ToolReader, CheckReport>, run: ToolRun) {
  const listsPlainTests = ![...reports.keys()].some(({ kind }) => kind === "test");
  const findings: Finding[] = [];
  let unreadStep: string | undefined;

  for (const { text, output } of listFailedSteps(run)) {
    const ofTool = [...reports].filter(([reader]) => reader.pattern.test(text) && !isOwnReportReader(reader));
    if (ofTool.some(([, report]) => hasProblems(report))) continue;

    const tests = listsPlainTests ? readPlainTests({ ...run, output }) : [];
    const hasFailingTests = filterByStatus(tests, "fail").length > 0;
    if (!hasFailingTests || !passesAfterLastFailure(tests)) unreadStep ??= text;
    if (hasFailingTests) continue;

    const own = readPlainOutput({ ...run, output }).findings;
    findings.push(...(own.length ? own : [{ file: null, line: null, code: "", message: `\`${text}\` fails.` }]));
  }
  return { findings, unreadStep };
}
