import { join, relative } from "node:path";
import { projectSettingsFile, readSettings } from "../../base/config/settings.ts";
import { guardedTeamSettings, loadProjectTeams } from "../../base/config/teams.ts";
import { recordInstallConsent, recordTrust, splitByTrust } from "../../base/config/trust.ts";
import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { Caller } from "../caller.ts";
import { listGoalFiles, readGoalFile } from "../goals/goal-file.ts";

/**
 * Trusts the project's current settings, teams and goal files until they change. goald may then also install its
 * dependencies, and run its commands where there is no sandbox.
 */
export async function trustProject(paths: Paths, caller: Caller) {
  const { root: project } = await findProject(caller.folder, caller.env);
  const own = splitByTrust(await readSettings(paths, projectSettingsFile(project)), project);
  const guarded = { ...own.guarded, ...guardedTeamSettings(await loadProjectTeams(project)) };
  const files = listGoalFiles(join(project, "goals")).flatMap((file) => readTrustRequest(caller, project, file));
  const settings = { ...guarded, ...Object.fromEntries(files.map(({ name, asks }) => [name, asks])) };

  const asked = Object.entries(settings).map(([name, value]) => `\n  ${name}: ${JSON.stringify(value)}`);
  const question = `Trust ${project}? goald may then install its dependencies in a copy, with the network. Its commands may run without a sandbox where there is none${asked.length ? `, and these settings take effect:${asked.join("")}\nAllow?` : "."}`;
  const trusted = (await caller.confirm?.(question)) ?? true;
  if (trusted)
    recordTrust(paths, project, {
      ...guarded,
      ...Object.fromEntries(files.map(({ name, digest }) => [name, digest])),
    });
  if (trusted) recordInstallConsent(paths, project);
  return { project, trusted, settings };
}

function readTrustRequest({ warn }: Caller, project: string, file: string) {
  try {
    const { trustDigest, schedule, options } = readGoalFile(file);
    return trustDigest
      ? [{ name: relative(project, file), digest: trustDigest, asks: { schedule: schedule.expression, ...options } }]
      : [];
  } catch (error) {
    // A project's goals/ folder may hold Markdown files that are not goals.
    if (!(error instanceof UserError)) throw error;
    warn(`Passed over ${error.message}`);
    return [];
  }
}
