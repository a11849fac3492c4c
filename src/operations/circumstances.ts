import { randomUUID } from "node:crypto";
import { secretNames, secretVariables, toolchainVariables } from "../config/environment.ts";
import { chooseModel, describeModel } from "../config/model-choice.ts";
import { keep, readKept } from "../config/quick-start.ts";
import { parseRule } from "../config/rule.ts";
import { projectSettings, userSettings } from "../config/settings.ts";
import { withEnvFile, withKeyCommands } from "../config/stored-keys.ts";
import { ownTeams } from "../config/teams.ts";
import { trust, wasEverTrusted } from "../config/trust.ts";
import { UserError } from "../config/user-error.ts";
import type { Circumstances, Request } from "../queue/goal.ts";
import { detectSandbox, sandboxRefusal } from "../sandbox/detect.ts";
import type { Caller } from "./caller.ts";
import { reachDaemon } from "./daemon.ts";
import { checkTeamChoice } from "./teams.ts";

const HOUR_MS = 3_600_000;

/** Reads the caller's settings and shell. */
export async function circumstancesOf(
  caller: Caller,
  project: string,
  request: Pick<Request, "model" | "limits" | "mode"> & Partial<Request>,
): Promise<Circumstances> {
  const { paths } = caller;
  const env = withEnvFile(paths, caller.env);
  const all = await projectSettings(paths, project, caller.warn);
  const { checks, setup, copyFiles, sandbox, hooks, modules, mcpServers, agents, concurrency, dailyCost } = all;
  const allow = [...all.permissions.allow, ...(request.network ? [parseRule("network")] : [])];
  const permissions = { ...all.permissions, allow, mode: request.mode ?? all.permissions.mode };

  const teams = await ownTeams(paths, project, caller.warn);
  await checkTeamChoice(teams, request);
  const describe = (spec: string) => describeModel(spec, all, env);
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

export const secretsOf = ({ paths, env }: Caller, circumstances: Circumstances) =>
  secretVariables(withEnvFile(paths, env), circumstances);

/** For work that the caller does itself, and so has no daemon to run the key commands. */
export const allSecretsOf = (caller: Caller, circumstances: Circumstances, wanted = secretNames(circumstances)) =>
  withKeyCommands(caller.paths, secretsOf(caller, circumstances), wanted, caller.env);

/** Where there is no sandbox, asks once for each project, while there is still someone to ask. */
export async function withConsent(
  caller: Caller,
  project: string,
  circumstances: Circumstances,
): Promise<Circumstances> {
  const { settings, env, mayRunUnconfined } = circumstances;
  if (mayRunUnconfined && settings.sandbox !== "require") return circumstances;

  // The daemon probes again before it runs anything, so here a success may stand for the hour.
  const probe = JSON.stringify([settings.sandbox, env.PATH, Math.floor(Date.now() / HOUR_MS)]);
  if (readKept(caller.paths.state, "sandbox", probe)) return circumstances;

  const sandbox = detectSandbox(settings.sandbox, env.PATH);
  if (sandbox.kind === "bubblewrap") keep(caller.paths.state, "sandbox", probe, () => Buffer.from(sandbox.kind));

  const refusal = sandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);
  // A fleet's workers answer for their own sandboxes.
  if (!refusal || (await userSettings(caller.paths)).fleet) return circumstances;

  const why = sandbox.kind === "none" ? sandbox.why : "";
  const question = `There is no sandbox: ${why}. Work happens in a copy, but the model's commands would run with your own rights. Allow that for ${project}?`;
  if (settings.sandbox === "require" || !(await caller.confirm?.(question))) throw new UserError(refusal);

  trust(caller.paths, project, {});
  return { ...circumstances, mayRunUnconfined: true };
}

/**
 * Queues a goal by `write`. The keys go first: in the other order, the goal could start on stale ones.
 * `followers` are goals that `write` queues along with it.
 */
export async function queueWithKeys<Result>(
  caller: Caller,
  circumstances: Circumstances,
  write: () => Result,
  { keep = false, followers = [] }: { keep?: boolean; followers?: Circumstances[] } = {},
): Promise<Result> {
  const secrets = secretsOf(caller, circumstances);
  const later = (error: Error) => caller.warn(`${error.message}\nThe work is kept, and runs once a daemon does.`);

  const daemon = await reachDaemon(caller).catch(later);
  if (daemon?.isForeground && daemon.pid !== process.pid)
    caller.warn(
      `Process ${daemon.pid} runs one goal with --no-daemon. Other work waits for its end, and then for a \`goal wait\` or \`goal daemon start\`.`,
    );

  try {
    await daemon?.order({ type: "handover", name: circumstances.handover, secrets, keep }).catch(later);
    for (const each of followers)
      await daemon
        ?.order({ type: "handover", name: each.handover, secrets: secretsOf(caller, each), keep: true })
        .catch(later);
    const result = write();
    await daemon?.order({ type: "wake" }).catch(later);
    return result;
  } finally {
    daemon?.close();
  }
}
