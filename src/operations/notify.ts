import { userSettings } from "../config/settings.ts";
import { envFile, withEnvFile } from "../config/stored-keys.ts";
import { UserError } from "../config/user-error.ts";
import { testNotice } from "../notices/notice.ts";
import { failingTargets, recordSuccess } from "../notices/outbox.ts";
import { readTargets, type Target } from "../notices/targets.ts";
import type { Caller } from "./caller.ts";
import { wakeDaemon } from "./daemon.ts";

/** Sends every target a notice from this process, whatever kinds it asks for. */
export async function sendTestNotice(caller: Caller) {
  const targets = await readTargets(caller.paths);
  if (!targets.length)
    throw new UserError(
      `Nobody is notified yet. Add a \`webhook\` or a \`command\` under \`notify\` in ${caller.paths.settings}.`,
    );
  await warnOfShellVariables(caller, targets);

  const { deliver } = await import("../notices/deliver.ts");
  const notice = testNotice();
  const send = async (target: Target) => {
    const failure = await deliver(target, notice, caller);
    if (!failure) recordSuccess(caller.store, target);
    return { target: target.name, error: failure ? [failure.why, failure.said].filter(Boolean).join(": ") : null };
  };
  const results = await Promise.all(targets.map(send));

  await wakeDaemon(caller);
  return { passed: results.every(({ error }) => !error), results };
}

/** Or the test would pass here, and the daemon's notices fail. */
async function warnOfShellVariables({ paths, env, warn }: Caller, targets: Target[]): Promise<void> {
  const lasting = { ...withEnvFile(paths, {}), ...(await userSettings(paths)).keyCommands };
  const names = targets.flatMap((target) => target.webhookVariable ?? target.env ?? []);
  for (const name of new Set(names.filter((each) => env[each] && !lasting[each])))
    warn(
      `${name} comes from this shell, so a daemon that was started elsewhere lacks it. Put it in ${envFile(paths)}.`,
    );
}

/** The targets that notices are not reaching. */
export async function noticeTroubles({ store, paths }: Caller) {
  const failing = failingTargets(store);
  const targets = failing.length ? await readTargets(paths).catch(() => []) : [];
  return failing.flatMap(({ key, error, waiting, givenUp }) => {
    const target = targets.find((each) => each.key === key)?.name;
    return target ? { target, error, waiting, givenUp } : [];
  });
}
