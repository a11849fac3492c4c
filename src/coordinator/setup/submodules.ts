import { join } from "node:path";
import { setupProblem } from "../../state/queue/ending.ts";
import type { GoalSpec } from "../../state/queue/goal.ts";
import { GitError } from "../../workspace/git/git.ts";
import { SUBMODULE_MODE, type TreeEntry } from "../../workspace/git/repository.ts";
import { differsFromCommit, exportSubmodule } from "../../workspace/git/submodules.ts";
import { findInstalled, type InstalledPath } from "../../workspace/installed.ts";

/**
 * Finds the submodules that workspaces get from the user's checkout. If the goal leaves out uncommitted work, a
 * modified submodule is replaced by a copy of its recorded commit, which is written to `folder`.
 */
export async function prepareSubmodules(
  { project, snapshot, env }: Pick<GoalSpec, "project" | "snapshot" | "env">,
  entries: readonly TreeEntry[],
  folder: string,
): Promise<{ submodules: InstalledPath[]; warnings: string[] }> {
  const submodules: InstalledPath[] = [];
  const warnings: string[] = [];

  for (const { path, hash } of entries.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    const [found] = findInstalled(project.root, [path]);
    if (!found) continue;

    const submodule = { ...found, isSubmodule: true };
    submodules.push(submodule);
    try {
      if (!(await differsFromCommit(found.from, hash, env))) continue;
      if (snapshot.isClean) {
        submodule.from = join(folder, "submodules", path);
        await exportSubmodule(found.from, hash, submodule.from, env);
      } else warnings.push(`The checks see your uncommitted work in the submodule ${path}. No branch can hold that.`);
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw setupProblem(
        `The submodule ${path} cannot be read at its commit ${hash.slice(0, 10)}. Git says: ${error.reason}\nRun: git submodule update --init --recursive`,
      );
    }
  }
  return { submodules, warnings };
}
