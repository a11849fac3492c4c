import { digest } from "../../../base/digest.ts";
import { formatNumber } from "../../../base/units.ts";
import type { MetricRequest } from "../../../state/queue/goal.ts";
import type { AttemptPorts, CheckPorts } from "../../ports.ts";
import type { MetricSpec } from "../../spec.ts";
import type { Judgement, Validator } from "../validator.ts";
import { NoNumberError, readNumber } from "./number.ts";
import { isExact, isLower, median } from "./statistics.ts";

interface Comparison {
  isBetter: boolean;
  /** Medians. */
  before: number;
  after: number;
  /** The runs of each version, or 1 if every run printed the same. */
  runs: number;
}

/** For a goal with a number: rejects a result unless it measures better than the best result so far. */
export const metricValidator: Validator<AttemptPorts> = {
  name: "metric",

  async judge({ spec, work }, ports) {
    const { metric, start } = spec;
    if (!metric) return {};

    const best = metric.best?.tree ?? start;
    // A note may ask for something other than a gain. The attempt that acts on it only has to keep the gain so far.
    const hasNewNote = Boolean(metric.best) && (work.notesRead ?? 0) > (metric.best?.notesRead ?? 0);
    if (work.tree === best && !hasNewNote) return { rejected: { why: "no file was changed" } };

    try {
      if (best !== start && best !== work.tree) {
        const step = await compareVersions(metric, best, work.tree, ports);
        const isWorse = async () => (await compareVersions(metric, work.tree, best, ports)).isBetter;
        if (!step.isBetter && (!hasNewNote || (await isWorse()))) return conclude(step, spec.number, metric, ports);
      }
      // A noisy number drifts, so the figures for the whole change come from runs that were also made in turns.
      return conclude(await compareVersions(metric, start, work.tree, ports), spec.number, metric, ports);
    } catch (error) {
      if (error instanceof NoNumberError) return { rejected: { why: `\`${metric.command}\` ${error.message}` } };
      throw error;
    }
  },
};

function conclude(
  comparison: Comparison,
  attempt: number,
  { command, direction }: MetricSpec,
  ports: AttemptPorts,
): Judgement {
  const { isBetter, before, after, runs } = comparison;
  ports.record({ type: "metric.measured", attempt, ...comparison });

  const method = runs > 1 ? `, as medians of ${runs} runs each` : "";
  const change = `\`${command}\` went from ${formatNumber(before)} to ${formatNumber(after)}${method}`;
  if (isBetter) {
    const proof = [`${change}${runs > 1 ? ", which is beyond its noise" : ""}.`];
    return { proof, facts: { metric: { command, before, after } } };
  }
  const isWithinNoise = direction === "minimize" ? after < before : after > before;
  return { rejected: { why: `${change}, which is ${isWithinNoise ? "within its noise" : "no gain"}` } };
}

/** Runs the measuring command on a fresh copy of a tree. `repeat` tells the runs apart, so each is made only once. */
export async function measure({ check }: Pick<MetricSpec, "check">, tree: string, repeat: string, ports: CheckPorts) {
  return readNumber(await ports.check(check, tree, { phase: "measure", repeat }));
}

/** Measures two trees in turns until it is clear whether `after` is better. */
async function compareVersions(metric: MetricSpec, before: string, after: string, ports: CheckPorts) {
  const samples = new Map<string, number[]>([before, after].map((tree) => [tree, []]));
  const [old = [], now = []] = samples.values();
  const sign = metric.direction === "minimize" ? 1 : -1;
  const signed = (values: number[]) => values.map((value) => value * sign);

  for (let turn = 0; ; turn++) {
    // The order within a turn is random, so that warming up or a periodic load favours neither version.
    const key = `${before} ${after} ${turn}`;
    for (const tree of digest(key).charCodeAt(0) % 2 ? [before, after] : [after, before]) {
      samples.get(tree)?.push(await measure(metric, tree, key, ports));
    }

    const isBetter = isLower(signed(old), signed(now));
    if (isBetter === undefined) continue;
    const runs = isExact(old) && isExact(now) ? 1 : old.length;
    return { isBetter, before: median(old), after: median(now), runs } satisfies Comparison;
  }
}

export const reachesTarget = ({ direction, target }: MetricRequest, value: number) =>
  target !== undefined && (direction === "minimize" ? value <= target : value >= target);
