import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { findSkillFile, findSkills, listSkillFolders } from "../../agent/tools/skills.ts";
import { packageFile } from "../../base/package-files.ts";
import { type Paths, scratchFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import { createWorkspaceConfig } from "../../coordinator/setup/workspace-config.ts";
import { findProject } from "../../workspace/git/project.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";
import { snapshotProject } from "./snapshot.ts";

/** Lists the skills that a goal queued now would have. They are read from a workspace, as the agent reads them. */
export async function listSkills(paths: Paths, caller: Caller) {
  const { env, signal, warn } = caller;
  const project = await findProject(caller.folder, env);
  const inCheckout = (path: string) => join(project.root, path);
  if (!listSkillFolders(inCheckout).some((folder) => findSkillFile(folder, inCheckout))) return [];

  const config = await loadGoalConfig(paths, caller, project.root, { limits: {} });
  const snapshot = await snapshotProject(paths, caller, new Repository(paths, project, env.PATH));
  const scratch = join(scratchFolder(paths), randomUUID());
  // No command runs here, so neither a sandbox nor dependencies are needed.
  const settings = { ...config.settings, sandbox: "off" as const };

  try {
    const { workspaceConfig } = await createWorkspaceConfig({ ...config, settings, project, snapshot }, paths, scratch);
    const installed = workspaceConfig.installed.filter(({ path }) => /^\.(agents|claude)(\/|$)/.test(path));
    const tree = await workspaceConfig.repository.resolveTree(snapshot.commit);

    return await Workspace.with(
      { ...workspaceConfig, installed },
      tree,
      { purpose: "work", signal },
      async (workspace) => {
        const skills = await findSkills(workspace, warn);
        return skills.map(({ name, description, path }) => ({ name, description, path }));
      },
    );
  } finally {
    await removeFolder(scratch);
  }
}

/** The skill that teaches another agent to use `goal mcp`. */
export function readShippedSkill() {
  const path = packageFile("data/skills/goald/SKILL.md");
  return { name: "goald", path, text: readFileSync(path, "utf8") };
}
