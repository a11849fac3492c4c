import { hostname } from "node:os";
import { loadUserSettings } from "../../../base/config/settings.ts";
import { UserError } from "../../../base/errors.ts";
import { parseCount } from "../../../base/parse-units.ts";
import { runWorker } from "../../../daemon/fleet/worker.ts";
import { parseFlag } from "../../../operations/goals/options.ts";
import type { CommandContext } from "../context.ts";
import { sanitise } from "../terminal.ts";

export async function worker(
  { app, caller, print }: CommandContext,
  flags: { connect?: string; name?: string; label?: string[]; concurrency?: string },
): Promise<void> {
  const settings = await loadUserSettings(app.paths);
  const url = flags.connect ?? settings.fleet;
  if (!url) throw new UserError("Name the fleet with --connect <url>, or with `fleet` in the settings.");

  const [drain, stop] = [new AbortController(), new AbortController()];
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => (drain.signal.aborted ? stop : drain).abort());

  const name = flags.name ?? `${hostname()}-${process.pid}`;
  try {
    await runWorker(Object.assign(app, { env: caller.env, signal: stop.signal }), {
      url,
      name,
      drain: drain.signal,
      labels: [...new Set(flags.label?.map((label) => label.trim().toLowerCase()))],
      slots: parseFlag("concurrency", flags.concurrency, parseCount) ?? settings.concurrency,
      log: (text) => console.error(sanitise(`${new Date().toISOString()} ${text}`)),
    });
    await print({ name, running: false }, () => "");
  } finally {
    // A database driver that is still trying to reach its server would keep the process alive.
    setTimeout(() => process.exit(), 500).unref();
  }
}
