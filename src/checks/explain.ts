import { counted, formatDuration } from "../config/units.ts";
import { clip } from "../sandbox/output.ts";
import { type Check, type CheckResult, describeFinding, type Finding, problemsOf } from "./check.ts";

const MOST_SHOWN = 24;
const FEWEST_PER_FILE = 3;
const MOST_FILES = 30;
const LONGEST_FINDING = 700;

export const problemNoun = (kind: Check["kind"]) => (kind === "test" ? "failure" : "error");

/** A list for a model to work from, file by file. `quote` gives the source line that a finding points at. */
export function listFindings(findings: Finding[], quote?: (finding: Finding) => string | undefined): string {
  const files = new Map<string, Finding[]>();
  for (const finding of findings) {
    const file = finding.file ?? "";
    const own = files.get(file) ?? [];
    own.push(finding);
    files.set(file, own);
  }

  // One cause often has many echoes in a file, and they must not crowd out the other files.
  const each = Math.max(FEWEST_PER_FILE, Math.floor(MOST_SHOWN / files.size));
  const lines: string[] = [];
  let room = MOST_SHOWN;
  for (const [file, own] of [...files].slice(0, MOST_FILES)) {
    const shown = own.slice(0, Math.min(each, room));
    room -= shown.length;
    for (const finding of shown) {
      const source = quote?.(finding);
      lines.push(`- ${clip(describeFinding(finding), LONGEST_FINDING)}${source ? `\n  > ${source}` : ""}`);
    }
    if (own.length > shown.length) lines.push(`- ${own.length - shown.length} more${file && ` in ${file}`}`);
  }
  if (files.size > MOST_FILES) lines.push(`- more in ${counted(files.size - MOST_FILES, "other file")}`);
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
