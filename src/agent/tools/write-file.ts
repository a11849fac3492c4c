import { readFileSync } from "node:fs";
import { z } from "zod";
import { warnOfSyntaxError } from "./edit-result.ts";
import { refusePartialRewrite } from "./partial-reads.ts";
import { decodeFile, examinePath, locateForWriting, statLocation, writeProjectFile } from "./project-file.ts";
import { withLineEnds } from "./replace.ts";
import { defineTool, ToolError } from "./tool.ts";

export const writeFileTool = defineTool({
  name: "write_file",
  description: "Create a file, or replace all of its content.",
  schema: z.object({ path: z.string(), content: z.string() }),
  risk: "internal_draft",
  replayable: true,
  examine: examinePath,

  async run({ path, content }, { workspace }) {
    const location = locateForWriting(workspace, path);
    const stats = statLocation(location);
    if (stats && !stats.isFile()) throw new ToolError(`${location.path || "."} is not a file.`);
    if (path.endsWith("/")) throw new ToolError(`${path} names a folder. Write a file in it, and the folder is made.`);

    // A file that is rewritten keeps its byte-order mark and line ends.
    const old = stats ? decodeFile(readFileSync(location.file)) : null;
    if (old) refusePartialRewrite(workspace, location.path, old.text, content);
    writeProjectFile(location, old ? withLineEnds(content.replace(/^\ufeff/, ""), old.text) : content, old);
    const warning = await warnOfSyntaxError(location.path, old?.text ?? "", content);
    if (stats) return `Rewrote ${location.path}.${warning}`;

    const isIgnored = !(await workspace.files()).includes(location.path);
    return `Created ${location.path}.${isIgnored ? " Git ignores this path, so it will not be part of the result." : ""}${warning}`;
  },
});
