import { type FSWatcher, watch } from "node:fs";
import { messageOf } from "../config/user-error.ts";
import type { Caller } from "./caller.ts";
import { Connection } from "./connection.ts";
import type { DaemonStatus } from "./daemon.ts";

export interface News {
  daemon: DaemonStatus;
}

/** Changes that come faster than this are told as one. */
const GATHER_MS = 150;
/** A write shows on the disk before it is committed, so a last look follows this long after. */
const SETTLE_MS = 1500;

/**
 * Tells at once, and then whenever the store has changed or the daemon has come or gone. The daemon announces its own
 * work; what commands write, and a new daemon, show in the state folder. It starts no daemon, and polls nothing.
 */
export class NewsFeed {
  private readonly caller: Caller;
  private readonly tell: (news: News) => void;
  private watcher?: FSWatcher;
  private daemon: Connection | null = null;
  private gathering?: NodeJS.Timeout;
  private settling?: NodeJS.Timeout;
  private looking = Promise.resolve();
  private told = "";
  private isClosed = false;

  constructor(caller: Caller, tell: (news: News) => void) {
    this.caller = caller;
    this.tell = tell;

    const warn = (error: unknown) => caller.warn(`Some changes will show only after a reload: ${messageOf(error)}`);
    try {
      this.watcher = watch(caller.paths.state, () => this.stir()).on("error", warn);
    } catch (error) {
      warn(error);
    }
    this.lookSoon();
  }

  close(): void {
    this.isClosed = true;
    this.watcher?.close();
    this.daemon?.close();
    clearTimeout(this.gathering);
    clearTimeout(this.settling);
  }

  private stir(): void {
    if (this.isClosed) return;

    this.gathering ??= setTimeout(() => {
      this.gathering = undefined;
      this.lookSoon();
    }, GATHER_MS);
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.lookSoon(), SETTLE_MS);
  }

  /** One look at a time, so that there is never a second line to the daemon. */
  private lookSoon(): void {
    this.looking = this.looking.then(() => this.look()).catch((error) => this.caller.warn(messageOf(error)));
  }

  private async look(): Promise<void> {
    if (!this.daemon || this.daemon.isClosed) {
      this.daemon = await Connection.open(this.caller.paths);
      await this.daemon?.order({ type: "follow", goalId: "all" });
      if (this.daemon) void this.listen(this.daemon);
    }
    if (this.isClosed) return this.close();

    const daemon = { running: this.daemon !== null, pid: this.daemon?.pid ?? null };
    const state = `${this.caller.store.revision()} ${daemon.pid}`;
    if (state !== this.told) this.tell({ daemon });
    this.told = state;
  }

  private async listen(daemon: Connection): Promise<void> {
    do {
      await daemon.nextMessage();
      this.stir();
    } while (!daemon.isClosed);
  }
}
