import { DailyBudget } from "../../budgets/daily.ts";
import { adoptCalls, countedUsd, spendingSince, spendingToday } from "../../budgets/spending.ts";
import type { Usage } from "../../providers/model.ts";
import type { Halt } from "../../queue/ending.ts";
import type { Store } from "../../store/store.ts";
import { CostCap } from "../cost-cap.ts";

/** A run's cost cap, within the daily one. What the run spends joins the day's spending. */
export class Allowance extends CostCap {
  /** Whether every call so far had a price. */
  isPriced = true;
  private readonly store: Store;
  private readonly daily: DailyBudget;
  private readonly dailyCost: number;
  private booked = 0;
  private readonly adopted = new WeakMap<Store, { calls: number; countedUsd: number }>();

  constructor(store: Store, maxCost: number, dailyCost: number) {
    super(maxCost);
    this.store = store;
    this.dailyCost = dailyCost;
    this.daily = new DailyBudget(store, dailyCost);
  }

  /** What running trials have spent. The day's total has it once they end. */
  private get unbooked(): number {
    return this.spent - this.booked;
  }

  override left(): number {
    return Math.min(super.left(), this.daily.left() - this.unbooked);
  }

  override hold(cost: number): () => void {
    const [own, daily] = [super.hold(cost), this.daily.hold(cost)];
    return () => {
      own();
      daily();
    };
  }

  /** A trial waits for calls in flight, but not for tomorrow. */
  override halt(goalId: number, needed: number): Halt {
    const today = spendingToday(this.store).countedUsd + this.unbooked;
    return super.halt(goalId, today + needed > this.dailyCost ? Number.POSITIVE_INFINITY : needed);
  }

  bookTrial(scratch: Store): void {
    const before = this.adopted.get(scratch) ?? { calls: 0, countedUsd: 0 };
    const now = spendingSince(scratch, 0);
    const calls = before.calls + adoptCalls(this.store, scratch, before.calls);
    this.adopted.set(scratch, { calls, countedUsd: now.countedUsd });
    this.booked += now.countedUsd - before.countedUsd;
    this.isPriced &&= now.costUsd !== null;
  }

  /** Counts a call that no trial made, and that is booked in the store already. */
  countCall(usage: Usage): void {
    const cost = countedUsd(usage);
    this.add(cost);
    this.booked += cost;
    this.isPriced &&= usage.costUsd !== null;
  }
}
