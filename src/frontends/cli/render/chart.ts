import type { ConfidenceInterval } from "../../../state/stats/interval.ts";
import { type Colours, displayWidth } from "../terminal.ts";

export interface Column {
  title: string;
  cells: string[];
}

const GAP = "  ";

/** A scale from 0 to 100%, with a dot at the rate and a line over its interval. */
export function drawInterval(
  rate: number,
  { low, high }: ConfidenceInterval,
  width: number,
  { dim, cyan }: Colours,
): string {
  const place = (share: number) => Math.round(share * (width - 1));
  const [from, dot, to] = [place(low), place(rate), place(high)];
  const line = `${"─".repeat(dot - from)}●${"─".repeat(to - dot)}`;
  return dim("·".repeat(from)) + cyan(line) + dim("·".repeat(width - 1 - to));
}

/** The heading above the scales that `drawInterval` draws. */
export const drawAxis = (width: number) => `0${"100%".padStart(width - 1)}`;

/** Lays out columns beside their row labels. Columns that do not fit continue below, with the labels repeated. */
export function layOutColumns(labels: Column, columns: Column[], maxWidth: number, { dim }: Colours): string {
  const start = padColumn(labels, "left");
  const blocks: string[][] = [];

  for (const column of columns.map((each) => padColumn(each, "right"))) {
    const last = blocks.at(-1);
    const fits = last && displayWidth(`${last[0]}${GAP}${column[0]}`) <= maxWidth;
    const lines = (fits && blocks.pop()) || start;
    blocks.push(lines.map((line, row) => line + GAP + column[row]));
  }

  const finish = (line: string, row: number) => (row ? line.trimEnd() : dim(line.trimEnd()));
  return blocks.map((lines) => lines.map(finish).join("\n")).join("\n\n");
}

function padColumn({ title, cells }: Column, side: "left" | "right"): string[] {
  const lines = [title, ...cells];
  const width = lines.reduce((max, line) => Math.max(max, displayWidth(line)), 0);
  return lines.map((line) => {
    const space = " ".repeat(width - displayWidth(line));
    return side === "left" ? line + space : space + line;
  });
}

/** Breaks a sentence at its spaces. */
export function wrap(text: string, maxWidth: number): string {
  const lines: string[] = [];
  for (const word of text.split(" ")) {
    const fits = lines.length > 0 && displayWidth(`${lines.at(-1)} ${word}`) <= maxWidth;
    lines.push(fits ? `${lines.pop()} ${word}` : word);
  }
  return lines.join("\n");
}
