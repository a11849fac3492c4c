import { z } from "zod";
import { examinePath, placeToRead, readProjectFile } from "./project-file.ts";
import { defineTool, ToolError, wholeNumber } from "./tool.ts";

const MOST_LINES = 400;
const MOST_CHARACTERS = 24_000;
const LONGEST_LINE = 2000;

export const readFile = defineTool({
  name: "read_file",
  description: `Read a file, up to ${MOST_LINES} lines at a time.`,
  schema: z.object({ path: z.string(), start_line: wholeNumber.optional(), end_line: wholeNumber.optional() }),
  risk: "read_only",
  examine: examinePath,

  async run({ path, start_line: first = 1, end_line: last = Number.POSITIVE_INFINITY }, { workspace }) {
    const { text } = await readProjectFile(workspace, placeToRead(workspace, path));
    if (!text) return "The file is empty.";

    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    if (first > Math.min(lines.length, last))
      throw new ToolError(`That range is empty. The file has ${lines.length} lines.`);

    // No line numbers: models copy them into their edits.
    const shown: string[] = [];
    let room = MOST_CHARACTERS;
    for (const line of lines.slice(first - 1, Math.min(last, first - 1 + MOST_LINES))) {
      if (room < 0) break;
      shown.push(line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}[… the line goes on]` : line);
      room -= Math.min(line.length, LONGEST_LINE);
    }

    const end = first - 1 + shown.length;
    return shown.join("\n") + (shown.length < lines.length ? `\n[lines ${first} to ${end} of ${lines.length}]` : "");
  },
});
