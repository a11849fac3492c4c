import { formatCount } from "../../base/units.ts";
import { problemNoun } from "../../checks/explain.ts";
import type { CheckRecord, CheckState, Receipt } from "./result.ts";

export const EVIDENCE_MEANINGS = {
  proven: "a check that failed at the start shows it",
  checked: "nothing got worse, but no check shows the goal itself",
  unchecked: "no check that could see the change ran to its end",
};

const SANDBOXES = {
  bubblewrap: "bubblewrap",
  runtime: "Anthropic's sandbox runtime",
  wrapper: "your own wrapper",
  none: "none, so commands could reach your files and the network",
};

export function describeCheckRecord({
  name,
  kind,
  command,
  scope,
  before,
  after,
  problemsBefore,
  problemsAfter,
}: CheckRecord): string {
  const state = (result: CheckState | null, problems: number | null) => {
    if (result === "fail") return problems ? formatCount(problems, problemNoun(kind)) : "fail";
    return result === "empty" ? "nothing to look at" : (result ?? "not run");
  };
  return `${name}${scope.length ? ` in ${scope.join(", ")}` : ""}: ${state(before, problemsBefore)} → ${state(after, problemsAfter)} (${command})`;
}

/** The receipt as lines of text, for both the terminal and the commit message. */
export function describeReceipt(receipt: Receipt): string[] {
  const sections: [string, string[]][] = [
    ["Checks", receipt.checks.map(describeCheckRecord)],
    ["Proof", receipt.proof],
    ["Already failing", receipt.alreadyFailing],
    ["Rejected", receipt.rejected.map(({ attempt, why }) => `attempt ${attempt}: ${why.split("\n")[0]}`)],
    ["Look at", receipt.concerns],
    ["Notes", receipt.notes],
    ["Not checked", receipt.checks.length ? receipt.notChecked : ["The project has no checks.", ...receipt.notChecked]],
  ];
  const lines = sections.flatMap(([title, items]) =>
    items.length ? [`${title}:`, ...items.map((item) => `  ${item}`)] : [],
  );
  return [...lines, `Sandbox: ${SANDBOXES[receipt.sandbox]}`];
}
