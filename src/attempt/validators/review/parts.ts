import { groupBy } from "../../../base/group-by.ts";
import { type FilePatch, formatFileDiff } from "./diff.ts";

/** Text that is kept in one part if it fits. If it has to be split, each later piece starts with its title. */
interface ReviewBlock {
  title: string;
  text: string;
}

const MIN_REPEATS = 3;
const LINE_GOES_ON = " [the line goes on]\n";

const byteLength = (text: string) => Buffer.byteLength(text);

/** Splits a change into parts of at most `maxBytes`, which between them show every changed line. */
export function splitIntoParts(files: FilePatch[], maxBytes: number, preface: ReviewBlock[] = []): string[] {
  const whole = [...preface, ...files.map(toBlock)].map(({ text }) => text).join("");
  if (byteLength(whole) <= maxBytes) return [whole];

  const pieces = [...preface, ...foldRepeats(files)].flatMap((block) => splitBlock(block, maxBytes));
  return pack(pieces, maxBytes);
}

const toBlock = (file: FilePatch): ReviewBlock => ({ title: file.path, text: formatFileDiff(file) });

/**
 * The text of a hunk from its first changed line to its last. Hunks are folded only if this text is identical, because
 * folding similar ones could hide a difference.
 */
function extractEdit(hunk: string): string {
  const lines = hunk.split("\n").slice(1);
  const isChanged = (line: string) => /^[-+\\]/.test(line);
  return lines.slice(lines.findIndex(isChanged), lines.findLastIndex(isChanged) + 1).join("\n");
}

/** Shows an edit that is made in many places once, with the list of those places. */
function foldRepeats(files: FilePatch[]): ReviewBlock[] {
  const all = files.flatMap(({ path, hunks }) => hunks.map((hunk) => ({ path, hunk })));
  const byEdit = groupBy(all, ({ hunk }) => extractEdit(hunk));

  const repeated = [...byEdit.values()].filter((places) => places.length >= MIN_REPEATS);
  const folded = new Set(repeated.flat().map(({ hunk }) => hunk));
  const repeats = repeated.map((places): ReviewBlock => {
    const title = `The same edit, made ${places.length} times`;
    const list = places.map(({ path, hunk }) => `${path}:${hunk.match(/\+(\d+)/)?.[1]}\n`).join("");
    return { title, text: `[${title}. The first is:]\n${places[0]?.hunk}[It is made near:]\n${list}` };
  });

  const rest = files.flatMap((file) => {
    const hunks = file.hunks.filter((hunk) => !folded.has(hunk));
    // Keep a file without hunks if its header reports a creation, deletion, rename or mode change.
    const hasMore = hunks.length > 0 || file.omitted || !file.header.split("\n")[1]?.startsWith("index ");
    return hasMore ? toBlock({ ...file, hunks }) : [];
  });
  return [...rest, ...repeats];
}

function splitBlock({ title, text }: ReviewBlock, maxBytes: number): string[] {
  if (byteLength(text) <= maxBytes) return [text];

  const heading = `[${title.slice(-200)}, continued]\n`;
  const room = maxBytes - byteLength(heading);
  const lines = text.split(/(?<=\n)/).flatMap((line) => splitLine(line, room));
  return pack(lines, room).map((piece, index) => (index ? heading + piece : piece));
}

function splitLine(line: string, maxBytes: number): string[] {
  if (byteLength(line) <= maxBytes) return [line];
  const pieces = pack([...line], maxBytes - LINE_GOES_ON.length);
  return pieces.map((piece, index) => (index < pieces.length - 1 ? piece + LINE_GOES_ON : piece));
}

/** Joins neighbouring pieces for as long as they fit. */
function pack(pieces: string[], maxBytes: number): string[] {
  const packed: string[] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const piece of pieces) {
    size += byteLength(piece);
    if (size <= maxBytes) {
      packed[packed.length - 1] += piece;
    } else {
      packed.push(piece);
      size = byteLength(piece);
    }
  }
  return packed;
}
