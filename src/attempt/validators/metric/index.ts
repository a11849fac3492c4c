import { digest } from "../../../base/digest.ts";
import { formatNumber } from "../../../base/units.ts";
import type { MetricRequest } from "../../../state/queue/goal.ts";
import type { AttemptPorts, CheckPorts } from "../../ports.ts";
import type { MetricSpec } from "../../spec.ts";
import type { Validator } from "../validator.ts";
import { readNumber } from "./number.ts";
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
    const { metric, start, number } = spec;
    if (!metric) return {};
    if (work.tree === metric.best) return { rejected: { why: "no file was changed" } };

    const command = `\`${metric.command}\``;
    const step = await compareVersions(metric, metric.best, work.tree, ports);
    // A noisy number drifts, so the figures for the whole change come from runs that were also made in turns.
    const needsWhole = typeof step !== "string" && step.isBetter && metric.best !== start;
    const whole = needsWhole ? await compareVersions(metric, start, work.tree, ports) : step;
    if (typeof step === "string" || typeof whole === "string") return { rejected: { why: `${command} ${whole}` } };

    const { isBetter, before, after, runs } = whole;
    ports.record({ type: "metric.measured", attempt: number, ...step, isBetter });
    const change = `${command} went from ${formatNumber(before)} to ${formatNumber(after)}`;
    const method = runs > 1 ? `, as medians of ${runs} runs each` : "";
    if (!isBetter) {
      const isWithinNoise = runs > 1 && (metric.direction === "minimize" ? after < before : after > before);
      return { rejected: { why: `${change}${method}, which is ${isWithinNoise ? "within its noise" : "no gain"}` } };
    }
    const proof = [`${change}${method}${runs > 1 ? ", which is beyond its noise" : ""}.`];
    return { proof, facts: { metric: { command: metric.command, before, after } } };
  },
};

/** Runs the measuring command on a fresh copy of a tree. `repeat` tells the runs apart, so each is made only once. */
export async function measure({ check }: Pick<MetricSpec, "check">, tree: string, repeat: string, ports: CheckPorts) {
  return readNumber(await ports.check(check, tree, { phase: "measure", repeat }));
}

/** Measures two trees in turns until it is clear whether `after` is better. Returns a text if a run gives no number. */
async function compareVersions(metric: MetricSpec, before: string, after: string, ports: CheckPorts) {
  const samples = new Map<string, number[]>([before, after].map((tree) => [tree, []]));
  const [old = [], now = []] = samples.values();
  const sign = metric.direction === "minimize" ? 1 : -1;
  const signed = (values: number[]) => values.map((value) => value * sign);

  for (let turn = 0; ; turn++) {
    // The order within a turn is random, so that warming up or a periodic load favours neither version.
    const key = `${before} ${after} ${turn}`;
    for (const tree of digest(key).charCodeAt(0) % 2 ? [before, after] : [after, before]) {
      const value = await measure(metric, tree, key, ports);
      if (typeof value === "string") return value;
      samples.get(tree)?.push(value);
    }

    const isBetter = isLower(signed(old), signed(now));
    if (isBetter === undefined) continue;
    const runs = isExact(old) && isExact(now) ? 1 : old.length;
    return { isBetter, before: median(old), after: median(now), runs } satisfies Comparison;
  }
}

export const reachesTarget = ({ direction, target }: MetricRequest, value: number) =>
  target !== undefined && (direction === "minimize" ? value <= target : value >= target);
