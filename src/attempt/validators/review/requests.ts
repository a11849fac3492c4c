import { outlinePaths } from "../../../agent/tools/list-files.ts";
import { renderPrompt } from "../../../base/package-files.ts";
import { quoteLines, truncateMiddle } from "../../../base/text.ts";
import { describeHunks, listHunksToRead } from "../../../state/queue/receipt.ts";
import type { AttemptPorts } from "../../ports.ts";
import type { Candidate } from "../validator.ts";
import { type FilePatch, withRunningHunksFirst } from "./diff.ts";
import { splitIntoParts } from "./parts.ts";
import { describeRuleUses, withoutRuleHunks } from "./rules.ts";

/** A model reads a longer diff less carefully, even where its window would hold it. */
const MAX_PART_BYTES = 40_000;
const MIN_PART_BYTES = 1500;
const MAX_SECTION_LENGTH = 8000;

/** Builds the first message for reviewing one part of a change, given the findings on the earlier parts. */
export type ReviewRequest = (findings: string[]) => string;

export function buildAnswerRequest({ spec, work }: Candidate, userNotes: string[]): ReviewRequest {
  const request = renderPrompt("review-answer", {
    goal: describeGoal(spec, userNotes),
    answer: work.report,
  });
  return () =>
    work.commands?.length
      ? `${request}\n\n# Commands that were run for it\n${quoteLines(work.commands.join("\n"))}`
      : request;
}

/**
 * Builds one request for each part of the change. `maxBytes` limits each message, unless the goal's text alone is too
 * long for that.
 */
export async function buildChangeRequests(
  candidate: Candidate,
  { files, userNotes, maxBytes }: { files: FilePatch[]; userNotes: string[]; maxBytes: number },
  ports: Pick<AttemptPorts, "check" | "redact">,
): Promise<ReviewRequest[]> {
  const { spec, work, found } = candidate;
  const sectionLength = Math.min(MAX_SECTION_LENGTH, Math.floor(maxBytes / 10));

  // The reviewer must see every concern, so a long list is split into parts like the diff instead of being truncated.
  const concerns = formatBullets(found.concerns.map((concern) => `Judge whether the goal calls for this: ${concern}`));
  const areConcernsShort = concerns.length <= sectionLength;
  const { ruleUses = [] } = spec;
  const preface = [
    ...(areConcernsShort ? [] : [{ title: "Concerns", text: ports.redact(`${concerns}\n`) }]),
    ...(ruleUses.length ? [{ title: "Rules", text: ports.redact(describeRuleUses(ruleUses)) }] : []),
  ];

  const evidence = truncateMiddle(formatBullets(await describeEvidence(candidate, ports)), sectionLength);
  const shared = {
    goal: describeGoal(spec, userNotes),
    evidence: areConcernsShort ? `${evidence}\n${concerns}`.trim() : evidence,
    summary: quoteLines(truncateMiddle(work.report, sectionLength) || "There is none."),
  };
  const bytesLeftAfter = (text: string) =>
    Math.max(MIN_PART_BYTES, Math.min(MAX_PART_BYTES, maxBytes - Buffer.byteLength(text)));

  // Masked first, because a secret that is split over two parts would not be recognised.
  const masked = ports.redact(withRunningHunksFirst(withoutRuleHunks(files, ruleUses), found.facts.hunks?.running));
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

const describeGoal = ({ text, background }: Candidate["spec"], userNotes: string[]) =>
  [text, ...userNotes, ...(background ? [background] : [])].join("\n\n");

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
  const ofChange = [...describeHunks(found.facts), ...listHunksToRead(found.facts)];
  return [...lines, ...found.proof, ...found.unconfirmed, ...ofChange, ...found.notChecked];
}

/** Lists every changed path. If that is too long, it lists folders with their file counts. */
function listFiles(files: FilePatch[], maxLength: number): string {
  const paths = files.map(({ path }) => path);
  const all = paths.join("\n");
  if (all.length <= maxLength) return all;
  return outlinePaths(paths, Math.max(1, Math.floor((paths.length * maxLength) / all.length))).join("\n");
}
