import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Caller } from "../operations/caller.ts";

const EVERY_MS = 86_400_000;

/** Clears up leftovers at most once a day. It is woken when a goal ends, so an idle daemon has no timer for it. */
export class Sweeper {
  private readonly caller: Caller;
  private sweeping?: Promise<void>;

  constructor(caller: Caller) {
    this.caller = caller;
  }

  wake(): void {
    if (this.caller.signal.aborted) return;

    this.sweeping ??= this.sweepIfDue()
      .catch((error: unknown) => this.caller.warn(`leftovers were not cleared up: ${error}`))
      .finally(() => {
        this.sweeping = undefined;
      });
  }

  /** The caller's signal has told it to end. */
  async stop(): Promise<void> {
    await this.sweeping;
  }

  private async sweepIfDue(): Promise<void> {
    const stamp = join(this.caller.paths.state, "swept");
    const last = statSync(stamp, { throwIfNoEntry: false });
    if (last && Math.abs(Date.now() - last.mtimeMs) < EVERY_MS) return;

    // Stamped first, so that a sweep which fails is not tried after every goal. A new state folder has no leftovers.
    writeFileSync(stamp, `${new Date().toISOString()}\n`, { mode: 0o600 });
    if (last) await (await import("../operations/gc.ts")).sweep(this.caller);
  }
}
