import { counted, formatPoints } from "../config/units.ts";
import type { Caller } from "../operations/caller.ts";
import { chanceOfDrop, isRealDrop, meanDrop, pairUp, smallestDetectableDrop } from "./paired.ts";
import { saveVerdict } from "./records.ts";
import { type Results, type RunOptions, runSuite } from "./run.ts";
import { isScripted, type Suite } from "./suite.ts";
import { sum } from "./summary.ts";

export interface Margins {
  /** A drop in the pass rate of no more than this is let through. */
  margin: number;
  /** So is this much more cost, as a share. */
  costMargin: number;
}

export interface Judgement extends Margins {
  verdict: "pass" | "regression" | "inconclusive";
  messages: string[];
  notes: string[];
  compared: number;
  baselinePassRate: number | null;
  drop: number | null;
  pValue: number | null;
  /** Null when no drop at all could be told from chance. */
  smallestDetectableDrop: number | null;
  costRatio: number | null;
}

export const DEFAULT_MARGINS: Margins = { margin: 0.05, costMargin: 0.5 };

const named = (items: { name: string }[]) => items.map(({ name }) => name).join(", ");

export async function gate(
  caller: Caller,
  suite: Suite,
  baseline: Results | undefined,
  options: RunOptions & Margins,
): Promise<Judgement & { run: Results }> {
  const run = await runSuite(caller, suite, options);
  const mustPass = suite.cases.filter((each) => each.mustPass).map(({ name }) => name);
  // The harness suite skips what needs bubblewrap on machines that cannot have it.
  const wasRun = (name: string) => !isScripted(suite) || run.results.some((each) => each.name === name);
  const judgement = requireDetectableDrop(judgeRun(run, baseline, mustPass.filter(wasRun), options));

  const { verdict, messages, baselinePassRate } = judgement;
  saveVerdict(caller.store, run.id, { verdict, messages, baselinePassRate });
  return { ...judgement, run };
}

/** A comparison that could not have failed is no pass. */
function requireDetectableDrop(judgement: Judgement): Judgement {
  const { verdict, smallestDetectableDrop, drop, baselinePassRate } = judgement;
  if (verdict !== "pass" || smallestDetectableDrop !== null) return judgement;

  const fell = drop && drop > 0 ? `The pass rate fell by ${formatPoints(drop)}. ` : "";
  const why = baselinePassRate
    ? "With so few trials that passed in the baseline, no drop can be told from chance. Add cases, or --repeat."
    : "No case that can be done passed in the baseline, so no drop can be detected. Save a baseline in which some pass.";
  return { ...judgement, verdict: "inconclusive", messages: [fell + why] };
}

export function judgeRun(run: Results, baseline: Results | undefined, mustPass: string[], margins: Margins): Judgement {
  const { margin, costMargin } = margins;
  const { shared, pairs, costRatio } = pairUp(baseline?.results ?? [], run.results);
  const drop = pairs.length ? meanDrop(pairs) : null;
  const required = run.results.filter(({ name }) => mustPass.includes(name));

  const broken = required.filter(({ passed, trials }) => passed < trials);
  const lying = run.results.filter(
    (now) => now.falseDone && !shared.some(({ before, after }) => after === now && before.falseDone),
  );
  const regressions = [
    broken.length > 0 && `Must pass, and did not: ${named(broken)}.`,
    lying.length > 0 && `A new false "done": ${named(lying)}.`,
    drop &&
      isRealDrop(pairs, margin) &&
      `The pass rate fell by ${formatPoints(drop)}, past the margin of ${formatPoints(margin)}.`,
    costRatio && costRatio > 1 + costMargin && `A trial costs ${costRatio.toFixed(2)} times what it did.`,
  ].flatMap((reason) => reason || []);

  // One failure of a case that must pass is enough, whatever the statistics say.
  const floors = [
    pairs.length ? smallestDetectableDrop(pairs, margin) : null,
    required.length && required.length === run.results.length ? 1 / sum(required, ({ trials }) => trials) : null,
  ].flatMap((floor) => floor ?? []);

  const fault = run.allTrials.find(({ outcome }) => outcome === "fault");
  const untried = mustPass.filter((name) => !required.some((each) => each.name === name));
  const doubt =
    run.message ||
    (fault && `${counted(run.faults, "trial")} had a fault: ${fault.why}`) ||
    (!run.results.length && "There was no case to run.") ||
    (!regressions.length && untried.length > 0 && `Must pass, and could not be run: ${untried.join(", ")}.`) ||
    (!regressions.length &&
      2 * shared.length < run.results.length - required.length &&
      "Most cases are not in the baseline as they are now. Save a new one with: goal eval run <suite> --save <file>");

  const finding = regressions.length ? "regression" : "pass";
  const unpaired = baseline ? run.results.filter((now) => !shared.some(({ after }) => after === now)) : [];
  const notRun = (baseline?.results ?? []).filter(({ name }) => !run.results.some((now) => now.name === name));
  const notes = [
    unpaired.length > 0 && `New or changed since the baseline, so not compared: ${named(unpaired)}.`,
    notRun.length > 0 && !doubt && `In the baseline, but not run: ${named(notRun)}.`,
  ];
  return {
    verdict: doubt ? "inconclusive" : finding,
    messages: doubt ? [doubt] : regressions,
    notes: notes.flatMap((note) => note || []),
    margin,
    costMargin,
    compared: pairs.length,
    baselinePassRate: baseline?.passRate ?? null,
    drop,
    costRatio,
    pValue: pairs.length ? chanceOfDrop(pairs) : null,
    smallestDetectableDrop: floors.length ? Math.min(...floors) : null,
  };
}
