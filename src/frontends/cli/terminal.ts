import { stripVTControlCharacters } from "node:util";
import { eastAsianWidth } from "get-east-asian-width";
import picocolors from "picocolors";

export type Colours = ReturnType<typeof picocolors.createColors>;

/** Whether a stream may get colours and redrawn lines. */
export const isInteractiveOutput = (stream: NodeJS.WriteStream) =>
  Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export const coloursFor = (stream: NodeJS.WriteStream): Colours => picocolors.createColors(isInteractiveOutput(stream));

/**
 * Removes escape sequences and control characters, so that text from goals, models and commands cannot control the
 * terminal.
 */
export function sanitise(text: string): string {
  // The patterns below take a millisecond to compile, and most text is plain.
  if (!/[^\n -~\u00a0-\u2027]/.test(text)) return text;
  return stripVTControlCharacters(text)
    .replace(/\r(?=\n)/g, "")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

let segmenter: Intl.Segmenter | undefined;

/** Splits text into the characters that a reader sees. A segmenter is slow to create, so Latin text goes without. */
function splitGraphemes(text: string): string[] {
  if (!/[\u0300-\uffff]/.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  return Array.from(segmenter.segment(text), ({ segment }) => segment);
}

/** A flag, or a symbol with the emoji selector, is wide although its first code point is not. */
const graphemeWidth = (grapheme: string) =>
  /[\ufe0f\u{1f1e6}-\u{1f1ff}]/u.test(grapheme) ? 2 : eastAsianWidth(grapheme.codePointAt(0) ?? 0);

/** The terminal columns that a line takes. Colours take none, and CJK characters and emoji take two. */
export const displayWidth = (line: string) =>
  splitGraphemes(stripVTControlCharacters(line)).reduce((width, grapheme) => width + graphemeWidth(grapheme), 0);

export const padEnd = (text: string, width: number) => text + " ".repeat(Math.max(0, width - displayWidth(text)));

/** Joins the text into one line, and cuts it to fit this many terminal columns. */
export function truncateLine(text: string, columns: number): string {
  const line = sanitise(text.slice(0, 4 * columns + 100))
    .trim()
    .replace(/\s+/g, " ");
  if (displayWidth(line) <= columns) return line;

  let width = 0;
  const fitting = splitGraphemes(line).filter((grapheme) => {
    width += graphemeWidth(grapheme);
    return width < columns;
  });
  return `${fitting.join("")}…`;
}

export const indent = (text: string, margin: string) => text.replaceAll("\n", `\n${margin}`);

/** Asks for one line of input. Returns "" when the input ends or Ctrl-C is pressed. */
export async function askLine(question: string): Promise<string> {
  const { createInterface } = await import("node:readline/promises");
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => lines.once("close", () => resolve("")));
  try {
    return (await Promise.race([lines.question(`${sanitise(question)} `).catch(() => ""), closed])).trim();
  } finally {
    lines.close();
  }
}

export const confirm = async (question: string) => /^y(es)?$/i.test(await askLine(`${question} [y/N]`));
