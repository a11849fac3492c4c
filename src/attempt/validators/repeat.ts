import { type Check, type CheckResult, filterByStatus } from "../../checks/check.ts";
import { testKey } from "../../checks/compare.ts";
import { MIN_NARROWED_MS, narrowCheck } from "../../checks/narrow.ts";
import { type CheckPorts, type PlannedRun, withRunsAhead } from "../ports.ts";
import { readTestFiles } from "./probes/test-trees.ts";
import type { Candidate } from "./validator.ts";

/**
 * The order of the reruns, after the first failure and pass. It is irregular, so a test that fails on every nth run
 * cannot match it.
 */
const ORDER = ["result", "without", "without", "result", "without", "result", "result", "without"] as const;
const MIN_RUNS = 3;
const RUNS_WHEN_EXPLAINED = 2;
/** Each rerun at least halves the chance that a random test gets through, so rerun until this time is spent. */
const TIME_BUDGET_MS = 60_000;
/** Fewer files cost two more runs, which only pays if each run is this much shorter. */
const MAX_NARROWED_SHARE = 0.75;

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
  const runs = order.map(
    (side, repeat): PlannedRun => [check, expected[side], { phase: side === "result" ? "repeat" : "confirm", repeat }],
  );
  let spentMs = 0;

  const areAsExpected = (batch: PlannedRun[]) =>
    withRunsAhead(ports, batch, async () => {
      for (const planned of batch) {
        const run = await ports.check(...planned);
        if (!(planned[2]?.phase === "repeat" ? expected.passes(run) : expected.fails(run))) return false;
        spentMs += run.durationMs;
      }
      return true;
    });

  if (!(await areAsExpected(runs.slice(0, MIN_RUNS)))) return false;
  const affordable = Math.ceil((MIN_RUNS * TIME_BUDGET_MS) / spentMs);
  return areAsExpected(runs.slice(MIN_RUNS, affordable));
}

/**
 * The check to rerun in place of one that has gone from failing to passing. If it failed only for some tests, their files
 * are enough, provided that those tests end in the same way without the others.
 */
export async function narrowToFixedTests(check: Check, candidate: Candidate, ports: CheckPorts): Promise<Check> {
  const { spec, work } = candidate;
  const before = await ports.check(check, spec.start);
  const after = await ports.check(check, work.tree);
  const failing = filterByStatus(before.tests, "fail");
  if (!failing.length || before.findings.length || after.durationMs < MIN_NARROWED_MS) return check;

  const narrowed = narrowCheck(
    check,
    await readTestFiles(
      candidate,
      failing.flatMap(({ file }) => file ?? []),
    ),
  );
  if (!narrowed) return check;

  const haveStatus = (status: "pass" | "fail", { tests }: CheckResult) => {
    const keys = new Set(filterByStatus(tests, status).map(testKey));
    return failing.every((test) => keys.has(testKey(test)));
  };
  // These two runs do not count as reruns. A random test would otherwise get a second chance with the whole check.
  const onResult: PlannedRun = [narrowed, work.tree, { phase: "narrowed" }];
  const onStart: PlannedRun = [narrowed, spec.start, { phase: "narrowed" }];
  return withRunsAhead(ports, [onResult, onStart], async () => {
    const result = await ports.check(...onResult);
    const isQuicker = result.durationMs <= after.durationMs * MAX_NARROWED_SHARE;
    if (!result.passed || !haveStatus("pass", result) || !isQuicker) return check;
    return haveStatus("fail", await ports.check(...onStart)) ? narrowed : check;
  });
}
