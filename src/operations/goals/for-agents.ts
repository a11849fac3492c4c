// Limits on outside agents that use the MCP server. They work in one project, and cannot loosen the user's settings.
import { type Limits, loadProjectSettings } from "../../base/config/settings.ts";
import { loadCustomTeams, withShippedTeams } from "../../base/config/teams.ts";
import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { normalizeName } from "../../base/suggest.ts";
import { formatDuration } from "../../base/units.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { findGoal } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { parseId } from "./lookup.ts";
import { type GoalOptions, parseGoalOptions, pickLimits } from "./options.ts";
import { submitGoal } from "./submit.ts";

/** The options that an agent may give. Any other is refused, so a new option is unavailable until it is added here. */
const AGENT_OPTIONS = [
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

export type AgentOption = (typeof AGENT_OPTIONS)[number];

const USER_ONLY_OPTIONS: Record<string, string[]> = {
  "give commands to run": ["run", "until", "check", "executor", "minimize", "maximize", "target"],
  "lift the guard": ["allowEdit"],
  "change the permissions": ["mode", "network"],
  "choose the model": ["model"],
  "route by tags": ["tag", "tags"],
  "load goal files": ["file"],
  "choose the project": ["project", "folder", "cwd"],
};

/** Explains why an agent cannot give an option. Returns undefined if the option is not reserved for the user. */
export function explainUserOnlyOption(name: string): string | undefined {
  const [action] =
    Object.entries(USER_ONLY_OPTIONS).find(([, names]) =>
      names.some((each) => normalizeName(each) === normalizeName(name)),
    ) ?? [];
  return action && `only the user can ${action}. Leave it out, or ask them to use the goal command.`;
}

/** A goal of another project is treated like one that does not exist. */
export async function requireProjectGoal(store: Store, { folder, env }: Caller, id: string | number): Promise<Goal> {
  const { root } = await findProject(folder, env);
  const goal = findGoal(store, parseId(id));
  if (goal?.project !== root) throw new UserError(`There is no goal ${id} in ${root}.`);
  return goal;
}

export async function submitForAgent(
  app: App,
  caller: Caller,
  text: string,
  given: Record<string, unknown>,
): Promise<Goal> {
  const refused = Object.keys(given).find((name) => !AGENT_OPTIONS.some((allowed) => allowed === name));
  if (refused !== undefined)
    throw optionError(refused, explainUserOnlyOption(refused) ?? "an agent cannot give this option.");

  const options = parseGoalOptions(given, { errorAt: optionError });
  // An agent can ask for a review, but only the user can turn it off.
  if (options.review === false) options.review = undefined;
  const { root } = await findProject(caller.folder, caller.env);
  // Warnings are dropped here, because `submitGoal` reads the settings again and gives them.
  refuseRaisedCaps(options, (await loadProjectSettings(app.paths, root, () => {})).limits);
  if (options.team) await refuseCustomTeam(app.paths, root, options.team);
  if (options.after) await requireProjectGoal(app.store, caller, options.after);

  return submitGoal(app, caller, text, options, { isFromAgent: true });
}

const optionError = (name: string, why: string) => new UserError(`${name}: ${why}`);

function refuseRaisedCaps(options: GoalOptions, limits: Limits): void {
  for (const [name, asked = 0] of Object.entries(pickLimits(options))) {
    const max = limits[name as keyof Limits];
    const shown = name === "timeout" ? formatDuration(max) : max;
    if (asked > max) throw optionError(name, `the user's cap is ${shown}. An agent can lower a cap, but not raise it.`);
  }
}

async function refuseCustomTeam(paths: Paths, project: string, name: string): Promise<void> {
  const teams = await withShippedTeams(await loadCustomTeams(paths, project, () => {}));
  const team = teams.find((each) => each.name === name);
  if (team?.model || team?.executor)
    throw optionError("team", `${name} has its own model or executor, so only the user can choose it.`);
}
