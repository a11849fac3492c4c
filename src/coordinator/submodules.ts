import { join } from "node:path";
import { setupProblem } from "../queue/ending.ts";
import type { GoalSpec } from "../queue/goal.ts";
import { GitError } from "../workspace/git.ts";
import { findInstalled, type Installed } from "../workspace/installed.ts";
import { type Entry, SUBMODULE_MODE } from "../workspace/repository.ts";
import { differsFromCommit, exportSubmodule } from "../workspace/submodules.ts";

/**
 * The submodules that workspaces borrow: as the user's checkout has them or, for a goal that leaves uncommitted work
 * out, as their recorded commits do. Those copies go into `folder`.
 */
export async function lendSubmodules(
  { project, snapshot, env }: Pick<GoalSpec, "project" | "snapshot" | "env">,
  entries: readonly Entry[],
  folder: string,
): Promise<{ submodules: Installed[]; warnings: string[] }> {
  const submodules: Installed[] = [];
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
