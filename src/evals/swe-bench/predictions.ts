import { groupBy } from "../../base/group-by.ts";
import type { Warn } from "../../base/next-step.ts";
import { formatCount } from "../../base/units.ts";
import type { Store } from "../../state/store/store.ts";
import { findTrialDetails } from "../records.ts";
import type { EvalResults } from "../run.ts";

/**
 * The JSON Lines that SWE-bench's own harness reads, from each case's first trial. A goal that is not done gives its best
 * work, because that harness judges for itself.
 */
export function formatPredictions(store: Store, { id, label, allTrials, reason }: EvalResults, warn: Warn): string {
  const tried = allTrials.filter(({ outcome }) => outcome !== "capped");
  const cases = [...groupBy(tried, (trial) => trial.case).keys()].map((name) => ({
    name,
    details: findTrialDetails(store, id, name, 0),
  }));

  const lost = cases.filter(({ details }) => !details).length;
  if (reason) warn("The run was cut short, so the predictions lack some cases. Add --resume to complete them.");
  if (lost) warn(`The patches of ${formatCount(lost, "case")} were removed by garbage collection, and are empty.`);

  const lines = cases.map(({ name, details }) => ({
    instance_id: name,
    model_name_or_path: `goald/${label}`,
    model_patch: details?.patch ?? "",
  }));
  return lines.map((line) => `${JSON.stringify(line)}\n`).join("");
}
