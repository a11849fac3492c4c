import { basename } from "node:path";
import { formatCount, formatNounList, formatTime } from "../../../base/units.ts";
import type { LearningDetail, LearningView } from "../../../operations/learnings/manage.ts";
import type { ExportResult, ImportResult } from "../../../operations/learnings/memory-file.ts";
import { formatMessage } from "../../next-steps.ts";
import { type Colours, sanitise, truncateLine } from "../terminal.ts";
import { renderTable } from "./table.ts";
import { describeTrials, formatScore } from "./trial-record.ts";

const SOURCES = {
  reflector: "the reflector",
  worker: "an agent",
  user: "you",
  import: "an imported file",
  improve: "goal improve",
};

const MAX_ITEMS_SHOWN = 20;

type LearningScope = Pick<LearningView, "scope" | "team" | "project" | "state" | "pinned"> & {
  environment?: string | null;
};

const describeState = ({ state, pinned, environment }: LearningScope) =>
  [state, pinned && "pinned", environment && "until the set-up changes"].filter(Boolean).join(", ");
const isNotSharedYet = ({ scope, project }: LearningScope) => scope !== "project" && project !== null;

function describeScope(learning: LearningScope): string {
  const scope = learning.team ? `team ${learning.team}` : learning.scope;
  return isNotSharedYet(learning) ? `project (${scope}?)` : scope;
}

export const describeLearningChange = (verb: string, learning: LearningView) =>
  sanitise(
    `${verb} learning ${learning.id} (${describeScope(learning)}; ${describeState(learning)}): ${learning.text}`,
  );

export function learningsTable(learnings: LearningView[], hasProjects: boolean, colours: Colours): string {
  const rows = learnings.map(({ id, record, trials, text, ...learning }) => [
    String(id),
    describeState(learning),
    record.seen ? `${record.accepted} of ${record.accepted + record.rejected}` : "-",
    trials ? formatScore(trials) : "-",
    describeScope(learning),
    ...(hasProjects ? [basename(learning.project ?? "-")] : []),
    text,
  ]);
  return renderTable(
    ["ID", "STATE", "ACCEPTED", "WON–LOST–TIED", "SCOPE", ...(hasProjects ? ["PROJECT"] : []), "LEARNING"],
    rows,
    colours,
  );
}

const isUndone = ({ state, trials }: LearningView) =>
  (trials?.verdict === "promoted" && state !== "proven") || (trials?.verdict === "retired" && state !== "retired");

function describeReach(learning: LearningScope): string {
  const reach = `${learning.team ? `team ${learning.team} in ` : ""}${learning.project ?? "every project"}`;
  return isNotSharedYet(learning) ? `${reach}, and every project once a second one learns the same` : reach;
}

export function describeLearning(learning: LearningDetail, colours: Colours): string {
  const { id, text, tags, triggers, source, sourceGoalId, record, trials, history } = learning;
  const facts = Object.entries({
    State: describeState(learning),
    Reaches: describeReach(learning),
    Tags: tags.join(", "),
    Triggers: triggers.join(", "),
    Source: SOURCES[source] + (sourceGoalId === null ? "" : `, in goal ${sourceGoalId}`),
    Record: record.seen
      ? `seen by ${formatCount(record.seen, "attempt")}: ${record.accepted} accepted, ${record.rejected} rejected`
      : "no attempt has seen it",
    Trials: trials ? describeTrials(trials) : "not tried against a control",
    Verdict: trials?.verdict && `${trials.verdict}${isUndone(learning) ? ", and since undone" : ""}. ${trials.why}`,
  }).flatMap(([name, value]) => (value ? `  ${name.padEnd(10)}${value}` : []));

  const versions = history.map((each) => [
    String(each.version),
    formatTime(Date.parse(each.createdAt)),
    each.why,
    describeState(each),
    each.text,
  ]);
  const summary = sanitise([`Learning ${id}: ${text}`, ...facts].join("\n"));
  return `${summary}\n\n${renderTable(["VERSION", "WHEN", "WHY", "STATE", "TEXT"], versions, colours)}`;
}

function describeCounts(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count ? `${count} ${name}` : []));
  return parts.join(", ") || "nothing to change";
}

const limitItems = (items: (string | number)[]) =>
  items.length > MAX_ITEMS_SHOWN
    ? [...items.slice(0, MAX_ITEMS_SHOWN), `and ${items.length - MAX_ITEMS_SHOWN} more`]
    : items;

export function describeExport(
  { file, added, updated, removed, waiting, restored }: ExportResult,
  given?: string,
): string {
  const lines = [`Exported to ${file}: ${describeCounts({ added, updated, removed })}.`];
  if (waiting.length) {
    const where = formatNounList("line", limitItems(waiting));
    const command = `goal learnings import${given ? ` ${given}` : ""}`;
    lines.push(`Left as written, and not yet in memory: ${where}. Take that in with: ${command}`);
  }
  if (restored.length) {
    const which = formatNounList("learning", limitItems(restored));
    lines.push(`Put back, since memory still has it: ${which}. To be rid of one: goal learnings forget <id>`);
  }
  return sanitise(lines.join("\n"));
}

export function describeImport({ file, added, edited, unchanged, skipped, missing }: ImportResult): string {
  const named = (verb: string, learnings: LearningView[]) =>
    limitItems(learnings.map(({ id, text }) => `${verb} ${id}: ${truncateLine(text, 100)}`)).map((line) => `  ${line}`);
  const counts = { added: added.length, edited: edited.length, unchanged, skipped: skipped.length };

  const lines = [
    `Imported ${file}: ${describeCounts(counts)}.`,
    ...named("added", added),
    ...named("edited", edited),
    ...limitItems(
      skipped.map(
        ({ line, why, nextSteps }) => `skipped line ${line}: ${formatMessage(why, nextSteps).replaceAll("\n", " ")}`,
      ),
    ).map((line) => `  ${line}`),
  ];
  if (missing.length) {
    const heading = "No longer in the file, but still remembered. To be rid of one: goal learnings forget <id>";
    lines.push(heading, ...named("learning", missing));
  }
  return sanitise(lines.join("\n"));
}
