import { randomUUID } from "node:crypto";
import { listSecretNames, secretVariables, toolchainVariables } from "../../base/config/environment.ts";
import { chooseModel, resolveModel } from "../../base/config/model-choice.ts";
import { parseRule } from "../../base/config/permission-rule.ts";
import { loadProjectSettings, loadUserSettings } from "../../base/config/settings.ts";
import { withEnvFile, withKeyCommands } from "../../base/config/stored-keys.ts";
import { loadCustomTeams } from "../../base/config/teams.ts";
import { recordTrust, wasEverTrusted } from "../../base/config/trust.ts";
import type { Paths } from "../../base/paths.ts";
import { readStartupCache, writeStartupCache } from "../../base/startup-cache.ts";
import type { GoalConfig, GoalRequest } from "../../state/queue/goal.ts";
import { detectSandbox, explainSandboxRefusal } from "../../workspace/sandbox/detect.ts";
import type { Caller } from "../caller.ts";
import { ensureDaemon } from "../daemon-client/lifecycle.ts";
import { checkTeamChoice } from "../project/teams.ts";

const HOUR_MS = 3_600_000;

/** Reads the caller's settings and shell. */
export async function loadGoalConfig(
  paths: Paths,
  caller: Caller,
  project: string,
  request: Pick<GoalRequest, "model" | "limits" | "mode"> & Partial<GoalRequest>,
): Promise<GoalConfig> {
  const env = withEnvFile(paths, caller.env);
  const all = await loadProjectSettings(paths, project, caller.warn);
  const { checks, setup, copyFiles, sandbox, hooks, modules, mcpServers, agents, concurrency, dailyCost } = all;
  const allow = [...all.permissions.allow, ...(request.network ? [parseRule("network")] : [])];
  const permissions = { ...all.permissions, allow, mode: request.mode ?? all.permissions.mode };

  const teams = await loadCustomTeams(paths, project, caller.warn);
  await checkTeamChoice(teams, request);
  const describe = (spec: string) => resolveModel(spec, all, env);
  return {
    teams,
    strongerModel: all.strongerModel ? describe(all.strongerModel) : null,
    reviewerModel: all.reviewerModel ? describe(all.reviewerModel) : null,
    otherModels: [all.strongerModel, all.reviewerModel, ...teams.map(({ model }) => model)].flatMap((spec) =>
      spec ? describe(spec) : [],
    ),
    model: chooseModel(request.model, all, env),
    fallbackModels: all.fallbackModels.map(describe),
    limits: { ...all.limits, ...request.limits },
    settings: {
      checks,
      setup,
      copyFiles,
      readable: all.readable,
      sandbox,
      hooks,
      modules,
      mcpServers,
      agents,
      concurrency,
      dailyCost,
      permissions,
      memory: all.memory,
      cache: all.cache,
    },
    mayRunUnconfined: wasEverTrusted(paths, project),
    opensPullRequest: request.pr,
    env: toolchainVariables(env),
    handover: randomUUID(),
  };
}

export const readSecrets = (paths: Paths, { env }: Caller, config: GoalConfig) =>
  secretVariables(withEnvFile(paths, env), config);

/** For work that the caller does itself, and so has no daemon to run the key commands. */
export const resolveSecrets = (paths: Paths, caller: Caller, config: GoalConfig, wanted = listSecretNames(config)) =>
  withKeyCommands(paths, readSecrets(paths, caller, config), wanted, caller.env);

/** Where there is no sandbox, asks once for each project, while there is still someone to ask. */
export async function confirmUnsandboxed(
  paths: Paths,
  caller: Caller,
  project: string,
  config: GoalConfig,
): Promise<GoalConfig> {
  const { settings, env, mayRunUnconfined } = config;
  if (mayRunUnconfined && settings.sandbox !== "require") return config;

  // The daemon probes again before it runs anything, so here a success may stand for the hour.
  const probe = JSON.stringify([settings.sandbox, env.PATH, Math.floor(Date.now() / HOUR_MS)]);
  if (readStartupCache(paths.state, "sandbox", probe)) return config;

  const sandbox = detectSandbox(settings.sandbox, env.PATH);
  if (!sandbox.missingReason) writeStartupCache(paths.state, "sandbox", probe, () => Buffer.from(sandbox.kind));

  const refusal = explainSandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);
  // A fleet's workers answer for their own sandboxes.
  if (!refusal || (await loadUserSettings(paths)).fleet) return config;

  const question = `There is no sandbox: ${sandbox.missingReason}. Work happens in a copy, but the model's commands would run with your own rights. Allow that for ${project}?`;
  if (settings.sandbox === "require" || !(await caller.confirm?.(question))) throw refusal;

  recordTrust(paths, project, {});
  return { ...config, mayRunUnconfined: true };
}

/**
 * Queues a goal by `write`. The keys go first: in the other order, the goal could start on stale ones.
 * `followers` are goals that `write` queues along with it.
 */
export async function queueWithKeys<Result>(
  paths: Paths,
  caller: Caller,
  config: GoalConfig,
  write: () => Result,
  { keep = false, followers = [] }: { keep?: boolean; followers?: GoalConfig[] } = {},
): Promise<Result> {
  const secrets = readSecrets(paths, caller, config);
  const warnOfDelay = (error: Error) => caller.warn(`${error.message}\nThe work is kept, and runs once a daemon does.`);

  const daemon = await ensureDaemon(paths, caller).catch(warnOfDelay);
  if (daemon?.isForeground && daemon.pid !== process.pid)
    caller.warn(
      `Process ${daemon.pid} runs one goal with --no-daemon. Other work waits for its end, and then for a \`goal wait\` or \`goal daemon start\`.`,
    );

  try {
    await daemon?.request({ type: "handover", name: config.handover, secrets, keep }).catch(warnOfDelay);
    for (const each of followers)
      await daemon
        ?.request({ type: "handover", name: each.handover, secrets: readSecrets(paths, caller, each), keep: true })
        .catch(warnOfDelay);
    const result = write();
    await daemon?.request({ type: "wake" }).catch(warnOfDelay);
    return result;
  } finally {
    daemon?.close();
  }
}
