import { loadUserSettings } from "../../base/config/settings.ts";
import { envFile, withEnvFile } from "../../base/config/stored-keys.ts";
import { UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { createTestNotice } from "../../state/notices/notice.ts";
import { readDeliveryFailures, recordDeliverySuccess } from "../../state/notices/outbox.ts";
import { type NoticeTarget, readNoticeTargets } from "../../state/notices/targets.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";

/** Sends a test notice from this process to every target, whichever kinds of notice it subscribes to. */
export async function sendTestNotice(app: App, caller: Caller) {
  const targets = await readNoticeTargets(app.paths);
  if (!targets.length)
    throw new UserError(
      `Nobody is notified yet. Add a \`webhook\` or a \`command\` under \`notify\` in ${app.paths.settings}.`,
    );
  await warnOfShellVariables(app.paths, caller, targets);

  const { deliverNotice } = await import("../../state/notices/deliver.ts");
  const notice = createTestNotice();
  const send = async (target: NoticeTarget) => {
    const failure = await deliverNotice(target, notice, { paths: app.paths, env: caller.env, signal: caller.signal });
    if (!failure) recordDeliverySuccess(app.store, target);
    return { target: target.name, error: failure ? [failure.why, failure.said].filter(Boolean).join(": ") : null };
  };
  const results = await Promise.all(targets.map(send));

  await wakeDaemon(app.paths);
  return { passed: results.every(({ error }) => !error), results };
}

/**
 * Warns about variables that only this shell has. The test would pass with them, but the daemon's notices would fail.
 */
async function warnOfShellVariables(paths: Paths, { env, warn }: Caller, targets: NoticeTarget[]): Promise<void> {
  const persistent = { ...withEnvFile(paths, {}), ...(await loadUserSettings(paths)).keyCommands };
  const names = targets.flatMap((target) => target.webhookVariable ?? target.env ?? []);
  for (const name of new Set(names.filter((each) => env[each] && !persistent[each])))
    warn(
      `${name} comes from this shell, so a daemon that was started elsewhere lacks it. Put it in ${envFile(paths)}.`,
    );
}

/** The targets that notices are not reaching. */
export async function listFailingTargets({ store, paths }: App) {
  const failing = readDeliveryFailures(store);
  const targets = failing.length ? await readNoticeTargets(paths).catch(() => []) : [];
  return failing.flatMap(({ key, error, waiting, givenUp }) => {
    const target = targets.find((each) => each.key === key)?.name;
    return target ? { target, error, waiting, givenUp } : [];
  });
}
