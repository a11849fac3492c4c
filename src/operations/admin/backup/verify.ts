import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { groupBy } from "../../../base/group-by.ts";
import { type Paths, projectFolder } from "../../../base/paths.ts";
import { type BackedUpGoal, readBackedUpGoals } from "../../../state/queue/backed-up-goals.ts";
import { storeFile } from "../../../state/store/store.ts";
import { privateGit } from "../../../workspace/git/git.ts";
import { writeGitDir } from "../../../workspace/git/git-dir.ts";
import { isChangeReadable, resolveObjects } from "../../../workspace/git/objects.ts";
import type { Caller } from "../../caller.ts";
import { isDamagedObject, listFilesRecursively, listProjectFolders } from "./files.ts";
import { compareWithManifest, MANIFEST_FILE } from "./manifest.ts";

/** Describes what is missing or damaged in a backup whose database is intact. The backup is not modified. */
export async function findBackupProblems(paths: Paths, caller: Caller, folder: string): Promise<string[]> {
  if (existsSync(join(folder, MANIFEST_FILE))) return compareWithManifest(folder);

  // Backups made by version 0.1, and the state that a restore replaced, have no manifest. They are checked against the
  // commits that their goals refer to.
  const problems = listProjectFolders(folder)
    .flatMap((project) => listFilesRecursively(project).map((path) => join(project, path)))
    .filter(isDamagedObject)
    .map((file) => `${relative(folder, file)} is damaged`);

  for (const [root, goals] of groupBy(readBackedUpGoals(storeFile(folder)), ({ project }) => project.root)) {
    const objects = join(projectFolder({ ...paths, state: folder }, root), "git/objects");
    if (existsSync(join(objects, "info/alternates")))
      problems.push(...(await findMissingObjects(caller, objects, goals)));
    else problems.push(`the private repository of ${root} is missing`);
  }
  return problems;
}

async function findMissingObjects({ env }: Caller, objects: string, goals: BackedUpGoal[]): Promise<string[]> {
  // A backup holds only git objects, so they are read through an empty repository that uses them as an alternate.
  const gitDir = mkdtempSync(join(tmpdir(), "goal-verify-"));
  try {
    writeGitDir(gitDir, { objectFormat: goals[0]?.project.git?.objectFormat ?? "sha1", alternates: [objects] });
    const git = privateGit(gitDir, env.PATH);
    const named = goals.flatMap(({ snapshot, result }) => [snapshot.head, snapshot.commit, result]);
    const commits = named.filter((commit) => commit !== null);
    const present = new Set(await resolveObjects(git, commits));

    const isWhole = async ({ snapshot: { head, commit }, result }: BackedUpGoal) => {
      if ([commit, result].some((own) => own && own !== head && !present.has(own))) return false;
      // Backups never include the project's own history, so a missing base commit is not a fault of the backup.
      if (head && !present.has(head)) return true;

      const base = head ?? (await git(["mktree"]));
      if (base !== commit && !(await isChangeReadable(git, base, commit))) return false;
      return !result || isChangeReadable(git, commit, result);
    };

    const problems: string[] = [];
    for (const goal of goals) {
      if (await isWhole(goal)) continue;
      const { root } = goal.project;
      problems.push(`files of goal ${goal.id} are missing${existsSync(root) ? "" : `, and so is its project ${root}`}`);
    }
    return problems;
  } finally {
    rmSync(gitDir, { recursive: true, force: true });
  }
}
