import type { Check, CheckResult } from "../../checks/check.ts";
import type { CheckPorts } from "../ports.ts";

/**
 * The order of the reruns, after the first failure and pass. It is irregular, so a test that fails on every nth run
 * cannot match it.
 */
const ORDER = ["result", "without", "without", "result", "without", "result", "result", "without"] as const;
const MIN_RUNS = 3;
const RUNS_WHEN_EXPLAINED = 2;
/** Each rerun at least halves the chance that a random test gets through, so rerun until this time is spent. */
const TIME_BUDGET_MS = 60_000;

interface ExpectedRuns {
  /** The trees without the change and with it. */
  without: string;
  result: string;
  /** The command names a changed file, so chance is an unlikely cause. */
  isExplained?: boolean;
  fails(run: CheckResult): boolean;
  passes(run: CheckResult): boolean;
}

/** Whether a check keeps failing without a change and passing with it. */
export async function isReproducible(check: Check, ports: CheckPorts, expected: ExpectedRuns): Promise<boolean> {
  const order = expected.isExplained ? ORDER.slice(0, RUNS_WHEN_EXPLAINED) : ORDER;
  let spentMs = 0;

  for (const [repeat, side] of order.entries()) {
    if (repeat >= MIN_RUNS && spentMs > TIME_BUDGET_MS) break;

    const run = await ports.check(check, expected[side], { phase: side === "result" ? "repeat" : "confirm", repeat });
    if (!(side === "result" ? expected.passes(run) : expected.fails(run))) return false;
    spentMs += run.durationMs;
  }
  return true;
}
