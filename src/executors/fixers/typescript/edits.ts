/** Replaces the text from `start` up to `end`. */
export interface Edit {
  start: number;
  end: number;
  text: string;
}

export function insert(position: number, text: string): Edit {
  return { start: position, end: position, text };
}

export function remove(start: number, end: number): Edit {
  return { start, end, text: "" };
}

export function clash(first: Edit, second: Edit): boolean {
  return first.start < second.end && second.start < first.end;
}

export function applyEdits(original: string, edits: Edit[]): string {
  let result = "";
  let copied = 0;

  for (const edit of inOrder(edits)) {
    result += original.slice(copied, edit.start) + edit.text;
    copied = edit.end;
  }

  return result + original.slice(copied);
}

/** Where a position in the edited text was before the edits, and whether an edit wrote what is there now. */
export function origin(position: number, edits: Edit[]): { position: number; written: boolean } {
  let growth = 0;

  for (const edit of inOrder(edits)) {
    if (position < edit.start + growth) break;
    if (position < edit.start + growth + edit.text.length) return { position: edit.start, written: true };
    growth += edit.text.length - (edit.end - edit.start);
  }

  return { position: position - growth, written: false };
}

/** Two fixes may ask for the very same edit, such as one `async` for two awaits. It is made once. */
function inOrder(edits: Edit[]): Edit[] {
  const distinct = new Map(edits.map((edit) => [`${edit.start} ${edit.end} ${edit.text}`, edit]));
  return [...distinct.values()].sort((a, b) => a.start - b.start || a.end - b.end || rank(a) - rank(b));
}

/** At one position, whole lines go first, then a blank line, then whatever belongs to the line that was there. */
function rank({ text }: Edit): number {
  if (!text.endsWith("\n")) return 2;
  return text.trim() ? 0 : 1;
}
