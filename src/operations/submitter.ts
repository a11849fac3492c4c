import { type Environment, modelsOf, pick, toolchainVariables } from "../config/environment.ts";
import type { Circumstances } from "../queue/goal.ts";
import type { Caller } from "./caller.ts";

/** The variables that give these models, addresses and toolchain again. They hold no key. */
export function submitterVariables(circumstances: Circumstances): Environment {
  const variables: NodeJS.ProcessEnv = { ...circumstances.env, GOAL_MODEL: circumstances.model?.spec };
  for (const { addressVariable, baseUrl, workspaceId } of modelsOf(circumstances)) {
    if (addressVariable && baseUrl) variables[addressVariable] = baseUrl;
    if (workspaceId) variables.ANTHROPIC_WORKSPACE_ID = workspaceId;
  }
  return pick(variables, () => true);
}

/** The caller, with the models and toolchain of the shell that queued a goal in place of its own. */
export function asSubmitter(caller: Caller, circumstances: Circumstances): Caller {
  // A variable that the submitter left unset has to stay unset.
  const replaced = new Set([
    ...Object.keys(toolchainVariables(caller.env)),
    ...modelsOf(circumstances).flatMap(({ addressVariable }) => addressVariable ?? []),
    ...(circumstances.model?.provider === "anthropic" ? ["ANTHROPIC_WORKSPACE_ID"] : []),
  ]);
  const env = { ...pick(caller.env, (name) => !replaced.has(name)), ...submitterVariables(circumstances) };
  return Object.assign(Object.create(caller), { env });
}
