import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { makePrivateFolder, type Paths, socketPath, workFolder } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import { UserError } from "../config/user-error.ts";
import { recover } from "../queue/claim.ts";
import { openStore } from "../store/store.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Keys } from "./keys.ts";
import { takeLock } from "./lock.ts";
import { listen } from "./server.ts";
import { Workers } from "./workers.ts";

/** Runs the daemon until it is told to stop, by an order or a signal. */
export async function runDaemon(paths: Paths, env: NodeJS.ProcessEnv): Promise<void> {
  const lock = takeLock(makePrivateFolder(paths.state));
  if (!lock) throw new UserError("A daemon is running already. Stop it first with: goal daemon stop");

  const store = openStore(paths.state);
  const keys = new Keys(env);
  let { concurrency } = await userSettings(paths);
  let stop = () => {};
  const stopped = new Promise<void>((resolve) => {
    stop = resolve;
  });

  // Holding the lock proves that whatever was running has no worker any more.
  recover(store);
  const leftovers = existsSync(workFolder(paths)) ? readdirSync(workFolder(paths)) : [];
  for (const name of leftovers) removeFolder(join(workFolder(paths), name)).catch(console.error);

  const workers = new Workers({
    store,
    paths,
    keys,
    concurrency: () => concurrency,
    announce: (id) => server.announce(id),
  });
  const server = await listen(socketPath(paths), async (order) => {
    if (order.type === "handover") keys.hold(order.name, order.secrets, order.keep);
    if (order.type === "stop") stop();
    if (order.type !== "wake") return;

    // The command that sent the order has reported any mistake in the file.
    concurrency = (await userSettings(paths).catch(() => ({ concurrency }))).concurrency;
    workers.wake();
    server.tellAll({ type: "news" });
  });

  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, stop);
  console.error(`${new Date().toISOString()} started as process ${process.pid}`);
  workers.wake();

  await stopped;
  server.tellAll({ type: "stopping" });
  await workers.stop();
  server.close();
  store.close();
  lock.release();
  console.error(`${new Date().toISOString()} stopped`);
}
