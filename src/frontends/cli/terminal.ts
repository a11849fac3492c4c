import { stripVTControlCharacters } from "node:util";
import picocolors from "picocolors";

export type Colours = ReturnType<typeof picocolors.createColors>;

/** Whether a stream may get colours and redrawn lines. */
export const isInteractiveOutput = (stream: NodeJS.WriteStream) =>
  Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export const coloursFor = (stream: NodeJS.WriteStream): Colours => picocolors.createColors(isInteractiveOutput(stream));

/** Text from goals, models and commands, with nothing left in it that a terminal would act on. */
export const sanitise = (text: string) =>
  stripVTControlCharacters(text)
    .replace(/\r(?=\n)/g, "")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");

const isWide = (character: string) =>
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff00-\uff60\u3000-\u303f]/u.test(
    character,
  );

/** The columns that a line takes, whatever its colours. */
export const displayWidth = (line: string) =>
  [...stripVTControlCharacters(line)].reduce((width, character) => width + (isWide(character) ? 2 : 1), 0);

/** One line of at most this many columns. */
export function truncateLine(text: string, columns: number): string {
  let [line, width] = ["", 0];
  for (const character of sanitise(text.slice(0, 4 * columns + 100))
    .trim()
    .replace(/\s+/g, " ")) {
    width += isWide(character) ? 2 : 1;
    if (width >= columns) return `${line}…`;
    line += character;
  }
  return line;
}

export const indent = (text: string, margin: string) => text.replaceAll("\n", `\n${margin}`);

/** Empty when the input ends or Ctrl-C is pressed. */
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
