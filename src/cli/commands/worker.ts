import { hostname } from "node:os";
import { userSettings } from "../../config/settings.ts";
import { parseCount } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import { runWorker } from "../../fleet/worker.ts";
import type { Door } from "../door.ts";
import { plain } from "../terminal.ts";

export async function worker(
  { caller, answer }: Door,
  flags: { connect?: string; name?: string; label?: string[]; concurrency?: string },
): Promise<void> {
  const settings = await userSettings(caller.paths);
  const url = flags.connect ?? settings.fleet;
  if (!url) throw new UserError("Name the fleet with --connect <url>, or with `fleet` in the settings.");

  const [drain, stop] = [new AbortController(), new AbortController()];
  for (const signal of ["SIGTERM", "SIGINT"]) process.on(signal, () => (drain.signal.aborted ? stop : drain).abort());

  const name = flags.name ?? `${hostname()}-${process.pid}`;
  try {
    await runWorker(Object.assign(caller, { signal: stop.signal }), {
      url,
      name,
      drain: drain.signal,
      labels: [...new Set(flags.label?.map((label) => label.trim().toLowerCase()))],
      slots: parseCount(flags.concurrency ?? settings.concurrency),
      log: (text) => console.error(plain(`${new Date().toISOString()} ${text}`)),
    });
    await answer({ name, running: false }, () => "");
  } finally {
    // A driver that is still trying to reach its server would keep the process alive.
    setTimeout(() => process.exit(), 500).unref();
  }
}
