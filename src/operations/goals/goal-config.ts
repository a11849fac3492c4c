import { randomUUID } from "node:crypto";
import { listSecretNames, secretVariables, toolchainVariables } from "../../base/config/environment.ts";
import { chooseModel, resolveModel } from "../../base/config/model-choice.ts";
import { parseRule } from "../../base/config/permission-rule.ts";
import { loadProjectSettings } from "../../base/config/settings.ts";
import { withEnvFile, withKeyCommands } from "../../base/config/stored-keys.ts";
import { loadCustomTeams } from "../../base/config/teams.ts";
import { hasInstallConsent, wasEverTrusted } from "../../base/config/trust.ts";
import type { Paths } from "../../base/paths.ts";
import { GOAL_SETTINGS, type GoalConfig, type GoalRequest } from "../../state/queue/goal.ts";
import type { Caller } from "../caller.ts";
import { checkTeamChoice } from "../project/teams.ts";

/** Builds the configuration that a goal runs with, from the settings, the team files and the caller's environment. */
export async function loadGoalConfig(
  paths: Paths,
  caller: Caller,
  project: string,
  request: Pick<GoalRequest, "model" | "limits" | "mode"> & Partial<GoalRequest>,
): Promise<GoalConfig> {
  const env = withEnvFile(paths, caller.env);
  const all = await loadProjectSettings(paths, project, caller.warn);
  const settings = Object.fromEntries(GOAL_SETTINGS.map((name) => [name, all[name]])) as GoalConfig["settings"];
  const allow = [...all.permissions.allow, ...(request.network ? [parseRule("network")] : [])];
  const permissions = { ...all.permissions, allow, mode: request.mode ?? all.permissions.mode };

  const teams = await loadCustomTeams(paths, project, caller.warn);
  await checkTeamChoice(teams, request);
  const describe = (spec: string) => resolveModel(spec, all, env);
  // A model that the user names for one goal does all of its work.
  const cheaperModel = request.model ? undefined : all.cheaperModel;
  return {
    teams,
    cheaperModel: cheaperModel ? describe(cheaperModel) : null,
    strongerModel: all.strongerModel ? describe(all.strongerModel) : null,
    reviewerModel: all.reviewerModel ? describe(all.reviewerModel) : null,
    otherModels: [cheaperModel, all.strongerModel, all.reviewerModel, ...teams.map(({ model }) => model)].flatMap(
      (spec) => (spec ? describe(spec) : []),
    ),
    model: chooseModel(request.model, all, env),
    fallbackModels: all.fallbackModels.map(describe),
    limits: { ...all.limits, ...request.limits },
    settings: { ...settings, permissions },
    mayRunUnconfined: wasEverTrusted(paths, project),
    mayInstall: hasInstallConsent(paths, project),
    env: toolchainVariables(env),
    handover: randomUUID(),
  };
}

export const readSecrets = (paths: Paths, { env }: Caller, config: GoalConfig) =>
  secretVariables(withEnvFile(paths, env), config);

/** Like `readSecrets`, but also runs the key commands. It is for work done in this process, without the daemon. */
export const resolveSecrets = (paths: Paths, caller: Caller, config: GoalConfig, wanted = listSecretNames(config)) =>
  withKeyCommands(paths, readSecrets(paths, caller, config), wanted, caller.env);
