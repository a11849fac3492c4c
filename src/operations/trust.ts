import { projectSettingsFile, readSettings } from "../config/settings.ts";
import { splitByTrust, trust } from "../config/trust.ts";
import { findProject } from "../workspace/project.ts";
import type { Caller } from "./caller.ts";

/** Allows what the project's settings ask for, until they change, and lets its commands run where there is no sandbox. */
export async function trustProject(caller: Caller) {
  const { root: project } = await findProject(caller.folder, caller.env);
  const { guarded: settings } = splitByTrust(await readSettings(projectSettingsFile(project)));

  const asked = Object.entries(settings).map(([name, value]) => `\n  ${name}: ${JSON.stringify(value)}`);
  const question = `Trust ${project}? Its commands may then run without a sandbox where there is none${asked.length ? `, and these settings take effect:${asked.join("")}\nAllow?` : "."}`;
  const trusted = (await caller.confirm?.(question)) ?? true;
  if (trusted) trust(caller.paths, project, settings);
  return { project, trusted, settings };
}
