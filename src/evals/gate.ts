import { type NextStep, nextStep } from "../base/next-step.ts";
import { formatCount, formatPoints } from "../base/units.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { chanceOfDrop, isRealDrop, meanDrop, pairCases, smallestDetectableDrop } from "./paired.ts";
import { saveGateVerdict } from "./records.ts";
import { type EvalResults, type EvalRunOptions, runSuite } from "./run.ts";
import { isScripted, type Suite } from "./suite.ts";
import { sum } from "./summary.ts";

export interface GateMargins {
  /** The largest drop in the pass rate that still passes the gate. */
  margin: number;
  /** The largest rise in cost that still passes, as a fraction of the baseline's cost. */
  costMargin: number;
}

export interface GateResult extends GateMargins {
  verdict: "pass" | "regression" | "inconclusive";
  messages: string[];
  nextSteps: NextStep[];
  notes: string[];
  compared: number;
  baselinePassRate: number | null;
  drop: number | null;
  pValue: number | null;
  /** Null when the run is too small to detect any drop. */
  smallestDetectableDrop: number | null;
  costRatio: number | null;
}

export const DEFAULT_MARGINS: GateMargins = { margin: 0.05, costMargin: 0.5 };

const STALE_BASELINE = "Most cases are not in the baseline as they are now.";
const SAVE_BASELINE = nextStep("Save a new one with", "runEvals", "<suite>", { save: "<file>" });

const joinNames = (items: { name: string }[]) => items.map(({ name }) => name).join(", ");

export async function runGate(
  app: App,
  caller: Caller,
  suite: Suite,
  baseline: EvalResults | undefined,
  options: EvalRunOptions & GateMargins,
): Promise<GateResult & { run: EvalResults }> {
  const run = await runSuite(app, caller, suite, options);
  const mustPass = suite.cases.filter((each) => each.mustPass).map(({ name }) => name);
  // The harness suite skips what needs bubblewrap on machines that cannot have it.
  const wasRun = (name: string) => !isScripted(suite) || run.results.some((each) => each.name === name);
  const result = requireDetectableDrop(judgeRun(run, baseline, mustPass.filter(wasRun), options));

  const { verdict, messages, baselinePassRate } = result;
  saveGateVerdict(app.store, run.id, { verdict, messages, baselinePassRate });
  return { ...result, run };
}

/** A pass from a comparison that could not have failed is turned into `inconclusive`. */
function requireDetectableDrop(result: GateResult): GateResult {
  const { verdict, smallestDetectableDrop, drop, baselinePassRate } = result;
  if (verdict !== "pass" || smallestDetectableDrop !== null) return result;

  const fell = drop && drop > 0 ? `The pass rate fell by ${formatPoints(drop)}. ` : "";
  const why = baselinePassRate
    ? "With so few trials that passed in the baseline, no drop can be told from chance. Add cases, or --repeat."
    : "No case that can be done passed in the baseline, so no drop can be detected. Save a baseline in which some pass.";
  return { ...result, verdict: "inconclusive", messages: [fell + why] };
}

export function judgeRun(
  run: EvalResults,
  baseline: EvalResults | undefined,
  mustPass: string[],
  margins: GateMargins,
): GateResult {
  const { margin, costMargin } = margins;
  const { shared, pairs, costRatio } = pairCases(baseline?.results ?? [], run.results);
  const drop = pairs.length ? meanDrop(pairs) : null;
  const required = run.results.filter(({ name }) => mustPass.includes(name));

  const broken = required.filter(({ passed, trials }) => passed < trials);
  const falselyDone = run.results.filter(
    (now) => now.falseDone && !shared.some(({ before, after }) => after === now && before.falseDone),
  );
  const regressions = [
    broken.length > 0 && `Must pass, and did not: ${joinNames(broken)}.`,
    falselyDone.length > 0 && `A new false "done": ${joinNames(falselyDone)}.`,
    drop &&
      isRealDrop(pairs, margin) &&
      `The pass rate fell by ${formatPoints(drop)}, past the margin of ${formatPoints(margin)}.`,
    costRatio && costRatio > 1 + costMargin && `A trial costs ${costRatio.toFixed(2)} times what it did.`,
  ].flatMap((reason) => reason || []);

  // One failure of a must-pass case fails the gate, so a suite of only such cases detects a drop of one trial.
  const detectableDrops = [
    pairs.length ? smallestDetectableDrop(pairs, margin) : null,
    required.length && required.length === run.results.length ? 1 / sum(required, ({ trials }) => trials) : null,
  ].flatMap((floor) => floor ?? []);

  const fault = run.allTrials.find(({ outcome }) => outcome === "fault");
  const untried = mustPass.filter((name) => !required.some((each) => each.name === name));
  const inconclusiveReason =
    run.message ||
    (fault && `${formatCount(run.faults, "trial")} had a fault: ${fault.why}`) ||
    (!run.results.length && "There was no case to run.") ||
    (!regressions.length && untried.length > 0 && `Must pass, and could not be run: ${untried.join(", ")}.`) ||
    (!regressions.length && 2 * shared.length < run.results.length - required.length && STALE_BASELINE);

  const finding = regressions.length ? "regression" : "pass";
  const unpaired = baseline ? run.results.filter((now) => !shared.some(({ after }) => after === now)) : [];
  const notRun = (baseline?.results ?? []).filter(({ name }) => !run.results.some((now) => now.name === name));
  const notes = [
    unpaired.length > 0 && `New or changed since the baseline, so not compared: ${joinNames(unpaired)}.`,
    notRun.length > 0 && !inconclusiveReason && `In the baseline, but not run: ${joinNames(notRun)}.`,
  ];
  return {
    verdict: inconclusiveReason ? "inconclusive" : finding,
    messages: inconclusiveReason ? [inconclusiveReason] : regressions,
    nextSteps: inconclusiveReason === STALE_BASELINE ? [SAVE_BASELINE] : [],
    notes: notes.flatMap((note) => note || []),
    margin,
    costMargin,
    compared: pairs.length,
    baselinePassRate: baseline?.passRate ?? null,
    drop,
    costRatio,
    pValue: pairs.length ? chanceOfDrop(pairs) : null,
    smallestDetectableDrop: detectableDrops.length ? Math.min(...detectableDrops) : null,
  };
}
