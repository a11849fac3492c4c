import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { version } from "../config/package-files.ts";
import { makePrivateFolder, socketPath, workFolder } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import { UserError } from "../config/user-error.ts";
import { createCaller } from "../operations/caller.ts";
import { recover } from "../queue/lease.ts";
import { takeLock } from "../store/lock.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Keys } from "./keys.ts";
import { openLog } from "./log.ts";
import { Scheduler } from "./scheduler.ts";
import { listen } from "./server.ts";
import { Workers } from "./workers.ts";

/** Runs the daemon until it is told to stop, by an order or a signal. */
export async function runDaemon(env: NodeJS.ProcessEnv): Promise<void> {
  const stopping = new AbortController();
  const stopped = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve));
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => stopping.abort());

  const caller = createCaller({ folder: "/", env, signal: stopping.signal, warn: (text) => log(text) });
  const { paths } = caller;
  const log = openLog(paths);
  const lock = takeLock(makePrivateFolder(paths.state));
  if (!lock) throw new UserError("A daemon is running already. Stop it first with: goal daemon stop");

  const { store } = caller;
  const keys = new Keys(paths, env);
  let { concurrency } = await userSettings(paths);

  // Holding the lock proves that whatever was running has no worker any more.
  recover(store);
  const leftovers = existsSync(workFolder(paths)) ? readdirSync(workFolder(paths)) : [];
  const tidied = Promise.allSettled(leftovers.map((name) => removeFolder(join(workFolder(paths), name))));

  const settled = () => {
    server.tellAll({ type: "news" });
    if (store.isOutdated()) stopping.abort();
    scheduler.wake();
  };
  const workers = new Workers({
    store,
    paths,
    keys,
    log,
    settled,
    concurrency: () => concurrency,
    announce: (id) => server.announce(id),
  });
  const scheduler = new Scheduler({ caller, log, queued: () => workers.wake() });

  const server = await listen(socketPath(paths), async (order) => {
    if (order.type === "handover") keys.hold(order.name, order.secrets, order.keep);
    if (order.type === "stop") stopping.abort();
    if (order.type !== "wake") return;

    // The command that sent the order has reported any mistake in the file.
    concurrency = (await userSettings(paths).catch(() => ({ concurrency }))).concurrency;
    workers.wake();
    settled();
  });

  log(`goald ${version()} started as process ${process.pid}`);
  workers.wake();
  scheduler.wake();

  await stopped;
  server.tellAll({ type: "stopping" });
  await Promise.all([workers.stop(), scheduler.stop(), tidied]);
  server.close();
  store.close();
  log("stopped");
  lock.release();
}
