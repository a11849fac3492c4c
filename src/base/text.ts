// Text is often cut before its secrets are masked, and half of a token would not be recognised by its form. So a cut also
// drops what it leaves of a word. In a very long word, such as a URL, it drops the part up to the nearest punctuation.
const LAST_WORD = /(?<=[\s"'`])(?:(?!["'`])[!-~]){1,200}$|(?<=[^\w-])[\w-]{1,200}$/;
const FIRST_WORD = /^(?:(?!["'`])[!-~]){1,200}(?=[\s"'`])|^[\w-]{1,200}(?=[^\w-])/;

const CUT_LINE_MARKER = "[… the line goes on]";
/** Matches the marker at each cut, and any character that the cut has broken. Masking looks for parts of secrets there. */
export const CUT_MARKER = /(\[… the line goes on\]|\ufffd?\n\[… \d+ \w+ left out …\]\n\ufffd{0,3})/;

/** Shortens a line to at most `limit` characters, and then adds a marker. */
export const truncateEnd = (text: string, limit: number) =>
  text.length <= limit ? text : text.slice(0, limit).replace(LAST_WORD, "") + CUT_LINE_MARKER;

/** Joins the two ends of a text whose middle is missing. `missing` counts that middle in the given unit. */
export function joinEnds(head: string, tail: string, missing: number, unit: "characters" | "bytes"): string {
  const [start, end] = [head.replace(LAST_WORD, ""), tail.replace(FIRST_WORD, "")];
  const dropped = head.length - start.length + tail.length - end.length;
  return `${start}\n[… ${missing + dropped} ${unit} left out …]\n${end}`;
}

/** Shortens text to about `limit` characters, keeping both ends. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const half = limit >> 1;
  return joinEnds(text.slice(0, half), text.slice(-half), text.length - 2 * half, "characters");
}

/** The number of the line that a position is on, counting from 1. */
export const lineAt = (text: string, position: number) => text.slice(0, position).split("\n").length;

/** Replaces the text from `start` up to `end`. */
export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** `edits` must be sorted, and must not overlap. */
export const applyEdits = (source: string, edits: TextEdit[]) =>
  edits.map(({ start, text }, index) => source.slice(edits[index - 1]?.end ?? 0, start) + text).join("") +
  source.slice(edits.at(-1)?.end ?? 0);

/** Replaces lone surrogates. Truncating through an emoji leaves one, and strict JSON parsers refuse it. */
export const toWellFormed = (text: string) => text.replace(/\p{Surrogate}/gu, "\ufffd");

export const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Quotes a text in a prompt, so that it cannot imitate one of the prompt's sections. */
export const quoteLines = (text: string) => text.replace(/^/gm, "> ");

/** Breaks long lines at spaces. Indented lines are left alone, because they are usually code. */
export function wrapLines(text: string, width: number): string {
  const piece = new RegExp(`(?=.{${width + 1}})(.{1,${width}}|\\S+) +`, "gy");
  return text.replace(/^\S.*/gm, (line) => line.replace(piece, "$1\n"));
}

const withoutCaseAndAccents = (text: string) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** Whether each word of a query is somewhere in a text, whatever its case and accents. */
export function hasWords(text: string, query: string): boolean {
  const plain = withoutCaseAndAccents(text);
  return withoutCaseAndAccents(query)
    .split(/\s+/)
    .every((word) => plain.includes(word));
}

/** Removes the user name and password from each URL in a text. */
export const withoutLogins = (text: string) => text.replace(/(?<=:\/\/)[^\s/]*@/g, "");

/** The lines of a text that a pattern matches. The others are never held together, because a log may have millions. */
export function filterLines(text: string, pattern: RegExp): string[] {
  const found: string[] = [];
  for (const [line] of text.matchAll(/[^\n]+/g)) if (pattern.test(line)) found.push(line);
  return found;
}
