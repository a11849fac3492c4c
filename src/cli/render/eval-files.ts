import type { Judgement } from "../../evals/gate.ts";
import type { Results } from "../../evals/run.ts";
import type { Trial } from "../../evals/trial.ts";
import { oneLine, plain } from "../terminal.ts";
import { CASE_HEADER, caseRows, caveatsOf, explainJudgement, figuresOf } from "./evals.ts";

const inXml = (text: string) =>
  plain(text).replace(/[<>&"\n]|[\ufffe\uffff\p{Cs}]/gu, (character) =>
    character > "\x7f" ? "\ufffd" : `&#${character.charCodeAt(0)};`,
  );

const JUNIT_TAGS = { passed: null, failed: "failure", fault: "error", capped: "skipped", skipped: "skipped" };

export function asJunit({ suite, allTrials, faults, capped, skipped, elapsedMs }: Results): string {
  const seen = new Map<string, number>();
  const testCase = (trial: Trial) => {
    const turn = (seen.get(trial.case) ?? 0) + 1;
    seen.set(trial.case, turn);

    const tag = JUNIT_TAGS[trial.outcome];
    const name = inXml(turn > 1 ? `${trial.case} (${turn})` : trial.case);
    const inner = tag ? `<${tag} message="${inXml(trial.why)}"/>` : "";
    return `    <testcase classname="${inXml(suite)}" name="${name}" time="${trial.elapsedMs / 1000}">${inner}</testcase>`;
  };

  const failures = allTrials.filter(({ outcome }) => outcome === "failed").length;
  const counts = `tests="${allTrials.length}" failures="${failures}" errors="${faults}" skipped="${capped + skipped}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    "<testsuites>",
    `  <testsuite name="${inXml(suite)}" ${counts} time="${elapsedMs / 1000}">`,
    ...allTrials.map(testCase),
    "  </testsuite>",
    "</testsuites>\n",
  ].join("\n");
}

const inMarkdown = (text: string) => oneLine(text, 300).replace(/[\\`*_[\]<>|&~]/g, "\\$&");

function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map(inMarkdown).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

export function asMarkdown(run: Results, judgement?: Judgement): string {
  const notes = [...(judgement ? explainJudgement(judgement) : []), ...caveatsOf(run)];
  const parts = [
    `## ${inMarkdown(`${run.suite}, ${run.label}`)}${judgement ? `: ${judgement.verdict}` : ""}`,
    notes.map((note) => `- ${inMarkdown(note)}`).join("\n"),
    markdownTable(["Figure", "Value (95% interval over cases)"], figuresOf(run)),
    markdownTable(CASE_HEADER, caseRows(run)),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
