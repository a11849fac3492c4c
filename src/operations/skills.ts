import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { packageFile } from "../config/package-files.ts";
import { scratchFolder } from "../config/paths.ts";
import { openSite } from "../coordinator/site.ts";
import { findSkills, skillFileIn, skillFoldersOf } from "../tools/skills.ts";
import { findProject } from "../workspace/project.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Repository } from "../workspace/repository.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type Caller, snapshotNow } from "./caller.ts";
import { circumstancesOf } from "./circumstances.ts";

/** The skills that a goal queued now would have. They are read as a worker reads them, from a workspace. */
export async function listSkills(caller: Caller) {
  const { paths, env, signal, warn } = caller;
  const project = await findProject(caller.folder, env);
  const inCheckout = (path: string) => join(project.root, path);
  if (!skillFoldersOf(inCheckout).some((folder) => skillFileIn(folder, inCheckout))) return [];

  const circumstances = await circumstancesOf(caller, project.root, { limits: {} });
  const snapshot = await snapshotNow(caller, new Repository(paths, project, env.PATH));
  const scratch = join(scratchFolder(paths), randomUUID());
  // No command runs here, so there is no need of a sandbox or of dependencies.
  const settings = { ...circumstances.settings, sandbox: "off" as const };

  try {
    const { site } = await openSite({ ...circumstances, settings, project, snapshot }, paths, scratch);
    const installed = site.installed.filter(({ path }) => /^\.(agents|claude)(\/|$)/.test(path));
    const tree = await site.repository.treeOf(snapshot.commit);

    return await Workspace.with({ ...site, installed }, tree, { purpose: "work", signal }, async (workspace) => {
      const skills = await findSkills(workspace, warn);
      return skills.map(({ name, description, path }) => ({ name, description, path }));
    });
  } finally {
    await removeFolder(scratch);
  }
}

/** The skill that teaches another agent to use `goal mcp`. */
export function shippedSkill() {
  const path = packageFile("data/skills/goald/SKILL.md");
  return { name: "goald", path, text: readFileSync(path, "utf8") };
}
