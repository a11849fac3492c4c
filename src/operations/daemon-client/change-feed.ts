import { type FSWatcher, watch } from "node:fs";
import { errorMessage } from "../../base/errors.ts";
import { findNextExpiry } from "../../state/queue/lease.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { DaemonConnection } from "./connection.ts";
import type { DaemonStatus } from "./lifecycle.ts";

export interface ChangeNotice {
  daemon: DaemonStatus;
}

/** Changes within this interval are reported together. */
const BATCH_MS = 150;
/** A write appears on disk before it is committed, so the store is checked again this long after the last change. */
const SETTLE_MS = 1500;

/**
 * Calls `onChange` once at the start, and then whenever the store changes or the daemon starts or stops. The daemon
 * announces its own writes. Other writes, and a new daemon, are seen by watching the state folder. The feed never polls
 * and never starts a daemon.
 */
export class ChangeFeed {
  private readonly app: App;
  private readonly caller: Caller;
  private readonly onChange: (notice: ChangeNotice) => void;
  private watcher?: FSWatcher;
  private daemon: DaemonConnection | null = null;
  private batchTimer?: NodeJS.Timeout;
  private settleTimer?: NodeJS.Timeout;
  private expiryTimer?: NodeJS.Timeout;
  private pendingCheck = Promise.resolve();
  private lastState = "";
  private isClosed = false;

  constructor(app: App, caller: Caller, onChange: (notice: ChangeNotice) => void) {
    this.app = app;
    this.caller = caller;
    this.onChange = onChange;

    const warn = (error: unknown) => caller.warn(`Some changes will show only after a reload: ${errorMessage(error)}`);
    try {
      this.watcher = watch(app.paths.state, () => this.scheduleCheck()).on("error", warn);
    } catch (error) {
      warn(error);
    }
    this.queueCheck();
  }

  close(): void {
    this.isClosed = true;
    this.watcher?.close();
    this.daemon?.close();
    clearTimeout(this.batchTimer);
    clearTimeout(this.settleTimer);
    clearTimeout(this.expiryTimer);
  }

  private scheduleCheck(): void {
    if (this.isClosed) return;

    this.batchTimer ??= setTimeout(() => {
      this.batchTimer = undefined;
      this.queueCheck();
    }, BATCH_MS);
    clearTimeout(this.settleTimer);
    this.settleTimer = setTimeout(() => this.queueCheck(), SETTLE_MS);
  }

  /** Checks run one at a time, so that two of them cannot both open a connection to the daemon. */
  private queueCheck(): void {
    this.pendingCheck = this.pendingCheck
      .then(() => this.check())
      .catch((error) => this.caller.warn(errorMessage(error)));
  }

  private async check(): Promise<void> {
    if (!this.daemon || this.daemon.isClosed) {
      this.daemon = await DaemonConnection.open(this.app.paths);
      await this.daemon?.request({ type: "follow", goalId: "all" });
      if (this.daemon) void this.listen(this.daemon);
    }
    if (this.isClosed) return this.close();

    const daemon = { running: this.daemon !== null, pid: this.daemon?.pid ?? null };
    // A runner that is killed writes nothing more, so only the time shows that its goal was interrupted.
    const expiry = findNextExpiry(this.app.store, Date.now());
    clearTimeout(this.expiryTimer);
    if (expiry) this.expiryTimer = setTimeout(() => this.queueCheck(), expiry - Date.now());

    const state = `${this.app.store.revision()} ${daemon.pid} ${expiry}`;
    if (state !== this.lastState) this.onChange({ daemon });
    this.lastState = state;
  }

  private async listen(daemon: DaemonConnection): Promise<void> {
    do {
      await daemon.nextMessage();
      this.scheduleCheck();
    } while (!daemon.isClosed);
  }
}
