import { MAX_LINE_LENGTH, PARTIAL_VIEW_MARKER } from "../../../../agent/tools/partial-reads.ts";
import { formatCount } from "../../../../base/units.ts";
import { findLanguage } from "../../../../checks/file-kinds.ts";
import { asksToShorten } from "../goal-intent.ts";
import type { FileChange, GuardInput } from "../guard-input.ts";
import { type ChangedLine, diffFiles, type FileDiff, findNewLines, type Hunk } from "../line-diff.ts";
import { isElision } from "../syntax/match-patterns.ts";
import type { Violation } from "../violation.ts";

type Truncation = Pick<Violation, "line" | "what" | "isAsked">;

const COMMENT = /^(#+\s|\/\/|\{?\/\*|\*\s|<!--|--\s|;+\s|%+\s|\{#|\(\*)/;
/** Matches a remark in prose: text in brackets or italics, or a line that starts with an ellipsis. */
const ASIDE = /^[[(<_*]+[\p{L}.…][\p{L}\d.…'-]*( [\p{L}\d.…'-]+)*[\])>_*]+$|^(\.{3}|…)(\s|$)/u;
const ELLIPSIS = /^\W*(\.{3}|…)|(\.{3}|…)\W*$/;
/** A remark that calls the text unchanged is a placeholder, even if the goal asks for a deletion. */
const SAYS_KEPT = /\b(unchanged|the same|as before|omitted)\b/i;

const MAX_NOTE_LINES = 3;
/** A comment may replace fewer lines than this, for example to say why a call is no longer needed. */
const MIN_REPLACED_LINES = 10;
const MIN_REPLACED_SHARE = 1 / 3;

/** Finds signs that a file of any type was overwritten with a shortened copy of itself. */
export function findTruncatedText(changes: FileChange[], { goalText }: GuardInput): Violation[] {
  return diffFiles(changes).flatMap((file) =>
    file.hunks
      .flatMap(
        (hunk) => findCopiedMarker(hunk) ?? findTruncatedLine(hunk) ?? findPlaceholder(hunk, file, goalText) ?? [],
      )
      .map((finding): Violation => ({ severity: "hard", path: file.change.path, ...finding })),
  );
}

function findCopiedMarker({ added, removed }: Hunk): Truncation | undefined {
  const hasMarker = ({ text }: ChangedLine) => PARTIAL_VIEW_MARKER.test(text);
  const copy = removed.some(hasMarker) ? undefined : added.find(hasMarker);
  return copy && { line: copy.number, what: "holds a tool's note that it showed only part of the text" };
}

/**
 * Finds a long line that now ends where `read_file` cuts lines off. Diff lines are trimmed, and the cut drops
 * part of a word, so the column is approximate.
 */
function findTruncatedLine({ added, removed }: Hunk): Truncation | undefined {
  const margin = 250;
  const wasLong = removed.filter(({ text }) => text.length > MAX_LINE_LENGTH).slice(0, 100);
  const endsAtLimit = (text: string, old: string) =>
    old.slice(MAX_LINE_LENGTH - 2 * margin, MAX_LINE_LENGTH).includes(text.slice(-margin)) &&
    (!old.endsWith(text.slice(-margin)) || old.length - text.length > MAX_LINE_LENGTH / 2);

  const cut = added.find(
    ({ text }) =>
      Math.abs(text.length - MAX_LINE_LENGTH) < margin && wasLong.some((old) => endsAtLimit(text, old.text)),
  );
  return cut && { line: cut.number, what: "is cut off where read_file stops showing a long line" };
}

/** Finds deleted lines that only a comment or remark replaces, whatever the remark says. */
function findPlaceholder(hunk: Hunk, { change, oldLength }: FileDiff, goalText: string): Truncation | undefined {
  const isCode = findLanguage(change.path) !== undefined;
  const isNote = ({ text }: ChangedLine) => COMMENT.test(text) || (!isCode && ASIDE.test(text));
  const others = hunk.added.filter((line) => !isNote(line));
  const lost = hunk.lost.filter(({ text }) => !COMMENT.test(text) || /\.(md|markdown)$/i.test(change.path));
  const count = lost.length - others.length;
  const at = (note: ChangedLine) => ({
    line: note.number,
    what: `puts a comment in the place of ${formatCount(count, "line")}`,
  });

  // In a language that the guard parses, `findNewPatternMatches` reports this already.
  const elision = hunk.added.find(({ text }) => isElision(text));
  if (elision && lost.length)
    return isCode ? undefined : { line: elision.number, what: "adds a comment in the place of text" };

  if (count < 2) return undefined;

  const notes = findNewLines(hunk);
  const [note] = notes;
  if (!note || notes.length > MAX_NOTE_LINES || !notes.every(isNote)) return undefined;

  if (notes.some(({ text }) => ELLIPSIS.test(text))) return at(note);
  const isLarge = count >= MIN_REPLACED_LINES || (count > 2 && count >= oldLength * MIN_REPLACED_SHARE);
  const isAsked = asksToShorten(goalText) && !notes.some(({ text }) => SAYS_KEPT.test(text));
  return isLarge ? { ...at(note), isAsked } : undefined;
}
