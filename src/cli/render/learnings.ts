import { basename } from "node:path";
import { counted, formatTime, listed } from "../../config/units.ts";
import type { LearningDetail, LearningView } from "../../operations/learnings.ts";
import type { ExportResult, ImportResult } from "../../operations/learnings-file.ts";
import { type Colours, oneLine, plain } from "../terminal.ts";
import { table } from "./table.ts";
import { describeTrials, scoreOf } from "./trial-record.ts";

const SOURCES = {
  reflector: "the reflector",
  worker: "a worker",
  user: "you",
  import: "an imported file",
  improve: "goal improve",
};

const MOST_NAMED = 20;

type Shown = Pick<LearningView, "scope" | "team" | "project" | "state" | "pinned">;

const stateOf = ({ state, pinned }: Shown) => (pinned ? `${state}, pinned` : state);
const isHeldBack = ({ scope, project }: Shown) => scope !== "project" && project !== null;

function scopeOf(learning: Shown): string {
  const scope = learning.team ? `team ${learning.team}` : learning.scope;
  return isHeldBack(learning) ? `project (${scope}?)` : scope;
}

export const headline = (verb: string, learning: LearningView) =>
  plain(`${verb} learning ${learning.id} (${scopeOf(learning)}; ${stateOf(learning)}): ${learning.text}`);

export function learningsTable(learnings: LearningView[], hasProjects: boolean, colours: Colours): string {
  const rows = learnings.map(({ id, record, trials, text, ...learning }) => [
    String(id),
    stateOf(learning),
    record.seen ? `${record.accepted} of ${record.accepted + record.rejected}` : "-",
    trials ? scoreOf(trials) : "-",
    scopeOf(learning),
    ...(hasProjects ? [basename(learning.project ?? "-")] : []),
    text,
  ]);
  return table(
    ["ID", "STATE", "ACCEPTED", "WON–LOST–TIED", "SCOPE", ...(hasProjects ? ["PROJECT"] : []), "LEARNING"],
    rows,
    colours,
  );
}

const isUndone = ({ state, trials }: LearningView) =>
  (trials?.verdict === "promoted" && state !== "proven") || (trials?.verdict === "retired" && state !== "retired");

function reachOf(learning: Shown): string {
  const reach = `${learning.team ? `team ${learning.team} in ` : ""}${learning.project ?? "every project"}`;
  return isHeldBack(learning) ? `${reach}, and every project once a second one learns the same` : reach;
}

export function describeLearning(learning: LearningDetail, colours: Colours): string {
  const { id, text, tags, triggers, source, sourceGoalId, record, trials, history } = learning;
  const facts = Object.entries({
    State: stateOf(learning),
    Reaches: reachOf(learning),
    Tags: tags.join(", "),
    Triggers: triggers.join(", "),
    Source: SOURCES[source] + (sourceGoalId === null ? "" : `, in goal ${sourceGoalId}`),
    Record: record.seen
      ? `seen by ${counted(record.seen, "attempt")}: ${record.accepted} accepted, ${record.rejected} rejected`
      : "no attempt has seen it",
    Trials: trials ? describeTrials(trials) : "not tried against a control",
    Verdict: trials?.verdict && `${trials.verdict}${isUndone(learning) ? ", and since undone" : ""}. ${trials.why}`,
  }).flatMap(([name, value]) => (value ? `  ${name.padEnd(10)}${value}` : []));

  const versions = history.map((each) => [
    String(each.version),
    formatTime(Date.parse(each.createdAt)),
    each.why,
    stateOf(each),
    each.text,
  ]);
  const summary = plain([`Learning ${id}: ${text}`, ...facts].join("\n"));
  return `${summary}\n\n${table(["VERSION", "WHEN", "WHY", "STATE", "TEXT"], versions, colours)}`;
}

function tally(counts: Record<string, number>): string {
  const parts = Object.entries(counts).flatMap(([name, count]) => (count ? `${count} ${name}` : []));
  return parts.join(", ") || "nothing to change";
}

const bounded = (items: (string | number)[]) =>
  items.length > MOST_NAMED ? [...items.slice(0, MOST_NAMED), `and ${items.length - MOST_NAMED} more`] : items;

export function describeExport(
  { file, added, updated, removed, waiting, restored }: ExportResult,
  given?: string,
): string {
  const lines = [`Exported to ${file}: ${tally({ added, updated, removed })}.`];
  if (waiting.length) {
    const where = listed("line", bounded(waiting));
    const command = `goal learnings import${given ? ` ${given}` : ""}`;
    lines.push(`Left as written, and not yet in memory: ${where}. Take that in with: ${command}`);
  }
  if (restored.length) {
    const which = listed("learning", bounded(restored));
    lines.push(`Put back, since memory still has it: ${which}. To be rid of one: goal learnings forget <id>`);
  }
  return plain(lines.join("\n"));
}

export function describeImport({ file, added, edited, unchanged, skipped, missing }: ImportResult): string {
  const named = (verb: string, learnings: LearningView[]) =>
    bounded(learnings.map(({ id, text }) => `${verb} ${id}: ${oneLine(text, 100)}`)).map((line) => `  ${line}`);
  const counts = { added: added.length, edited: edited.length, unchanged, skipped: skipped.length };

  const lines = [
    `Imported ${file}: ${tally(counts)}.`,
    ...named("added", added),
    ...named("edited", edited),
    ...bounded(skipped.map(({ line, why }) => `skipped line ${line}: ${why}`)).map((line) => `  ${line}`),
  ];
  if (missing.length) {
    const heading = "No longer in the file, but still remembered. To be rid of one: goal learnings forget <id>";
    lines.push(heading, ...named("learning", missing));
  }
  return plain(lines.join("\n"));
}
