import type { CheckResult } from "../../checks/check.ts";

/** Other runs that took less than this share of a run's time did not cause its timeout. */
const MIN_OVERLAP = 0.1;

/** Runs one goal's checks. One that times out beside others runs again alone, because they may have slowed it. */
export class FairTimeouts {
  /** Once this is set, no more checks should be started early. */
  hasTimedOut = false;
  private readonly active = new Set<Promise<unknown>>();
  private finishedMs = 0;

  async run(start: () => Promise<CheckResult>): Promise<CheckResult> {
    const beforeMs = this.finishedMs;
    const result = await this.track(start());
    const wasShared = this.active.size > 0 || this.finishedMs - beforeMs > result.durationMs * MIN_OVERLAP;
    this.finishedMs += result.durationMs;
    if (!result.timedOut || !wasShared) return result;

    this.hasTimedOut = true;
    while (this.active.size) await Promise.allSettled(this.active);
    return this.track(start());
  }

  private async track(run: Promise<CheckResult>): Promise<CheckResult> {
    const tracked: Promise<CheckResult> = run.finally(() => this.active.delete(tracked));
    this.active.add(tracked);
    return tracked;
  }
}
