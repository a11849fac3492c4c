import { z } from "zod";
import { showChangedLines, warnOfSyntaxError } from "./edit-result.ts";
import { examinePath, locateForWriting, readProjectFile, writeProjectFile } from "./project-file.ts";
import { replaceText } from "./replace.ts";
import { booleanSchema, defineTool, ToolError } from "./tool.ts";

export const editFileTool = defineTool({
  name: "edit_file",
  description: "Replace old_text with new_text. It must stand exactly once in the file, unless replace_all is set.",
  schema: z.object({
    path: z.string(),
    old_text: z.string(),
    new_text: z.string(),
    replace_all: booleanSchema.optional(),
  }),
  risk: "internal_draft",
  replayable: true,
  examine: examinePath,

  async run({ path, old_text: old, new_text: replacement, replace_all: all }, { workspace }) {
    if (!old) throw new ToolError("old_text is empty. To create a file, use write_file.");
    if (old === replacement) throw new ToolError("old_text and new_text are the same, so nothing would change.");

    const location = locateForWriting(workspace, path);
    const file = await readProjectFile(workspace, location);
    const result = replaceText(file.text, old, replacement, { all });
    if ("problem" in result) throw new ToolError(result.problem);

    writeProjectFile(location, result.text, file);
    const where = result.count > 1 ? `in ${result.count} places` : `at line ${result.line}`;
    const lines = showChangedLines(file.text, result.text, result.count);
    const warning = await warnOfSyntaxError(location.path, file.text, result.text);
    return `Edited ${location.path} ${where}.${lines && `\n${lines}`}${warning}`;
  },
});
