import { posix } from "node:path";
import picomatch from "picomatch";
import type { ToolRun } from "../ecosystem.ts";

/** The reports that a run wrote among the project's files, and that match these globs or are in these folders. */
export function listReportFiles(
  { reports }: Pick<ToolRun, "reports">,
  globs: string[],
): { path: string; text: string }[] {
  const patterns = globs.flatMap((glob) => [posix.normalize(glob), posix.join(glob, "**")]);
  return Object.entries(reports)
    .filter(([name]) => name.startsWith("./") && picomatch.isMatch(name.slice(2), patterns, { dot: true }))
    .map(([name, text]) => ({ path: name.slice(2), text }));
}
