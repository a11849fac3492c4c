import type { GateResult } from "../../../evals/gate.ts";
import type { EvalResults } from "../../../evals/run.ts";
import type { Trial } from "../../../evals/trial.ts";
import { sanitise, truncateLine } from "../terminal.ts";
import { CASE_HEADER, caseRows, explainGateResult, listCaveats, summaryRows } from "./evals.ts";

const escapeXml = (text: string) =>
  sanitise(text).replace(/[<>&"\n]|[\ufffe\uffff\p{Cs}]/gu, (character) =>
    character > "\x7f" ? "\ufffd" : `&#${character.charCodeAt(0)};`,
  );

const JUNIT_TAGS = { passed: null, failed: "failure", fault: "error", capped: "skipped", skipped: "skipped" };

export function toJunit({ suite, allTrials, faults, capped, skipped, elapsedMs }: EvalResults): string {
  const seen = new Map<string, number>();
  const testCase = (trial: Trial) => {
    const repeat = (seen.get(trial.case) ?? 0) + 1;
    seen.set(trial.case, repeat);

    const tag = JUNIT_TAGS[trial.outcome];
    const name = escapeXml(repeat > 1 ? `${trial.case} (${repeat})` : trial.case);
    const inner = tag ? `<${tag} message="${escapeXml(trial.why)}"/>` : "";
    return `    <testcase classname="${escapeXml(suite)}" name="${name}" time="${trial.elapsedMs / 1000}">${inner}</testcase>`;
  };

  const failures = allTrials.filter(({ outcome }) => outcome === "failed").length;
  const counts = `tests="${allTrials.length}" failures="${failures}" errors="${faults}" skipped="${capped + skipped}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="${escapeXml(suite)}" ${counts} time="${elapsedMs / 1000}">`,
    ...allTrials.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

const escapeMarkdown = (text: string) => truncateLine(text, 300).replace(/[\\`*_[\]<>|&~]/g, "\\$&");

function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map(escapeMarkdown).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

export function toMarkdown(run: EvalResults, judgement?: GateResult): string {
  const notes = [...(judgement ? explainGateResult(judgement) : []), ...listCaveats(run)];
  const parts = [
    `## ${escapeMarkdown(`${run.suite}, ${run.label}`)}${judgement ? `: ${judgement.verdict}` : ""}`,
    notes.map((note) => `- ${escapeMarkdown(note)}`).join("\n"),
    markdownTable(["Figure", "Value (95% interval over cases)"], summaryRows(run)),
    markdownTable(CASE_HEADER, caseRows(run)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
