import { isDependencyFile } from "../../checks/file-kinds.ts";
import { describeInstalls, hasLockChange, listAdded, listInstalls } from "../../checks/install.ts";
import { createProjectFiles, listDependencyPaths } from "../../checks/project-files.ts";
import type { Goal } from "../../state/queue/goal.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { findInstalled } from "../../workspace/installed.ts";

/** Tells the user what to install after their files went from one tree to another. `paths` are the files that changed. */
export async function adviseInstall(
  repository: Repository,
  { project, spec }: Goal,
  { from, to, paths }: { from: string; to: string; paths: string[] },
): Promise<string | undefined> {
  if (!paths.some(isDependencyFile)) return undefined;

  const read = async (tree: string) => {
    const entries = await repository.entries(tree);
    const installed = findInstalled(project, listDependencyPaths(entries.map(({ path }) => path)));
    return listInstalls(createProjectFiles(repository, entries, installed, spec.env));
  };
  const before = await read(from);
  const changed = (await read(to)).filter((each) => listAdded(each, before).length || hasLockChange(each, paths));
  if (!changed.length) return undefined;

  const added = changed.flatMap((install) => listAdded(install, before)).map(({ spec }) => spec);
  const what = added.length ? `The change needs ${added.join(", ")}` : "The change updates a lock file";
  return `${what}. goald installs nothing in your checkout, so run: ${describeInstalls(changed, "update")}`;
}
