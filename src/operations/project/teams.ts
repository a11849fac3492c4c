import { loadCustomTeams, type Team, withShippedTeams } from "../../base/config/teams.ts";
import { UserError } from "../../base/errors.ts";
import { didYouMean } from "../../base/suggest.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import { readTeamRecord } from "../../state/trace/team-records.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";

export async function listTeams({ paths, store }: App, { folder, env, warn }: Caller) {
  const { root } = await findProject(folder, env);
  return (await withShippedTeams(await loadCustomTeams(paths, root, warn))).map(({ role, when, ...team }) => {
    const record = readTeamRecord(store, team.name);
    return { ...team, ...record, successRate: record.attempts ? record.accepted / record.attempts : null };
  });
}

/** Refuses an unknown team or tag, and options that a read-only team cannot use. */
export async function checkTeamChoice(customTeams: Team[], request: Partial<GoalRequest>): Promise<void> {
  const { team: name, tags = [] } = request;
  if (!name && !tags.length) return;

  const teams = await withShippedTeams(customTeams);
  const team = teams.find((each) => each.name === name);
  const names = teams.map((each) => each.name);
  if (name && !team) throw new UserError(`--team: there is no team "${name}". ${didYouMean(name, names)}`);
  const { run, executor, until, check, metric } = request;
  if (team?.readOnly && (run || executor || until?.length || check?.length || metric)) {
    throw new UserError(
      `--team: ${name} changes nothing, so it cannot have --until, --check, --run, --executor or a number to improve.`,
    );
  }

  const known = [...new Set(teams.flatMap((each) => each.tags))];
  if (tags[0] && !tags.some((tag) => known.includes(tag)))
    throw new UserError(`--tag: no team has the tag "${tags[0]}". ${didYouMean(tags[0], known)}`);
}

/** Whether at least one of the named teams exists, and all that exist are read-only. */
export async function areReadOnly(customTeams: Team[], names: string[]): Promise<boolean> {
  if (!names.length) return false;

  const named = (await withShippedTeams(customTeams)).filter(({ name }) => names.includes(name));
  return named.length > 0 && named.every(({ readOnly }) => readOnly);
}

/** Refuses to let work that was given to read-only teams pass to a team that can write. */
export async function requireReadOnly(customTeams: Team[], names: string[], otherwise: string): Promise<void> {
  if (!(await areReadOnly(customTeams, names)))
    throw new UserError(`The read-only team ${names[0]} is gone or can now write. Put it back, or ${otherwise}.`);
}
