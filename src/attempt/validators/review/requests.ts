import { outlinePaths } from "../../../agent/tools/list-files.ts";
import { renderPrompt } from "../../../base/package-files.ts";
import { truncateMiddle } from "../../../base/text.ts";
import type { AttemptPorts } from "../../executors/executor.ts";
import type { Candidate } from "../validator.ts";
import type { FileDiff } from "./diff.ts";
import { splitIntoParts } from "./parts.ts";

/** A model reads a longer diff less carefully, even where its window would hold it. */
const MAX_PART_BYTES = 40_000;
const MIN_PART_BYTES = 1500;
const MAX_SECTION_LENGTH = 8000;

/** The first message of each review that a change needs, given what the reviews before it found. */
export type ReviewRequest = (findings: string[]) => string;

export function buildAnswerRequest({ spec, work }: Candidate, userNotes: string[]): ReviewRequest {
  return () => renderPrompt("review-answer", { goal: formatGoalWithNotes(spec.text, userNotes), answer: work.report });
}

/** `maxBytes` bounds a whole message, unless the goal's own text leaves no room for a part. */
export async function buildChangeRequests(
  candidate: Candidate,
  { files, userNotes, maxBytes }: { files: FileDiff[]; userNotes: string[]; maxBytes: number },
  ports: Pick<AttemptPorts, "check" | "redact">,
): Promise<ReviewRequest[]> {
  const { spec, work, found } = candidate;
  const sectionLength = Math.min(MAX_SECTION_LENGTH, Math.floor(maxBytes / 10));

  // No concern may be cut out, so a long list of them is split like the diff.
  const concerns = formatBullets(found.concerns.map((concern) => `Judge whether the goal calls for this: ${concern}`));
  const areConcernsShort = concerns.length <= sectionLength;
  const preface = areConcernsShort ? [] : [{ title: "Concerns", text: ports.redact(`${concerns}\n`) }];

  const evidence = truncateMiddle(formatBullets(await describeEvidence(candidate, ports)), sectionLength);
  const shared = {
    goal: formatGoalWithNotes(spec.text, userNotes),
    evidence: areConcernsShort ? `${evidence}\n${concerns}`.trim() : evidence,
    summary: quote(truncateMiddle(work.report, sectionLength) || "There is none."),
  };
  const bytesLeftAfter = (text: string) =>
    Math.max(MIN_PART_BYTES, Math.min(MAX_PART_BYTES, maxBytes - Buffer.byteLength(text)));

  // Masked first, because a secret that is split over two parts would not be recognised.
  const masked = ports.redact(files);
  const opening = renderPrompt("review", { ...shared, diff: "" });
  const [diff = "", ...more] = splitIntoParts(masked, bytesLeftAfter(opening), preface);
  if (!more.length) return [() => renderPrompt("review", { ...shared, diff })];

  const fileList = listFiles(files, Math.floor(maxBytes / 3));
  const closing = (findings: string[]) =>
    renderPrompt("review-last-part", { findings: truncateMiddle(formatBullets(findings), sectionLength) });
  const parts = splitIntoParts(masked, bytesLeftAfter(opening + fileList + " ".repeat(sectionLength)), preface);

  return parts.map((part, index) => (findings) => {
    const task = index === parts.length - 1 ? closing(findings) : renderPrompt("review-part");
    const position = { number: index + 1, count: parts.length, files: fileList, task };
    return `${renderPrompt("review", { ...shared, diff: part })}\n${renderPrompt("review-parts", position)}`;
  });
}

const formatBullets = (lines: string[]) => lines.map((line) => `- ${line}`).join("\n");

/** Quoted, so that the worker's words cannot pass for a section of the prompt. */
const quote = (text: string) => text.replace(/^/gm, "> ");

const formatGoalWithNotes = (text: string, userNotes: string[]) => [text, ...userNotes].join("\n\n");

async function describeEvidence(
  { spec, work, found }: Candidate,
  ports: Pick<AttemptPorts, "check">,
): Promise<string[]> {
  const lines = [];
  for (const check of spec.checks) {
    const { passed } = await ports.check(check, work.tree);
    lines.push(`\`${check.command}\` ${passed ? "passes" : "fails, but no worse than before"}.`);
  }
  if (!spec.checks.length) lines.push("The project has no checks.");
  if (found.failingBefore.length)
    lines.push(`New tests that fail without the change: ${found.failingBefore.join(", ")}.`);
  return [...lines, ...found.proof, ...found.notChecked];
}

/** Every path, or where those would crowd out the diff, the folders with their counts. */
function listFiles(files: FileDiff[], maxLength: number): string {
  const paths = files.map(({ path }) => path);
  const all = paths.join("\n");
  if (all.length <= maxLength) return all;
  return outlinePaths(paths, Math.max(1, Math.floor((paths.length * maxLength) / all.length))).join("\n");
}
