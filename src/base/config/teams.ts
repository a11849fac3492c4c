import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../errors.ts";
import type { Warn } from "../next-step.ts";
import { packageFile } from "../package-files.ts";
import type { Paths } from "../paths.ts";
import { isTrusted, TRUST_STEP } from "./trust.ts";

/** A role for an agent: its instructions, its tools, and how its work is judged. */
export interface Team {
  name: string;
  description: string;
  role: string;
  tags: string[];
  /** Regular expressions. A goal whose text matches one gets this team's tags. */
  when: string[];
  /** Names of tools, in which `*` stands for anything. */
  tools: string[];
  /** The team produces an answer, and changes no files. */
  readOnly: boolean;
  /** Validators to run in addition to the standard ones. */
  validators: "reviewer"[];
  model?: string;
  executor?: string;
}

async function readTeamFolder(folder: string): Promise<Team[]> {
  const isMeantAsTeam = (name: string) => /^(?!readme|\.).*\.(md|markdown|ya?ml|json|toml)$/i.test(name);
  const names = existsSync(folder) ? readdirSync(folder).filter(isMeantAsTeam) : [];
  const misnamed = names.find((name) => !/^[\w-]+\.md$/i.test(name));
  if (misnamed)
    throw new UserError(
      `goald does not read ${join(folder, misnamed)}. A team is a Markdown file with front matter, named with letters, digits, - or _ and .md. Rename it, or move it elsewhere.`,
    );
  if (!names.length) return [];

  const { readTeamFile } = await import("./team-schema.ts");
  return names.sort().map((name) => ({ name: name.replace(/\.md$/i, ""), ...readTeamFile(join(folder, name)) }));
}

export const loadProjectTeams = (project: string) => readTeamFolder(join(project, ".goal/teams"));

/** The team settings that need the user's trust. An executor runs with network access, so choosing one does. */
export const guardedTeamSettings = (teams: Team[]) =>
  Object.fromEntries(
    teams.flatMap(({ name, executor }) => (executor ? [[`.goal/teams/${name}.md`, { executor }]] : [])),
  );

/** Loads the user's teams, then the project's. */
export async function loadCustomTeams(paths: Paths, project: string, warn: Warn): Promise<Team[]> {
  const teams = await readTeamFolder(join(dirname(paths.settings), "teams"));
  for (const team of await loadProjectTeams(project)) {
    const isAllowed = isTrusted(paths, project, guardedTeamSettings([team]));
    if (!isAllowed) warn(`Skipped \`executor\` in .goal/teams/${team.name}.md.`, [TRUST_STEP]);
    teams.push(isAllowed ? team : { ...team, executor: undefined });
  }
  return teams;
}

let shipped: Promise<Team[]> | undefined;

/** Adds the built-in teams. A custom team replaces a built-in one of the same name. */
export async function withShippedTeams(custom: Team[]): Promise<Team[]> {
  shipped ??= readTeamFolder(packageFile("data/teams"));
  return [...new Map([...(await shipped), ...custom].map((team) => [team.name, team])).values()];
}
