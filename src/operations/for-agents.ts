// What another agent may ask for: work in one project, within all that the user has set.
import { type Limits, projectSettings } from "../config/settings.ts";
import { foldName } from "../config/suggest.ts";
import { ownTeams, withShippedTeams } from "../config/teams.ts";
import { formatDuration } from "../config/units.ts";
import { UserError } from "../config/user-error.ts";
import type { Goal } from "../queue/goal.ts";
import { findGoal } from "../queue/read.ts";
import { findProject } from "../workspace/project.ts";
import { type Caller, parseId } from "./caller.ts";
import { type GoalOptions, limitsIn, parseGoalOptions } from "./options.ts";
import { submit } from "./submit.ts";

/** An option that is not named here is refused, so a new one is closed to agents until someone opens it. */
const ALLOWED = [
  "priority",
  "plan",
  "team",
  "after",
  "key",
  "require",
  "review",
  "clean",
  "attempts",
  "maxSteps",
  "maxToolCalls",
  "maxTokens",
  "maxCost",
  "timeout",
] as const satisfies (keyof GoalOptions)[];

export type AgentOption = (typeof ALLOWED)[number];

const USERS_OWN: Record<string, string[]> = {
  "give commands to run": ["run", "until", "check", "executor"],
  "lift the guard": ["allowEdit"],
  "change the permissions": ["mode", "network"],
  "choose the model": ["model"],
  "route by tags": ["tag", "tags"],
  "load goal files": ["file"],
  "choose the project": ["project", "folder", "cwd"],
};

/** Why an agent cannot give this option, if it is one of the user's own. */
export function whyForbidden(name: string): string | undefined {
  const [power] =
    Object.entries(USERS_OWN).find(([, names]) => names.some((each) => foldName(each) === foldName(name))) ?? [];
  return power && `only the user can ${power}. Leave it out, or ask them to use the goal command.`;
}

/** A goal of another project is treated like one that does not exist. */
export async function requireGoalHere({ store, folder, env }: Caller, id: string | number): Promise<Goal> {
  const { root } = await findProject(folder, env);
  const goal = findGoal(store, parseId(id));
  if (goal?.project !== root) throw new UserError(`There is no goal ${id} in ${root}.`);
  return goal;
}

export async function submitForAgent(caller: Caller, text: string, given: Record<string, unknown>): Promise<Goal> {
  const refused = Object.keys(given).find((name) => !ALLOWED.some((allowed) => allowed === name));
  if (refused !== undefined) throw refusal(refused, whyForbidden(refused) ?? "an agent cannot give this option.");

  const options = parseGoalOptions(given, { errorAt: refusal });
  // An agent can ask for a review, but only the user can do without one.
  if (options.review === false) options.review = undefined;
  const { root } = await findProject(caller.folder, caller.env);
  // `submit` reads the settings again, and gives their warnings.
  checkCaps(options, (await projectSettings(caller.paths, root, () => {})).limits);
  if (options.team) await checkTeam(caller, root, options.team);
  if (options.after) await requireGoalHere(caller, options.after);

  return submit(caller, text, options, { isFromAgent: true });
}

const refusal = (name: string, why: string) => new UserError(`${name}: ${why}`);

function checkCaps(options: GoalOptions, limits: Limits): void {
  for (const [name, asked = 0] of Object.entries(limitsIn(options))) {
    const most = limits[name as keyof Limits];
    const shown = name === "timeout" ? formatDuration(most) : most;
    if (asked > most) throw refusal(name, `the user's cap is ${shown}. An agent can lower a cap, but not raise it.`);
  }
}

async function checkTeam({ paths }: Caller, project: string, name: string): Promise<void> {
  const teams = await withShippedTeams(await ownTeams(paths, project, () => {}));
  const team = teams.find((each) => each.name === name);
  if (team?.model || team?.executor)
    throw refusal("team", `${name} has its own model or executor, so only the user can choose it.`);
}
