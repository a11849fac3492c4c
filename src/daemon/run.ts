import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { FormatMessage } from "../base/next-step.ts";
import { bookLostCalls } from "../budgets/ledger.ts";
import { version } from "../config/package-files.ts";
import { makePrivateFolder, socketPath, workFolder } from "../config/paths.ts";
import { userSettings } from "../config/settings.ts";
import { UserError } from "../config/user-error.ts";
import type { Extensions } from "../extensions/public.ts";
import { createCaller } from "../operations/caller.ts";
import { recover } from "../queue/lease.ts";
import { takeLock } from "../store/lock.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Spares } from "../workspace/spares.ts";
import { Fleet } from "./fleet.ts";
import { type Improve, Improver } from "./improver.ts";
import { Keys } from "./keys.ts";
import { openLog } from "./log.ts";
import { Notifier } from "./notifier.ts";
import { Publisher } from "./publisher.ts";
import { Scheduler } from "./scheduler.ts";
import { listen } from "./server.ts";
import { Sweeper } from "./sweeper.ts";
import { TraceSender } from "./traces.ts";
import { Workers } from "./workers.ts";

export interface Daemon {
  stop(): void;
  /** Resolves once its goals are back in the queue and its lock is free, whoever stopped it. */
  stopped: Promise<void>;
  /** Closes the lines to commands, which tells them that it is gone. A process that exits has no need to. */
  hangUp(): void;
}

interface Options {
  /** Puts next steps into words, for notices and the log. Without it they are left out. */
  formatMessage?: FormatMessage;
  extensions?: Extensions;
  /** Keeps its log off stderr. */
  isQuiet?: boolean;
  improve?: Improve;
  /** Has it serve this one goal, and no schedule. */
  only?(): number;
}

export class AlreadyRunning extends UserError {}

/** How long a daemon that is stopping waits for notices. After one that serves a single goal, there may be no other. */
const NOTICE_PATIENCE_MS = { lasting: 500, single: 15_000 };

/** Runs the daemon in this process. Resolves once it is listening. */
export async function runDaemon(
  env: NodeJS.ProcessEnv,
  { extensions = {}, isQuiet = false, improve, only, formatMessage = (message) => message }: Options = {},
): Promise<Daemon> {
  const stopping = new AbortController();
  const told = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve));

  const caller = createCaller({
    folder: "/",
    env,
    signal: stopping.signal,
    warn: (message, nextSteps) => log(formatMessage(message, nextSteps)),
  });
  const { paths } = caller;
  const log = openLog(paths, isQuiet);
  let settings = await userSettings(paths);
  const lock = takeLock(makePrivateFolder(paths.state));
  if (!lock) throw new AlreadyRunning("A daemon is running already. Stop it first with: goal daemon stop");

  const { store } = caller;
  const keys = new Keys(store, paths, env);
  const traces = new TraceSender({ store, paths, env, log });
  const notifier = new Notifier({ store, paths, env, log, formatMessage });
  const publisher = new Publisher({ caller, keys, log, only, tried: () => settled() });

  // Holding the lock proves that whatever was running has no worker any more.
  recover(store);
  bookLostCalls(store);
  const leftovers = existsSync(workFolder(paths)) ? readdirSync(workFolder(paths)) : [];
  const tidied = Promise.allSettled(leftovers.map((name) => removeFolder(join(workFolder(paths), name))));
  const spares = new Spares(join(paths.state, "spares"));

  const forgetKeys = () => {
    try {
      if (!stopping.signal.aborted) keys.forgetUnneeded();
    } catch (error) {
      log(`keys could not be checked against the queue: ${error}`);
    }
  };
  const settled = () => {
    forgetKeys();
    server.tellAll({ type: "news" });
    if (store.isOutdated()) stopping.abort();
    if (!only) scheduler.wake();
    if (!only) sweeper.wake();
    traces.wake();
    notifier.wake();
    publisher.wake();
  };
  const fleet = new Fleet({ store, log, wake: () => workers.wake() });
  await fleet.follow(settings.fleet);
  const sweeper = new Sweeper(caller);
  const workers = new Workers({
    fleet,
    spares,
    store,
    paths,
    keys,
    extensions,
    log,
    settled,
    only,
    concurrency: () => Math.max(settings.concurrency, fleet.slots),
    announce: (id) => server.announce(id),
  });
  const improver = new Improver({ caller, keys, log, improve });
  const scheduler = new Scheduler({
    caller,
    log,
    queued: () => workers.wake(),
    passed() {
      improver.wake();
      notifier.wake();
    },
  });

  const server = await listen(
    socketPath(paths),
    {
      async obey(order, sender) {
        if (order.type === "handover") keys.hold(order, sender);
        if (order.type === "stop") stopping.abort();
        if (order.type !== "wake") return;

        keys.release(sender);
        // The command that sent the order has reported any mistake in the file.
        settings = await userSettings(paths).catch(() => settings);
        if (!stopping.signal.aborted) await fleet.follow(settings.fleet);
        workers.wake();
        settled();
      },
      closed(sender) {
        if (keys.release(sender)) forgetKeys();
      },
    },
    Boolean(only),
  );

  log(`goald ${version()} started as process ${process.pid}`);
  workers.wake();
  settled();

  const stopped = told.then(async () => {
    server.tellAll({ type: "stopping" });
    await Promise.all([workers.stop(), scheduler.stop(), publisher.stop(), improver.stop(), sweeper.stop(), tidied]);
    await Promise.all([
      traces.stop(),
      notifier.stop(NOTICE_PATIENCE_MS[only ? "single" : "lasting"]),
      fleet.follow(undefined),
      spares.clear(),
    ]);
    server.close();
    store.close();
    log("stopped");
    lock.release();
  });
  return { stop: () => stopping.abort(), stopped, hangUp: server.hangUp };
}
