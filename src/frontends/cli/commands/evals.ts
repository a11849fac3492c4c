import { resolve } from "node:path";
import { writeFileAtomically } from "../../../base/atomic-file.ts";
import { UserError } from "../../../base/errors.ts";
import { parseCount, parseDollars, parseFraction } from "../../../base/parse-units.ts";
import { formatCount } from "../../../base/units.ts";
import { readBaseline, saveBaseline } from "../../../evals/baseline.ts";
import { checkSuite } from "../../../evals/check.ts";
import { compareEvalRuns } from "../../../evals/compare.ts";
import { compareVariants } from "../../../evals/compare-variants.ts";
import { DEFAULT_MARGINS, type GateResult, runGate } from "../../../evals/gate.ts";
import { listRuns } from "../../../evals/records.ts";
import { prepareFile, prepareFolder, readResults } from "../../../evals/results-file.ts";
import { type EvalResults, type EvalRunOptions, runSuite } from "../../../evals/run.ts";
import { readRun, readTrial } from "../../../evals/show.ts";
import { openNonEmptySuite, openSuite } from "../../../evals/suite.ts";
import { formatPredictions } from "../../../evals/swe-bench/predictions.ts";
import { readVariant, type Variant } from "../../../evals/variant.ts";
import { parseFlag, parseGoalOptions } from "../../../operations/goals/options.ts";
import type { CommandContext } from "../context.ts";
import { parseIfGiven } from "../flags.ts";
import { interruptible } from "../interruptible.ts";
import { toJunit, toMarkdown } from "../render/eval-files.ts";
import { renderTrial } from "../render/eval-trial.ts";
import {
  describeTrialProgress,
  renderComparison,
  renderEvalResults,
  renderGateResult,
  renderHistory,
} from "../render/evals.ts";
import { indent, sanitise } from "../terminal.ts";
import { printTranscript } from "./transcript.ts";

type TextFlag =
  "repeat" | "concurrency" | "maxCost" | "logs" | "model" | "attempts" | "with" | "save" | "junit" | "markdown";
type Flags = Partial<Record<TextFlag | "baseline" | "margin" | "costMargin" | "predictions", string>> & {
  only?: string[];
  resume?: true;
};

const EXIT_CODES = { pass: 0, regression: 1, inconclusive: 3 };
const INTERRUPTED = "Interrupted. The trials so far are kept; add --resume to go on.";

function parseRunOptions({ caller }: CommandContext, flags: Flags): EvalRunOptions {
  const { model, attempts } = flags;
  const variant: Variant = parseIfGiven(flags.with, (file) => readVariant(caller.folder, file)) ?? { options: {} };
  return {
    variant: { ...variant, options: { ...variant.options, ...parseGoalOptions({ model, attempts }) } },
    repeat: parseFlag("repeat", flags.repeat, parseCount),
    concurrency: parseFlag("concurrency", flags.concurrency, parseCount),
    maxCost: parseFlag("maxCost", flags.maxCost, parseDollars),
    resume: flags.resume,
    needsEveryPatch: Boolean(flags.predictions),
    logs: parseIfGiven(flags.logs, (folder) => prepareFolder(resolve(caller.folder, folder))),
    progress: (trial, done, total) => console.error(describeTrialProgress(trial, done, total)),
  };
}

function createReportWriter({ app, caller }: CommandContext, flags: Flags) {
  const [save, junit, markdown, predictions] = [flags.save, flags.junit, flags.markdown, flags.predictions].map(
    (file) => parseIfGiven(file, (name) => prepareFile(resolve(caller.folder, name))),
  );
  return (results: EvalResults, gateResult?: GateResult) => {
    if (save) saveBaseline(caller, save, results, gateResult);
    if (predictions) writeFileAtomically(predictions, formatPredictions(app.store, results, caller.warn));
    if (junit) writeFileAtomically(junit, toJunit(results));
    if (markdown) writeFileAtomically(markdown, toMarkdown(results, gateResult));
  };
}

export async function run(context: CommandContext, name: string, flags: Flags): Promise<void> {
  const [options, write] = [parseRunOptions(context, flags), createReportWriter(context, flags)];
  const suite = await openNonEmptySuite(context.app.paths, context.caller, name, flags.only);
  const results = await interruptible(context.caller, INTERRUPTED, (caller) =>
    runSuite(context.app, caller, suite, options),
  );

  write(results);
  await context.print(results, () => renderEvalResults(results, context.colours));
  process.exitCode = results.results.length ? 0 : EXIT_CODES.inconclusive;
}

