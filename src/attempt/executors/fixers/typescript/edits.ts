/** Replaces the text from `start` up to `end`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

export function insertText(position: number, text: string): TextEdit {
  return { start: position, end: position, text };
}

export function removeText(start: number, end: number): TextEdit {
  return { start, end, text: "" };
}

export function editsOverlap(first: TextEdit, second: TextEdit): boolean {
  return first.start < second.end && second.start < first.end;
}

export function applyEdits(original: string, edits: TextEdit[]): string {
  let result = "";
  let copied = 0;

  for (const edit of sortEdits(edits)) {
    result += original.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }

  return result + original.slice(copied);
}

/** Where a position in the edited text was before the edits, and whether an edit wrote what is there now. */
export function findOriginalPosition(position: number, edits: TextEdit[]): { position: number; written: boolean } {
  let growth = 0;

  for (const edit of sortEdits(edits)) {
    if (position < edit.start + growth) break;
    if (position < edit.start + growth + edit.text.length) return { position: edit.start, written: true };
    growth += edit.text.length - (edit.end - edit.start);
  }

  return { position: position - growth, written: false };
}

/** Two fixes may ask for the very same edit, such as one `async` for two awaits. It is made once. */
function sortEdits(edits: TextEdit[]): TextEdit[] {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  return [...distinct.values()].sort(
    (a, b) => a.start - b.start || a.end - b.end || rankAtSamePosition(a) - rankAtSamePosition(b),
  );
}

/** At one position, whole lines go first, then a blank line, then whatever belongs to the line that was there. */
function rankAtSamePosition({ text }: TextEdit): number {
  if (!text.endsWith("\n")) return 2;
  return text.trim() ? 0 : 1;
}
