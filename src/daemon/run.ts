import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { loadUserSettings } from "../base/config/settings.ts";
import { UserError } from "../base/errors.ts";
import type { Extensions } from "../base/extensions/public.ts";
import { type FormatMessage, nextStep } from "../base/next-step.ts";
import { packageVersion } from "../base/package-files.ts";
import { makePrivateFolder, socketPath, workFolder } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { createApp } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { recordLostCalls } from "../state/budgets/ledger.ts";
import { recoverRunningGoals } from "../state/queue/lease.ts";
import { takeLock } from "../state/store/lock.ts";
import { SpareFolders } from "../workspace/reuse/spares.ts";
import { Fleet } from "./fleet/fleet.ts";
import { type Improve, Improver } from "./improver.ts";
import { KeyStore } from "./key-store.ts";
import { openDaemonLog } from "./log.ts";
import { Notifier } from "./notifier.ts";
import { createPublisher } from "./publisher.ts";
import { createReflector } from "./reflector.ts";
import { RunnerPool } from "./runner-pool.ts";
import { createScheduler } from "./scheduler.ts";
import { listen } from "./server.ts";
import { Sweeper } from "./sweeper.ts";
import { createTraceSender } from "./trace-sender.ts";

export interface Daemon {
  stop(): void;
  /** Resolves once the daemon has stopped for any reason, with its goals back in the queue and its lock released. */
  stopped: Promise<void>;
  /** Disconnects the clients, which tells them that the daemon is gone. It is not needed if the process exits. */
  closeConnections(): void;
}

interface DaemonOptions {
  /** Adds the commands for next steps to the text of notices, hooks and the log. Without it the steps are left out. */
  formatMessage?: FormatMessage;
  extensions?: Extensions;
  /** Writes the log only to its file, and not to stderr. */
  isQuiet?: boolean;
  improve?: Improve;
  /** Returns the id of the only goal to run. Schedules do not fire. */
  only?(): number;
}

export class AlreadyRunning extends UserError {}

/** How long a stopping daemon waits for notices. A single-goal daemon waits longer, because no other may follow it. */
const NOTICE_TIMEOUT_MS = { lasting: 500, single: 15_000 };

/** Runs the daemon in this process. Resolves once it is listening. */
export async function runDaemon(
  env: NodeJS.ProcessEnv,
  { extensions = {}, isQuiet = false, improve, only, formatMessage = (message) => message }: DaemonOptions = {},
): Promise<Daemon> {
  const stopping = new AbortController();
  const stopRequested = new Promise((resolve) => stopping.signal.addEventListener("abort", resolve));

  const app = createApp(env);
  const caller: Caller = {
    folder: "/",
    env,
    signal: stopping.signal,
    warn: (message, nextSteps) => log(formatMessage(message, nextSteps)),
  };
  const { paths } = app;
  const log = openDaemonLog(paths, isQuiet);
  let settings = await loadUserSettings(paths);
  const lock = takeLock(makePrivateFolder(paths.state));
  if (!lock) throw new AlreadyRunning("A daemon is running already.", [nextStep("Stop it first with", "stopDaemon")]);

  const { store } = app;
  const keys = new KeyStore(store, paths, env);
  const traces = createTraceSender({ store, paths, env, log });
  const notifier = new Notifier({ store, paths, env, log, formatMessage });
  const publisher = createPublisher({
    app,
    caller,
    keys,
    log,
    only,
    formatMessage,
    onAttempted() {
      runners.wake();
      onQueueChange();
    },
  });

  const reflector = createReflector({ app, caller, keys, log, onFinished: () => onQueueChange() });

  // This process holds the lock, so any goal that is marked as running was left by a daemon that died.
  recoverRunningGoals(store);
  recordLostCalls(store);
  const leftovers = existsSync(workFolder(paths)) ? readdirSync(workFolder(paths)) : [];
  const leftoversRemoved = Promise.allSettled(leftovers.map((name) => removeFolder(join(workFolder(paths), name))));
  const spares = new SpareFolders(join(paths.state, "spares"));

  const forgetKeys = () => {
    try {
      if (!stopping.signal.aborted) keys.forgetUnneeded();
    } catch (error) {
      log(`keys could not be checked against the queue: ${error}`);
    }
  };
  const onQueueChange = () => {
    forgetKeys();
    server.broadcast({ type: "news" });
    if (store.isOutdated()) stopping.abort();
    if (!only) for (const service of [scheduler, sweeper, reflector]) service.wake();
    for (const service of [traces, notifier, publisher]) service.wake();
  };
  const fleet = new Fleet({ store, log, wake: () => runners.wake() });
  await fleet.connectTo(settings.fleet);
  const sweeper = new Sweeper(app, caller);
  const runners = new RunnerPool({
    fleet,
    spares,
    store,
    paths,
    keys,
    extensions,
    log,
    formatMessage,
    onQueueChange,
    only,
    concurrency: () => Math.max(settings.concurrency, fleet.slots),
    announce: (id) => server.announce(id),
  });
  const improver = new Improver({ app, caller, keys, log, improve, formatMessage });
  const scheduler = createScheduler({
    app,
    caller,
    keys,
    log,
    onQueued: () => runners.wake(),
    onPassFinished() {
      improver.wake();
      notifier.wake();
    },
  });

  const server = await listen(
    socketPath(paths),
    {
      async handleRequest(request, sender) {
        if (request.type === "handover") keys.hold(request, sender);
        if (request.type === "stop") stopping.abort();
        if (request.type !== "wake") return;

        keys.release(sender);
        // If the settings are invalid, keep the old ones. The client that sent the request has reported the mistake.
        settings = await loadUserSettings(paths).catch(() => settings);
        if (!stopping.signal.aborted) await fleet.connectTo(settings.fleet);
        runners.wake();
        onQueueChange();
      },
      closed(sender) {
        if (keys.release(sender)) forgetKeys();
      },
    },
    Boolean(only),
  );

  log(`goald ${packageVersion()} started as process ${process.pid}`);
  runners.wake();
  onQueueChange();

  const stopped = stopRequested.then(async () => {
    server.broadcast({ type: "stopping" });
    const services = [runners, scheduler, publisher, reflector, improver, sweeper];
    await Promise.all([...services.map((service) => service.stop()), leftoversRemoved]);
    await Promise.all([
      traces.stop(),
      notifier.stop(NOTICE_TIMEOUT_MS[only ? "single" : "lasting"]),
      fleet.connectTo(undefined),
      spares.clear(),
    ]);
    server.close();
    store.close();
    log("stopped");
    lock.release();
  });
  return { stop: () => stopping.abort(), stopped, closeConnections: server.closeConnections };
}
