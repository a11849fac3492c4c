import { counted, formatDuration } from "../config/units.ts";
import { clip } from "../sandbox/output.ts";
import { type Check, type CheckResult, describeFinding, type Finding, problemsOf } from "./check.ts";

const MOST_SHOWN = 25;
const LONGEST_FINDING = 700;

export const problemNoun = (kind: Check["kind"]) => (kind === "test" ? "failure" : "error");

/** A list for a model to work from. `quote` gives the source line that a finding points at. */
export function listFindings(findings: Finding[], quote?: (finding: Finding) => string | undefined): string {
  const lines = findings.slice(0, MOST_SHOWN).map((finding) => {
    const source = quote?.(finding);
    return `- ${clip(describeFinding(finding), LONGEST_FINDING)}${source ? `\n  > ${source}` : ""}`;
  });
  if (findings.length > MOST_SHOWN) lines.push(`- and ${findings.length - MOST_SHOWN} more`);
  return lines.join("\n");
}

/** One line on why a check is not met. */
export function summariseFailure(check: Check, result: CheckResult): string {
  const count = problemsOf(check, result).length;
  if (result.timedOut) return `\`${check.command}\` did not finish in ${formatDuration(check.timeoutMs)}`;
  if (result.passed) return `\`${check.command}\` finds nothing to look at`;
  return `\`${check.command}\` fails${count ? ` with ${counted(count, problemNoun(check.kind))}` : ""}`;
}

export function explainFailure(check: Check, result: CheckResult, quote?: Parameters<typeof listFindings>[1]): string {
  const problems = problemsOf(check, result);
  // Findings that have no place were picked out of output that says more when read whole.
  const isPlaced = problems.some(({ file }) => file !== null) || result.tests.length > 0;
  const detail = problems.length && isPlaced ? listFindings(problems, quote) : clip(result.output.trim(), 3000);
  return `${summariseFailure(check, result)}${detail ? `:\n${detail}` : "."}`;
}
