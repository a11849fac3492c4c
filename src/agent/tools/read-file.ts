import { z } from "zod";
import { truncateEnd } from "../../base/text.ts";
import { formatRangeMarker, MAX_LINE_LENGTH, recordRead } from "./partial-reads.ts";
import { examinePath, locateForReading, readProjectFile } from "./project-file.ts";
import { defineTool, positiveIntegerSchema, ToolError } from "./tool.ts";

const MAX_LINES = 400;
const MAX_CHARACTERS = 24_000;

export const readFileTool = defineTool({
  name: "read_file",
  description: `Read a file, up to ${MAX_LINES} lines at a time.`,
  schema: z.object({
    path: z.string(),
    start_line: positiveIntegerSchema.optional(),
    end_line: positiveIntegerSchema.optional(),
  }),
  risk: "read_only",
  examine: examinePath,

  async run({ path, start_line: first = 1, end_line: last = Number.POSITIVE_INFINITY }, { workspace }) {
    const location = locateForReading(workspace, path);
    const { text } = await readProjectFile(workspace, location);
    if (!text) return "The file is empty.";

    const lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
    if (first > Math.min(lines.length, last))
      throw new ToolError(`That range is empty. The file has ${lines.length} lines.`);

    // The lines are not numbered, because models copy the numbers into their edits.
    const shown: string[] = [];
    let remaining = MAX_CHARACTERS;
    for (const line of lines.slice(first - 1, Math.min(last, first - 1 + MAX_LINES))) {
      if (remaining < 0) break;
      shown.push(truncateEnd(line, MAX_LINE_LENGTH));
      remaining -= Math.min(line.length, MAX_LINE_LENGTH);
    }

    recordRead(workspace, location.path, lines, shown);

    const end = first - 1 + shown.length;
    return shown.join("\n") + (shown.length < lines.length ? `\n${formatRangeMarker(first, end, lines.length)}` : "");
  },
});