export async function gate(context: CommandContext, name: string | undefined, flags: Flags): Promise<void> {
  const options = {
    ...parseRunOptions(context, flags),
    margin: parseFlag("margin", flags.margin, parseFraction) ?? DEFAULT_MARGINS.margin,
    costMargin: parseFlag("costMargin", flags.costMargin, parseFraction) ?? DEFAULT_MARGINS.costMargin,
  };
  const write = createReportWriter(context, flags);
  const suite = await openSuite(context.app.paths, context.caller, name ?? "harness", flags.only);
  const baseline = readBaseline(context.app.store, context.caller, suite, flags.baseline);
  const result = await interruptible(context.caller, INTERRUPTED, (caller) =>
    runGate(context.app, caller, suite, baseline, options),
  );

  write(result.run, result);
  await context.print(result, () =>
    `${renderEvalResults(result.run, context.colours)}\n\n${renderGateResult(result, context.colours)}`.trim(),
  );
  process.exitCode = EXIT_CODES[result.verdict];
}

export async function compare(context: CommandContext, words: string[], flags: Flags): Promise<void> {
  const [first = "", second, third, ...rest] = words;
  if (second === undefined || rest.length)
    throw new UserError(
      "Give two saved runs, or a suite and two models or YAML files: goal eval compare tasks <a> <b>",
    );

  const { app, caller } = context;
  const comparison = third
    ? await runAndCompare(context, first, [second, third], flags)
    : compareEvalRuns(readResults(app.store, caller, first), readResults(app.store, caller, second));
  await context.print(comparison, () => renderComparison(comparison, context.colours));
  process.exitCode = comparison.compared ? 0 : EXIT_CODES.inconclusive;
}

async function runAndCompare(context: CommandContext, suiteName: string, [a, b]: [string, string], flags: Flags) {
  const { app, caller } = context;
  const options = parseRunOptions(context, flags);
  const suite = await openNonEmptySuite(app.paths, caller, suiteName, flags.only);
  const variants = { a: readVariant(caller.folder, a), b: readVariant(caller.folder, b) };
  return interruptible(caller, INTERRUPTED, (caller) => compareVariants(app, caller, suite, variants, options));
}

export async function check(context: CommandContext, name: string, { only }: Flags): Promise<void> {
  const suite = await openNonEmptySuite(context.app.paths, context.caller, name, only);
  const report = await interruptible(context.caller, "Interrupted.", (caller) =>
    checkSuite(context.app, caller, suite, (each) => console.error(sanitise(`  ${each.name}: ${each.outcome}`))),
  );

  const problems = report.results.flatMap(({ name, why }) => (why ? `${name}: ${indent(why, "  ")}` : []));
  const total = `Sound: ${report.sound} of ${formatCount(report.cases, "case")}. A sound case fails untouched and passes with its solution.`;
  await context.print(report, () => sanitise([...problems, total].join("\n")));
  process.exitCode = report.passed ? 0 : 1;
}

export async function show(
  context: CommandContext,
  id: string,
  name: string | undefined,
  flags: { trial?: string; transcript?: boolean; atif?: boolean },
): Promise<void> {
  const { app, colours, print } = context;
  if (!name) {
    if (flags.trial || flags.transcript)
      throw new UserError(`Name a case too, as in: goal eval show ${id} <case> --transcript`);
    const results = readRun(app.store, id);
    return print(results, () => renderEvalResults(results, colours) || "No trial of this run was counted.");
  }

  const { conversations, ...trial } = readTrial(app.store, id, name, parseFlag("trial", flags.trial, parseCount));
  if (!flags.transcript) return print(trial, () => renderTrial(trial, colours));
  await printTranscript(
    context,
    { id: `eval-${trial.runId}-${name}-${trial.number}`, text: trial.text, conversations },
    flags.atif,
  );
}

export async function history({ app, colours, print }: CommandContext, flags: { limit?: string }): Promise<void> {
  const runs = listRuns(app.store, parseFlag("limit", flags.limit, parseCount) ?? 50);
  await print(runs, () => renderHistory(runs, colours));
}
