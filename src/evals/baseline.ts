import { existsSync } from "node:fs";
import { join } from "node:path";
import { writeFileAtomically } from "../base/atomic-file.ts";
import { UserError } from "../base/errors.ts";
import { nextStep } from "../base/next-step.ts";
import type { Caller } from "../operations/caller.ts";
import type { Store } from "../state/store/store.ts";
import type { GateResult } from "./gate.ts";
import { readResults } from "./results-file.ts";
import type { EvalResults } from "./run.ts";
import type { Suite } from "./suite.ts";

/** Reads the run that a gate compares with: the one that was named, or else the suite's own baseline.json. */
export function readBaseline(store: Store, caller: Caller, suite: Suite, named?: string): EvalResults | undefined {
  if (!suite.cases.length) return undefined;

  const file = named ?? join(suite.folder, "baseline.json");
  if (named || existsSync(file)) return readResults(store, caller, file);
  // When every case must pass, there is nothing to compare.
  if (suite.cases.every(({ mustPass }) => mustPass)) return undefined;

  throw new UserError(`${suite.name} has no baseline.json. Name a saved run with --baseline.`, [
    nextStep("To save one", "runEvals", "<suite>", { save: "<file>" }),
  ]);
}

/** Saves a run for later comparison. A run that stopped early, had faults or regressed never replaces a saved one. */
export function saveBaseline({ warn }: Caller, file: string, run: EvalResults, gate?: GateResult): void {
  const isSound = !run.reason && !run.faults && gate?.verdict !== "regression";
  if (run.results.length && (isSound || !existsSync(file)))
    writeFileAtomically(file, `${JSON.stringify(run, null, 2)}\n`);
  else warn(`${file} was not written, because this run was empty, stopped early, had faults or regressed.`);
}
