import { formatCount } from "../../base/units.ts";
import { problemNoun } from "../../checks/problem-noun.ts";
import type { ChangeFacts, CheckRecord, CheckState, Evidence, Place, Receipt } from "./result.ts";

const MAX_PLACES_SHOWN = 12;

/** A proven result needs no such line, because its proof says what was shown. */
const WITHOUT_PROOF = {
  checked: "Nothing got worse, but no check shows the goal itself.",
  unchecked: "Nothing. No check that could see the change ran to its end.",
};

export function gradeEvidence({ proof, checks }: Receipt): Evidence {
  if (proof.length) return "proven";
  return checks.some(({ conclusive }) => conclusive) ? "checked" : "unchecked";
}

export const SANDBOXES = {
  bubblewrap: "bubblewrap",
  runtime: "Anthropic's sandbox runtime",
  wrapper: "your own wrapper",
  none: "none, so commands could reach your files and the network",
};

export function describeCheckRecord(record: CheckRecord): string {
  const { name, kind, command, scope, before, after, problemsBefore, problemsAfter } = record;
  const state = (result: CheckState | null, problems: number | null) => {
    if (result === "fail") return problems ? formatCount(problems, problemNoun(kind)) : "fail";
    return result === "empty" ? "nothing to look at" : (result ?? "not run");
  };
  return `${name}${scope.length ? ` in ${scope.join(", ")}` : ""}: ${state(before, problemsBefore)} → ${state(after, problemsAfter)} (${command})`;
}

/** Says how much of the change is only types, comments and formatting, if any of it is. */
export function describeHunks({ hunks }: ChangeFacts): string[] {
  if (!hunks || hunks.running.length === hunks.total) return [];
  if (!hunks.running.length) return ["Only types, comments and formatting changed. The running code is the same."];

  const count = hunks.total - hunks.running.length;
  return [`${count} of ${hunks.total} hunks ${count > 1 ? "change" : "changes"} only types, comments or formatting.`];
}

/** The hunks that need a reader most. `why` completes "a hunk that" or "hunks that". */
function groupHunks({ hunks, unexercised = [] }: ChangeFacts) {
  const running =
    hunks && hunks.running.length < hunks.total && hunks.running.length > unexercised.length ? hunks.running : [];
  return [
    { places: unexercised, why: (_count: number) => "no test fails without, so unrelated or untested" },
    { places: running, why: (count: number) => `${count > 1 ? "change" : "changes"} what runs` },
  ].filter(({ places }) => places.length);
}

/** Where no check reads the change, listing each hunk as unexercised would add nothing. */
const pickFacts = (receipt: Receipt): ChangeFacts =>
  gradeEvidence(receipt) === "unchecked" ? { hunks: receipt.hunks } : receipt;

export const groupHunksToRead = (receipt: Receipt) => groupHunks(pickFacts(receipt));

export const listHunksToRead = (facts: ChangeFacts) =>
  groupHunks(facts).map(
    ({ places, why }) => `${formatCount(places.length, "hunk")} that ${why(places.length)}: ${formatPlaces(places)}.`,
  );

function formatPlaces(places: Place[]): string {
  const shown = places.slice(0, MAX_PLACES_SHOWN).map(({ file, line }) => `${file}:${line}`);
  return shown.join(", ") + (places.length > shown.length ? ` and ${places.length - shown.length} more` : "");
}

/** The receipt's answers to a reader's three questions, as sentences. Each front end adds the files and the checks. */
export function summariseReceipt(receipt: Receipt) {
  const evidence = gradeEvidence(receipt);
  const notChecked = receipt.checks.length ? receipt.notChecked : ["The project has no checks.", ...receipt.notChecked];
  return {
    changed: describeHunks(receipt),
    proof: evidence === "proven" ? receipt.proof : [WITHOUT_PROOF[evidence]],
    remarks: [...receipt.alreadyFailing.map((text) => `Already failing: ${text}`), ...receipt.notes],
    toRead: [
      ...receipt.concerns,
      ...listHunksToRead(pickFacts(receipt)),
      ...notChecked.map((text) => `Not checked: ${text}`),
    ],
    rejected: receipt.rejected.map(({ attempt, why }) => `attempt ${attempt}: ${why.split("\n")[0]}`),
  };
}

/** The receipt as lines of text, for both the terminal and the commit message. `files` describes the changed files. */
export function describeReceipt(receipt: Receipt, files: string[] = []): string[] {
  const { changed, proof, remarks, toRead, rejected } = summariseReceipt(receipt);
  const sections: [string, string[]][] = [
    ["What changed", [...files, ...changed]],
    ["What shows that it works", [...proof, ...receipt.checks.map(describeCheckRecord), ...remarks]],
    ["What to read first", toRead],
    ["Rejected", rejected],
  ];
  const lines = sections.flatMap(([title, items]) =>
    items.length ? [`${title}:`, ...items.map((item) => `  ${item}`)] : [],
  );
  return [...lines, `Sandbox: ${SANDBOXES[receipt.sandbox]}`];
}
