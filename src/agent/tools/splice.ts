import { ToolError } from "./tool.ts";

const REPLACEMENT = "\ufffd";

/** Yields the original bytes of each U+FFFD (the replacement character) in `bytes.toString()`, in order. */
export function* findInvalidSequences(bytes: Buffer): Generator<Buffer, undefined> {
  let offset = 0;
  for (const valid of bytes.toString().split(REPLACEMENT).slice(0, -1)) {
    offset += Buffer.byteLength(valid);
    // The decoder gives one U+FFFD for up to three bytes.
    const length = [3, 2].find((count) => bytes.toString("utf8", offset, offset + count) === REPLACEMENT) ?? 1;
    yield bytes.subarray(offset, offset + length);
    offset += length;
  }
}

/**
 * Returns the file's bytes with its text changed to `next`. Changed text is written as UTF-8. All other bytes are kept,
 * even those that are not valid UTF-8.
 */
export function spliceText({ bytes, text }: { bytes: Buffer; text: string }, next: string): Buffer {
  const withMark = bytes.toString();
  const mark = withMark.startsWith("\ufeff") ? "\ufeff" : "";
  if (withMark !== mark + text) {
    throw new ToolError(
      "This file is UTF-16, so it cannot be edited as UTF-8. Use run_command: convert it with iconv, change it, and convert it back.",
    );
  }
  if (!text.includes(REPLACEMENT)) return Buffer.from(mark + next);

  const [before, after] = [withMark.split(REPLACEMENT), (mark + next).split(REPLACEMENT)];
  const kept = selectKeptSequences([...findInvalidSequences(bytes)], before, after);
  return Buffer.concat(after.flatMap((valid, index) => [Buffer.from(valid), kept[index] ?? Buffer.of()]));
}

/**
 * Chooses the original bytes for each U+FFFD in the new text. `before` and `after` are the old and new text, split at
 * U+FFFD. The model cannot tell one U+FFFD from another, so inside the changed region they can be restored only if they
 * all stand for the same bytes.
 */
function selectKeptSequences(sequences: Buffer[], before: string[], after: string[]): Buffer[] {
  const count = Math.min(before.length, after.length) - 1;
  let head = 0;
  while (head < count && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < count && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const changed = sequences.slice(head, sequences.length - tail);
  if (before.length === after.length && new Set(changed.map((each) => each.toString("hex"))).size <= 1)
    return sequences;
  if (head + tail < after.length - 1) {
    throw new ToolError(
      `${REPLACEMENT} stands for bytes of this file that are not UTF-8, and writing it would destroy them. Use edit_file on the text beside it.`,
    );
  }
  return [...sequences.slice(0, head), ...sequences.slice(sequences.length - tail)];
}
