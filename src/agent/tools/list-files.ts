import { readdirSync } from "node:fs";
import { z } from "zod";
import { createFileFilter, examinePath, locateForReading, statLocation } from "./project-file.ts";
import { defineTool, ToolError } from "./tool.ts";

const MAX_ENTRIES = 200;

export const listFilesTool = defineTool({
  name: "list_files",
  description: "List the project's files, or those of one folder.",
  schema: z.object({ path: z.string().optional() }),
  risk: "read_only",
  examine: examinePath,

  async run({ path = "." }, { workspace, permissions }) {
    const location = locateForReading(workspace, path);
    const stats = statLocation(location);
    if (!stats?.isDirectory()) throw new ToolError(`${path} ${stats ? "is not a folder" : "does not exist"}.`);

    const prefix = location.path && `${location.path}/`;
    const own = (await workspace.files()).filter((file) => file.startsWith(prefix));
    // Git lists no files for an ignored or installed folder, so those are read from disk.
    const entries = () =>
      readdirSync(location.file, { withFileTypes: true }).map(
        (entry) => prefix + entry.name + (entry.isDirectory() ? "/" : ""),
      );
    const isPermitted = createFileFilter("list_files", path, workspace, permissions);
    const paths = (own.length ? own : entries().sort()).filter(isPermitted);
    return outlinePaths(paths, MAX_ENTRIES).join("\n") || "The folder is empty.";
  },
});

/** Lists paths in about `maxLines` lines, by replacing the deepest folders with their name and file count. */
export function outlinePaths(paths: string[], maxLines: number): string[] {
  const parts = paths.map((path) => path.replace(/\/$/, "").split("/"));
  let lines = paths;

  for (
    let depth = parts.reduce((deepest, { length }) => Math.max(deepest, length), 0) - 1;
    lines.length > maxLines;
    depth--
  ) {
    const counts = new Map<string, number>();
    for (const [index, names] of parts.entries()) {
      const key = names.length > depth ? `${names.slice(0, depth).join("/")}/` : (paths[index] ?? "");
      counts.set(key, (counts.get(key) ?? 0) + 1);
    }
    // Everything has collapsed into one folder, which tells the reader nothing. Truncate the previous list instead.
    if (counts.size === 1) return [...foldersFirst(lines).slice(0, maxLines), `and ${lines.length - maxLines} more`];
    lines = [...counts].map(([key, count]) => (key.endsWith("/") ? `${key} (${count})` : key));
  }
  return lines;
}

const isFolder = (line: string) => /\/( \(\d+\))?$/.test(line);
const foldersFirst = (lines: string[]) => lines.toSorted((a, b) => Number(isFolder(b)) - Number(isFolder(a)));
