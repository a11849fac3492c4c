import type { SharedCap } from "../state/budgets/budget.ts";
import { Halt } from "../state/queue/ending.ts";

const IN_FLIGHT_WAIT_MS = 500;

/** Caps what all of a run's trials may spend together. Each call's worst-case cost is reserved before it is made. */
export class CostCap implements SharedCap {
  private readonly limit: number;
  private readonly meters = new Set<() => number>();
  private settled = 0;
  private held = 0;

  constructor(limit: number) {
    this.limit = limit;
  }

  get spent(): number {
    return [...this.meters].reduce((sum, meter) => sum + meter(), this.settled);
  }

  /** Includes a running trial's spending in the total. Call the returned function when the trial ends. */
  track(meter: () => number): () => void {
    this.meters.add(meter);
    return () => {
      if (this.meters.delete(meter)) this.settled += meter();
    };
  }

  /** Counts spending that no running trial made. */
  add(cost: number): void {
    this.settled += cost;
  }

  left(): number {
    return this.limit - this.spent - this.held;
  }

  hold(cost: number): () => void {
    this.held += cost;
    return () => {
      this.held -= cost;
    };
  }

  halt(_goalId: number, needed: number): Halt {
    const resumeAt = this.spent + needed <= this.limit ? Date.now() + IN_FLIGHT_WAIT_MS : undefined;
    return new Halt({ status: "queued", reason: "daily_budget", message: "The cost cap was reached.", resumeAt });
  }
}
