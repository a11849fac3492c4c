import { nextStep } from "../../base/next-step.ts";
import { formatDuration, MAX_TIMER_MS } from "../../base/units.ts";
import { Halt } from "../queue/ending.ts";

const MIN_WAIT_MS = 50;

/** Measures how long a goal has run. It uses the monotonic clock, so time when the machine sleeps does not count. */
export class GoalClock {
  private startedAt: number;
  private pausedAt: number | undefined;
  private readonly limitMs: number;
  private readonly halt: Halt;
  private readonly timers: NodeJS.Timeout[] = [];

  /** `usedMs` is the part of the limit that other goals have used. */
  constructor(goal: { id: number; elapsedMs: number }, limitMs: number, usedMs = 0) {
    this.startedAt = performance.now() - goal.elapsedMs;
    this.limitMs = limitMs - usedMs;

    const message = `The time limit of ${formatDuration(limitMs)} ran out.`;
    const nextSteps = [nextStep("To go on", "retry", goal.id, { timeout: formatDuration(limitMs * 2) })];
    this.halt = new Halt({ status: "failed", reason: "timeout", message, nextSteps });
  }

  get elapsedMs(): number {
    return (this.pausedAt ?? performance.now()) - this.startedAt;
  }

  setRunning(isRunning: boolean): void {
    const { elapsedMs } = this;
    const now = performance.now();
    this.startedAt = now - elapsedMs;
    this.pausedAt = isRunning ? undefined : now;
  }

  /** A signal that aborts once the time limit and the grace period have passed. */
  deadline(graceMs = 0): AbortSignal {
    const controller = new AbortController();
    const check = () => {
      const leftMs = this.limitMs + graceMs - this.elapsedMs;
      if (leftMs <= 0) controller.abort(this.halt);
      else this.timers.push(setTimeout(check, Math.min(Math.max(leftMs, MIN_WAIT_MS), MAX_TIMER_MS)));
    };
    check();
    return controller.signal;
  }

  stop(): void {
    for (const timer of this.timers) clearTimeout(timer);
  }
}
