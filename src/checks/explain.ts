import { groupBy } from "../base/group-by.ts";
import { truncateMiddle } from "../base/text.ts";
import { formatCount, formatDuration } from "../base/units.ts";
import { type Check, type CheckResult, describeFinding, type Finding, listProblems } from "./check.ts";
import { problemNoun } from "./problem-noun.ts";

const MAX_SHOWN = 24;
const MIN_PER_FILE = 3;
const MAX_FILES = 30;
const MAX_FINDING_LENGTH = 700;

/** Lists findings for a model, grouped by file. */
export function formatFindings(findings: Finding[]): string {
  const files = groupBy(findings, ({ file }) => file ?? "");

  // One cause often produces many findings in a file. The limit leaves room for the other files.
  const maxPerFile = Math.max(MIN_PER_FILE, Math.floor(MAX_SHOWN / files.size));
  const lines: string[] = [];
  let room = MAX_SHOWN;
  for (const [file, inFile] of [...files].slice(0, MAX_FILES)) {
    const shown = inFile.slice(0, Math.min(maxPerFile, room));
    room -= shown.length;
    for (const finding of shown) lines.push(`- ${truncateMiddle(describeFinding(finding), MAX_FINDING_LENGTH)}`);
    if (inFile.length > shown.length) lines.push(`- ${inFile.length - shown.length} more${file && ` in ${file}`}`);
  }
  if (files.size > MAX_FILES) lines.push(`- more in ${formatCount(files.size - MAX_FILES, "other file")}`);
  return lines.join("\n");
}

/** One line on why a check is not met. */
export function summariseFailure(check: Check, result: CheckResult): string {
  const count = listProblems(check, result).length;
  if (result.timedOut) return `\`${check.command}\` did not finish in ${formatDuration(check.timeoutMs)}`;
  if (result.passed) return `\`${check.command}\` finds nothing to look at`;
  return `\`${check.command}\` fails${count ? ` with ${formatCount(count, problemNoun(check.kind))}` : ""}`;
}

export function explainFailure(check: Check, result: CheckResult, format = formatFindings): string {
  const problems = listProblems(check, result);
  // Findings without a file are single lines picked from the output, so the output itself is more useful.
  const hasLocations = problems.some(({ file }) => file !== null) || result.tests.length > 0;
  const detail = problems.length && hasLocations ? format(problems) : truncateMiddle(result.output.trim(), 3000);
  return `${summariseFailure(check, result)}${detail ? `:\n${detail}` : "."}`;
}
