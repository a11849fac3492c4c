import { loadUserSettings } from "../../base/config/settings.ts";
import { recordTrust } from "../../base/config/trust.ts";
import type { Paths } from "../../base/paths.ts";
import { readStartupCache, writeStartupCache } from "../../base/startup-cache.ts";
import type { GoalConfig, GoalRequest } from "../../state/queue/goal.ts";
import { detectSandbox, explainSandboxRefusal, isSandboxRequired } from "../../workspace/sandbox/detect.ts";
import type { Caller } from "../caller.ts";
import { loadGoalConfig } from "../goals/goal-config.ts";

const HOUR_MS = 3_600_000;

/**
 * If there is no sandbox, asks the user once per project whether commands may run without one. This happens before
 * queuing, because nobody may be there to ask when the goal runs.
 */
export async function confirmUnsandboxed(
  paths: Paths,
  caller: Caller,
  project: string,
  config: GoalConfig,
): Promise<GoalConfig> {
  const { settings, env, mayRunUnconfined } = config;
  if (mayRunUnconfined && !isSandboxRequired(settings.sandbox)) return config;

  // A successful probe is cached for the hour. That is safe, because the daemon probes again before it runs anything.
  const probe = JSON.stringify([settings.sandbox, env.PATH, Math.floor(Date.now() / HOUR_MS)]);
  if (readStartupCache(paths.state, "sandbox", probe)) return config;

  const sandbox = detectSandbox(settings.sandbox, env.PATH);
  if (!sandbox.missingReason) writeStartupCache(paths.state, "sandbox", probe, () => Buffer.from(sandbox.kind));

  const refusal = explainSandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);
  // With a fleet, commands run on the workers, which check their own sandboxes.
  if (!refusal || (await loadUserSettings(paths)).fleet) return config;

  const question = `${refusal.message}\nWithout it, work happens in a copy, but the model's commands would run with your own rights. Allow that for ${project}?`;
  if (isSandboxRequired(settings.sandbox) || !(await caller.confirm?.(question))) throw refusal;

  recordTrust(paths, project, {});
  return { ...config, mayRunUnconfined: true };
}

/** Loads the configuration for work that will run commands, and gets the user's consent if there is no sandbox. */
export async function loadConfirmedConfig(paths: Paths, caller: Caller, project: string, request: GoalRequest) {
  return confirmUnsandboxed(paths, caller, project, await loadGoalConfig(paths, caller, project, request));
}
