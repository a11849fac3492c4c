import { groupBy } from "../../base/group-by.ts";
import type { Store } from "../../state/store/store.ts";
import { findTrialDetails } from "../records.ts";
import type { EvalResults } from "../run.ts";

/** The JSON Lines that SWE-bench's own harness reads, from each case's first trial. A goal that is not done has no patch. */
export function formatPredictions(store: Store, { id, label, allTrials }: EvalResults): string {
  const lines = [...groupBy(allTrials, (trial) => trial.case).keys()].map((name) => {
    const { ending, patch = "" } = findTrialDetails(store, id, name, 0) ?? {};
    return {
      instance_id: name,
      model_name_or_path: `goald/${label}`,
      model_patch: ending?.status === "done" ? patch : "",
    };
  });
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}
