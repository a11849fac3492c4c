// Finds the reports that a check writes among the project's files, such as target/surefire-reports/*.xml.
import { join, posix } from "node:path";
import picomatch from "picomatch";
import { tryLstat } from "../workspace/locate.ts";
import { tryReadDir } from "../workspace/sandbox/host-files.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** These are searched only if a glob starts inside one. */
const SKIPPED_FOLDER = /^(\.git|node_modules|\.venv)$/;

interface ReportFile {
  /** Relative to the project's root. */
  path: string;
  /** The absolute path on the host. */
  file: string;
}

/**
 * Call this before a run. The function that it returns lists the matching files that were written since. A report that
 * was committed, or that an earlier command left, says nothing about this run.
 */
export function watchReportFiles(workspace: Workspace, globs: string[]): () => ReportFile[] {
  const modifiedAt = ({ file }: ReportFile) => tryLstat(file)?.mtimeMs;
  const before = new Map(findFiles(workspace, globs).map((each) => [each.path, modifiedAt(each)]));
  return () => findFiles(workspace, globs).filter((each) => before.get(each.path) !== modifiedAt(each));
}

function findFiles(workspace: Workspace, globs: string[]): ReportFile[] {
  const found = new Map<string, ReportFile>();

  for (const glob of globs.map((each) => posix.normalize(each))) {
    const { base, isGlob } = picomatch.scan(glob);
    const start = workspace.locate(base || ".");
    const matches = picomatch(glob, { dot: true });
    for (const each of start ? listFiles({ path: base, file: start.file }) : []) {
      if (!isGlob || matches(each.path)) found.set(each.path, each);
    }
  }
  return [...found.values()].sort((a, b) => a.path.localeCompare(b.path));
}

/** Links are not followed, because the check's own code could have made one that leads out of the sandbox. */
function listFiles({ path, file }: ReportFile): ReportFile[] {
  const stats = tryLstat(file);
  if (!stats?.isDirectory()) return stats?.isFile() ? [{ path, file }] : [];

  return tryReadDir(file)
    .filter(({ name }) => !SKIPPED_FOLDER.test(name))
    .flatMap(({ name }) => listFiles({ path: posix.join(path, name), file: join(file, name) }));
}
