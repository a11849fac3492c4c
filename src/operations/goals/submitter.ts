import {
  type Environment,
  listModelChoices,
  pickVariables,
  toolchainVariables,
} from "../../base/config/environment.ts";
import type { GoalConfig } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";

/** The environment variables that reproduce a goal's models, API addresses and toolchain. They include no keys. */
export function submitterVariables(config: GoalConfig): Environment {
  const variables: NodeJS.ProcessEnv = { ...config.env, GOAL_MODEL: config.model?.spec };
  for (const { addressVariable, baseUrl, workspaceId } of listModelChoices(config)) {
    if (addressVariable && baseUrl) variables[addressVariable] = baseUrl;
    if (workspaceId) variables.ANTHROPIC_WORKSPACE_ID = workspaceId;
  }
  return pickVariables(variables, () => true);
}

/** Returns the caller with the model and toolchain variables of the shell that queued a goal, in place of its own. */
export function asSubmitter(caller: Caller, config: GoalConfig): Caller {
  // A variable that the submitter left unset has to stay unset.
  const replaced = new Set([
    ...Object.keys(toolchainVariables(caller.env)),
    ...listModelChoices(config).flatMap(({ addressVariable }) => addressVariable ?? []),
    ...(config.model?.provider === "anthropic" ? ["ANTHROPIC_WORKSPACE_ID"] : []),
  ]);
  const env = { ...pickVariables(caller.env, (name) => !replaced.has(name)), ...submitterVariables(config) };
  return { ...caller, env };
}
