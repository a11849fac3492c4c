import type { TextEdit } from "../../../../base/text.ts";

export function insertText(position: number, text: string): TextEdit {
  return { start: position, end: position, text };
}

export function removeText(start: number, end: number): TextEdit {
  return { start, end, text: "" };
}

export function editsOverlap(first: TextEdit, second: TextEdit): boolean {
  return first.start < second.end && second.start < first.end;
}

/** Maps a position in the edited text back to the original. `written` is true if an edit inserted the text at it. */
export function findOriginalPosition(position: number, edits: TextEdit[]): { position: number; written: boolean } {
  let growth = 0;

  for (const edit of sortEdits(edits)) {
    if (position < edit.start + growth) break;
    if (position < edit.start + growth + edit.text.length) return { position: edit.start, written: true };
    growth += edit.text.length - (edit.end - edit.start);
  }

  return { position: position - growth, written: false };
}

/** Sorts edits and drops duplicates. Two fixes may need the same edit, such as one `async` for two awaits. */
export function sortEdits(edits: TextEdit[]): TextEdit[] {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  return [...distinct.values()].sort(
    (a, b) => a.start - b.start || a.end - b.end || rankAtSamePosition(a) - rankAtSamePosition(b),
  );
}

/** Orders insertions at one position: whole lines, then a blank line, then text within the existing line. */
function rankAtSamePosition({ text }: TextEdit): number {
  if (!text.endsWith("\n")) return 2;
  return text.trim() ? 0 : 1;
}
