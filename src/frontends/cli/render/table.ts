import { type Colours, displayWidth, padEnd, truncateLine } from "../terminal.ts";

/** Each column is as wide as its content, except the last, which is cut to fit the terminal. */
export function renderTable(
  header: string[],
  rows: string[][],
  { dim }: Colours,
  paint = (cell: string, _column: number, _row: number) => cell,
): string {
  const cells = rows.map((row) =>
    row.map((cell, column) => (column < header.length - 1 ? truncateLine(cell, 50) : cell)),
  );
  const widths = header
    .slice(0, -1)
    .map(
      (name, column) =>
        cells.reduce((max, row) => Math.max(max, displayWidth(row[column] ?? "")), displayWidth(name)) + 2,
    );
  const room = Math.max(30, (process.stdout.columns ?? 160) - widths.reduce((sum, width) => sum + width, 0));

  const padded = (row: string[]) =>
    row.map((cell, column) => (widths[column] ? padEnd(cell, widths[column]) : truncateLine(cell, room)));
  const lines = cells.map((row, index) =>
    padded(row)
      .map((cell, column) => paint(cell, column, index))
      .join("")
      .trimEnd(),
  );
  return [dim(padded(header).join("")), ...lines].join("\n");
}
