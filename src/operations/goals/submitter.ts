import {
  type Environment,
  listModelChoices,
  pickVariables,
  toolchainVariables,
} from "../../base/config/environment.ts";
import { toProviderVariables } from "../../base/config/providers.ts";
import type { GoalConfig } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";

const providerVariables = (config: GoalConfig): NodeJS.ProcessEnv =>
  Object.assign({}, ...listModelChoices(config).map(toProviderVariables));

/** The environment variables that reproduce a goal's models, API addresses and toolchain. They include no keys. */
export function submitterVariables(config: GoalConfig): Environment {
  const variables: NodeJS.ProcessEnv = { ...config.env, GOAL_MODEL: config.model?.spec, ...providerVariables(config) };
  return pickVariables(variables, () => true);
}

/** Returns the caller with the model and toolchain variables of the shell that queued a goal, in place of its own. */
export function asSubmitter(caller: Caller, config: GoalConfig): Caller {
  // A variable that the submitter left unset has to stay unset.
  const replaced = new Set(Object.keys({ ...toolchainVariables(caller.env), ...providerVariables(config) }));
  const env = { ...pickVariables(caller.env, (name) => !replaced.has(name)), ...submitterVariables(config) };
  return { ...caller, env };
}
