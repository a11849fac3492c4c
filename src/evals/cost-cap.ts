import type { SharedCap } from "../state/budgets/budget.ts";
import { Halt } from "../state/queue/ending.ts";

const IN_FLIGHT_WAIT_MS = 500;

/** What all of a run's trials may spend together. Each call's worst case is set aside first, as for any cap. */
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

  /** Follows what a running trial spends. Returns the way to take its last reading. */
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
