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

/** Refuses a team or tag that nobody has, before anything is queued. */
export async function checkTeamChoice(own: Team[], request: Partial<GoalRequest>): Promise<void> {
  const { team: name, tags = [] } = request;
  if (!name && !tags.length) return;

  const teams = await withShippedTeams(own);
  const team = teams.find((each) => each.name === name);
  if (name && !team)
    throw new UserError(
      `--team: there is no team "${name}". ${didYouMean(
        name,
        teams.map((each) => each.name),
      )}`,
    );
  if (team?.readOnly && (request.run || request.executor || request.until?.length || request.check?.length)) {
    throw new UserError(`--team: ${name} changes nothing, so it cannot have --until, --check, --run or --executor.`);
  }

  const known = [...new Set(teams.flatMap((each) => each.tags))];
  if (tags[0] && !tags.some((tag) => known.includes(tag)))
    throw new UserError(`--tag: no team has the tag "${tags[0]}". ${didYouMean(tags[0], known)}`);
}

/** Whether some of these teams exist, and none of those can write. */
export async function areReadOnly(own: Team[], names: string[]): Promise<boolean> {
  if (!names.length) return false;

  const named = (await withShippedTeams(own)).filter(({ name }) => names.includes(name));
  return named.length > 0 && named.every(({ readOnly }) => readOnly);
}

/** Work that was given to read-only teams must not pass to one that writes. */
export async function requireReadOnly(own: Team[], names: string[], otherwise: string): Promise<void> {
  if (!(await areReadOnly(own, names)))
    throw new UserError(`The read-only team ${names[0]} is gone or can now write. Put it back, or ${otherwise}.`);
}
