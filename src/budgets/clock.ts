import { formatDuration } from "../config/units.ts";
import { Halt } from "../queue/ending.ts";

/** The time that a goal has run. It uses the monotonic clock, which stands still while the machine sleeps. */
export class Clock {
  private readonly zero: number;
  private readonly limitMs: number;
  private readonly halt: Halt;
  private readonly timers: NodeJS.Timeout[] = [];

  constructor(goal: { id: number; elapsedMs: number }, limitMs: number) {
    this.zero = performance.now() - goal.elapsedMs;
    this.limitMs = limitMs;

    const message = `The time limit of ${formatDuration(limitMs)} ran out. To go on: goal retry ${goal.id} --timeout ${formatDuration(limitMs * 2)}`;
    this.halt = new Halt({ status: "failed", reason: "timeout", message });
  }

  get elapsedMs(): number {
    return performance.now() - this.zero;
  }

  /** Aborts when the limit, plus some grace, has passed. */
  deadline(graceMs = 0): AbortSignal {
    const leftMs = this.limitMs + graceMs - this.elapsedMs;
    if (leftMs <= 0) return AbortSignal.abort(this.halt);

    const controller = new AbortController();
    this.timers.push(setTimeout(() => controller.abort(this.halt), Math.min(leftMs, 2 ** 31 - 1)));
    return controller.signal;
  }

  stop(): void {
    for (const timer of this.timers) clearTimeout(timer);
  }
}
