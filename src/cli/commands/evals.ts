import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { writeFileAtomically } from "../../config/atomic-file.ts";
import { counted, parseCount, parseDollars, parseShare } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import { checkSuite } from "../../evals/check.ts";
import { compareRuns } from "../../evals/compare.ts";
import { CostCap } from "../../evals/cost-cap.ts";
import { DEFAULT_MARGINS, type Judgement, gate as runGate } from "../../evals/gate.ts";
import { DEFAULT_MAX_COST } from "../../evals/lab.ts";
import { listRuns } from "../../evals/records.ts";
import { type Results, type RunOptions, runSuite } from "../../evals/run.ts";
import { prepareFile, prepareFolder, readResults } from "../../evals/saved.ts";
import { openCases, openSuite } from "../../evals/suite.ts";
import { readVariant, type Variant } from "../../evals/variant.ts";
import { parseFlag, parseGoalOptions } from "../../operations/options.ts";
import type { Door } from "../door.ts";
import { ifGiven } from "../flags.ts";
import { interruptible } from "../interruptible.ts";
import { asJunit, asMarkdown } from "../render/eval-files.ts";
import { progressLine, renderComparison, renderHistory, renderJudgement, renderResults } from "../render/evals.ts";
import { indented, plain } from "../terminal.ts";

type Named =
  "repeat" | "concurrency" | "maxCost" | "logs" | "model" | "attempts" | "with" | "save" | "junit" | "markdown";
type Flags = Partial<Record<Named | "baseline" | "margin" | "costMargin", string>> & { only?: string[]; resume?: true };

const EXIT_CODES = { pass: 0, regression: 1, inconclusive: 3 };
const INTERRUPTED = "Interrupted. The trials so far are kept; add --resume to go on.";

function runOptions({ caller }: Door, flags: Flags): RunOptions {
  const { model, attempts } = flags;
  const variant: Variant = ifGiven(flags.with, (file) => readVariant(caller.folder, file)) ?? { options: {} };
  return {
    variant: { ...variant, options: { ...variant.options, ...parseGoalOptions({ model, attempts }) } },
    repeat: parseFlag("repeat", flags.repeat, parseCount),
    concurrency: parseFlag("concurrency", flags.concurrency, parseCount),
    maxCost: parseFlag("maxCost", flags.maxCost, parseDollars),
    resume: flags.resume,
    logs: ifGiven(flags.logs, (folder) => prepareFolder(resolve(caller.folder, folder))),
    progress: (trial, done, total) => console.error(progressLine(trial, done, total)),
  };
}

function reportWriter({ caller }: Door, flags: Flags) {
  const [save, junit, markdown] = [flags.save, flags.junit, flags.markdown].map((file) =>
    ifGiven(file, (name) => prepareFile(resolve(caller.folder, name))),
  );
  return (results: Results, judgement?: Judgement) => {
    // A good baseline must not give way to an outage or a regression.
    const isSound = !results.reason && !results.faults && judgement?.verdict !== "regression";
    if (save && results.results.length && (isSound || !existsSync(save)))
      writeFileAtomically(save, `${JSON.stringify(results, null, 2)}\n`);
    else if (save) caller.warn(`${save} was not written, as this run is no fit baseline.`);
    if (junit) writeFileAtomically(junit, asJunit(results));
    if (markdown) writeFileAtomically(markdown, asMarkdown(results, judgement));
  };
}

export async function run(door: Door, name: string, flags: Flags): Promise<void> {
  const [options, write] = [runOptions(door, flags), reportWriter(door, flags)];
  const suite = await openCases(door.caller, name, flags.only);
  const results = await interruptible(door.caller, INTERRUPTED, (caller) => runSuite(caller, suite, options));

  write(results);
  await door.answer(results, () => renderResults(results, door.colours));
  process.exitCode = results.results.length ? 0 : EXIT_CODES.inconclusive;
}

export async function gate(door: Door, name: string | undefined, flags: Flags): Promise<void> {
  const options = {
    ...runOptions(door, flags),
    margin: parseFlag("margin", flags.margin, parseShare) ?? DEFAULT_MARGINS.margin,
    costMargin: parseFlag("costMargin", flags.costMargin, parseShare) ?? DEFAULT_MARGINS.costMargin,
  };
  const write = reportWriter(door, flags);
  const suite = await openSuite(door.caller, name ?? "harness", flags.only);

  const file = flags.baseline ?? join(suite.folder, "baseline.json");
  const needsBaseline =
    suite.cases.length && (flags.baseline || existsSync(file) || suite.cases.some((each) => !each.mustPass));
  if (needsBaseline && !flags.baseline && !existsSync(file)) {
    throw new UserError(
      `${suite.name} has no baseline.json. Save a run with \`goal eval run <suite> --save <file>\`, and name it with --baseline.`,
    );
  }
  const baseline = needsBaseline ? readResults(door.caller, file) : undefined;
  const result = await interruptible(door.caller, INTERRUPTED, (caller) => runGate(caller, suite, baseline, options));

  write(result.run, result);
  await door.answer(result, () =>
    `${renderResults(result.run, door.colours)}\n\n${renderJudgement(result, door.colours)}`.trim(),
  );
  process.exitCode = EXIT_CODES[result.verdict];
}

export async function compare(door: Door, words: string[], flags: Flags): Promise<void> {
  const [first = "", second, third, ...rest] = words;
  if (second === undefined || rest.length)
    throw new UserError(
      "Give two saved runs, or a suite and two models or YAML files: goal eval compare tasks <a> <b>",
    );

  const runBoth = async (names: string[]) => {
    const options = runOptions(door, flags);
    const suite = await openCases(door.caller, first, flags.only);
    const variants = names.map((name) => readVariant(door.caller.folder, name));
    const cap = new CostCap(options.maxCost ?? DEFAULT_MAX_COST);

    return interruptible(door.caller, INTERRUPTED, async (caller) => {
      const runs = [];
      for (const [index, variant] of variants.entries()) {
        const logs = options.logs && join(options.logs, index ? "b" : "a");
        runs.push(await runSuite(caller, suite, { ...options, variant, cap, logs }));
      }
      return runs;
    });
  };
  const runs = third ? await runBoth([second, third]) : words.map((each) => readResults(door.caller, each));

  const comparison = compareRuns(...(runs as [Results, Results]));
  await door.answer(comparison, () => renderComparison(comparison, door.colours));
  process.exitCode = comparison.compared ? 0 : EXIT_CODES.inconclusive;
}

export async function check(door: Door, name: string, { only }: Flags): Promise<void> {
  const suite = await openCases(door.caller, name, only);
  const report = await interruptible(door.caller, "Interrupted.", (caller) =>
    checkSuite(caller, suite, (each) => console.error(plain(`  ${each.name}: ${each.outcome}`))),
  );

  const problems = report.results.flatMap(({ name, why }) => (why ? `${name}: ${indented(why, "  ")}` : []));
  const total = `Sound: ${report.sound} of ${counted(report.cases, "case")}. A sound case fails untouched and passes with its solution.`;
  await door.answer(report, () => plain([...problems, total].join("\n")));
  process.exitCode = report.passed ? 0 : 1;
}

export async function history({ caller, colours, answer }: Door, { limit = "50" }): Promise<void> {
  const runs = listRuns(caller.store, parseCount(limit));
  await answer(runs, () => renderHistory(runs, colours));
}
