import { join } from "node:path";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { compareEvalRuns, type RunComparison } from "./compare.ts";
import { CostCap } from "./cost-cap.ts";
import { DEFAULT_MAX_COST } from "./eval-run.ts";
import { type EvalRunOptions, runSuite } from "./run.ts";
import type { Suite } from "./suite.ts";
import type { Variant } from "./variant.ts";

/** Runs a suite under each of two variants, and compares the runs. They share one cost cap. */
export async function compareVariants(
  app: App,
  caller: Caller,
  suite: Suite,
  { a, b }: { a: Variant; b: Variant },
  options: EvalRunOptions,
): Promise<RunComparison> {
  const cap = new CostCap(options.maxCost ?? DEFAULT_MAX_COST);
  const run = (variant: Variant, logFolder: string) =>
    runSuite(app, caller, suite, { ...options, variant, cap, logs: options.logs && join(options.logs, logFolder) });

  return compareEvalRuns(await run(a, "a"), await run(b, "b"));
}
