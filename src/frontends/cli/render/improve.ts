import { formatCost, formatCount, formatNounList } from "../../../base/units.ts";
import type { ImproveReport } from "../../../evals/improve/improve.ts";
import { formatMessage } from "../../next-steps.ts";
import { sanitise, truncateLine } from "../terminal.ts";
import { describeTrials } from "./trial-record.ts";

const MAX_UNTRIED_SHOWN = 5;

export function renderImprovement(report: ImproveReport, isDryRun: boolean): string {
  const { studied, proposed, learnings, trials, costUsd } = report;
  const message = formatMessage(report.message, report.nextSteps);
  const goals = formatNounList("goal", studied);
  const reading = isDryRun
    ? `Would read ${goals}.`
    : `Read ${goals}: ${formatCount(proposed.length, "new candidate")}.`;

  const untried = learnings.filter(({ verdict }) => verdict === "untried");
  const shown = [...learnings.filter(({ verdict }) => verdict !== "untried"), ...untried.slice(0, MAX_UNTRIED_SHOWN)];
  const entries = shown.map(({ id, text, verdict, why, trials: record }) =>
    [
      `Learning ${id}, ${verdict}: ${truncateLine(text, 100)}`,
      record && `  ${describeTrials(record)}`,
      `  ${why}`,
      verdict === "harmful" && `  To remove it: goal learnings forget ${id}`,
      (verdict === "promoted" || verdict === "retired") && `  To undo that: goal learnings rollback ${id}`,
    ]
      .filter(Boolean)
      .join("\n"),
  );

  const spent = `${formatCount(trials, "trial")}, ${formatCost(costUsd)}.`;
  const parts = [studied.length > 0 && reading, ...entries, trials ? `${spent} ${message}` : message];
  return sanitise(parts.filter(Boolean).join("\n\n"));
}
