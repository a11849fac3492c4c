import { z } from "zod";
import { examinePath, locateForWriting, readProjectFile, writeProjectFile } from "./project-file.ts";
import { replaceOnce } from "./replace.ts";
import { defineTool, ToolError } from "./tool.ts";

export const editFileTool = defineTool({
  name: "edit_file",
  description: "Replace old_text, which must stand exactly once in the file, with new_text.",
  schema: z.object({ path: z.string(), old_text: z.string(), new_text: z.string() }),
  risk: "internal_draft",
  replayable: true,
  examine: examinePath,

  async run({ path, old_text: old, new_text: replacement }, { workspace }) {
    if (!old) throw new ToolError("old_text is empty. To create a file, use write_file.");
    if (old === replacement) throw new ToolError("old_text and new_text are the same, so nothing would change.");

    const location = locateForWriting(workspace, path);
    const file = await readProjectFile(workspace, location);
    const result = replaceOnce(file.text, old, replacement);
    if ("problem" in result) throw new ToolError(result.problem);

    writeProjectFile(location, result.text, file);
    return `Edited ${location.path} at line ${result.line}.`;
  },
});
