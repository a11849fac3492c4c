import { diffArrays } from "diff";
import type { FileChange } from "./guard-input.ts";
import { isSimilarCode } from "./similarity.ts";

/** A line that is not blank, without its indentation. `number` counts from 1. */
export interface ChangedLine {
  text: string;
  number: number;
}

/** One place where a file differs from what it was. */
export interface Hunk {
  removed: ChangedLine[];
  added: ChangedLine[];
  /** The removed lines that the change adds nowhere else, so that code which moves does not count. */
  lost: ChangedLine[];
  /** The number of the line before the hunk in the new file, or 0 at the top. */
  follows: number;
  isAtEnd: boolean;
}

export interface FileDiff {
  change: FileChange;
  /** The number of non-blank lines in the old file. */
  oldLength: number;
  hunks: Hunk[];
}

/** Diffing takes quadratic time. A file with more edits than this counts as one hunk. */
const MAX_EDIT_LENGTH = 2000;

const nonBlankLines = (text: string | null): ChangedLine[] =>
  (text ?? "")
    .split("\n")
    .map((line, index) => ({ text: line.trim(), number: index + 1 }))
    .filter((line) => line.text);

/** Diffs each text file that exists after the change, line by line. */
export function diffFiles(changes: FileChange[]): FileDiff[] {
  const files = changes
    .filter(({ after, isLink }) => after !== null && !isLink && !after.includes("\0"))
    .map((change) => {
      const before = nonBlankLines(change.before);
      return { change, oldLength: before.length, hunks: computeHunks(before, nonBlankLines(change.after)) };
    });

  const hunks = files.flatMap((file) => file.hunks);
  const added = new Set(hunks.flatMap((hunk) => hunk.added.map(({ text }) => text)));
  for (const hunk of hunks) hunk.lost = hunk.removed.filter(({ text }) => !added.has(text));
  return files;
}

/** The added lines that are not edits of a removed line. Lines are paired from the hunk's start and from its end. */
export const findNewLines = ({ added, removed }: Hunk): ChangedLine[] =>
  added.filter(
    ({ text }, index) =>
      ![removed[index], removed.at(index - added.length)].some((old) => old && isSimilarCode(old.text, text)),
  );

function computeHunks(before: ChangedLine[], after: ChangedLine[]): Hunk[] {
  const texts = (lines: ChangedLine[]) => lines.map(({ text }) => text);
  const parts = diffArrays(texts(before), texts(after), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [wholeFileHunk(before, after)];

  const hunks: Hunk[] = [];
  let [oldIndex, newIndex] = [0, 0];
  let hunk: Hunk | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) hunk = undefined;
    else if (!hunk) {
      hunk = { removed: [], added: [], lost: [], follows: after[newIndex - 1]?.number ?? 0, isAtEnd: false };
      hunks.push(hunk);
    }
    if (hunk && removed) hunk.removed = hunk.removed.concat(before.slice(oldIndex, oldIndex + count));
    if (hunk && added) hunk.added = hunk.added.concat(after.slice(newIndex, newIndex + count));
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
  }
  if (hunk) hunk.isAtEnd = true;
  return hunks;
}

function wholeFileHunk(before: ChangedLine[], after: ChangedLine[]): Hunk {
  const onlyIn = (lines: ChangedLine[], others: ChangedLine[]) => {
    const known = new Set(others.map(({ text }) => text));
    return lines.filter(({ text }) => !known.has(text));
  };
  const removed = onlyIn(before, after);
  const follows = after.at(-1)?.number ?? 0;
  return { removed, added: onlyIn(after, before), lost: [], follows, isAtEnd: removed.at(-1) === before.at(-1) };
}
