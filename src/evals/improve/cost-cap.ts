import type { Usage } from "../../models/model.ts";
import { DailyBudget } from "../../state/budgets/daily.ts";
import { copyTrialCalls, countedUsd, sumSpendingSince, sumSpendingToday } from "../../state/budgets/spending.ts";
import type { Halt } from "../../state/queue/ending.ts";
import type { Store } from "../../state/store/store.ts";
import { CostCap } from "../cost-cap.ts";

/** The cost cap of an improvement run, further limited by the daily cap. What the run spends counts towards the day. */
export class ImproveCostCap extends CostCap {
  /** Whether every call so far had a price. */
  isPriced = true;
  private readonly store: Store;
  private readonly daily: DailyBudget;
  private readonly dailyCost: number;
  private recorded = 0;
  private readonly adopted = new WeakMap<Store, { calls: number; countedUsd: number }>();

  constructor(store: Store, maxCost: number, dailyCost: number) {
    super(maxCost);
    this.store = store;
    this.dailyCost = dailyCost;
    this.daily = new DailyBudget(store, dailyCost);
  }

  /** Spending by running trials that has not been added to the day's total yet. */
  private get unrecorded(): number {
    return this.spent - this.recorded;
  }

  override left(): number {
    return Math.min(super.left(), this.daily.left() - this.unrecorded);
  }

  override hold(cost: number): () => void {
    const [own, daily] = [super.hold(cost), this.daily.hold(cost)];
    return () => {
      own();
      daily();
    };
  }

  /** A trial may wait for other calls to finish, but it does not wait for tomorrow's budget. */
  override halt(goalId: number, needed: number): Halt {
    const today = sumSpendingToday(this.store).countedUsd + this.unrecorded;
    return super.halt(goalId, today + needed > this.dailyCost ? Number.POSITIVE_INFINITY : needed);
  }

  recordTrial(trialStore: Store): void {
    const before = this.adopted.get(trialStore) ?? { calls: 0, countedUsd: 0 };
    const now = sumSpendingSince(trialStore, 0);
    const calls = before.calls + copyTrialCalls(this.store, trialStore, before.calls);
    this.adopted.set(trialStore, { calls, countedUsd: now.countedUsd });
    this.recorded += now.countedUsd - before.countedUsd;
    this.isPriced &&= now.costUsd !== null;
  }

  /** Counts a model call made outside any trial. The store has recorded it already. */
  countCall(usage: Usage): void {
    const cost = countedUsd(usage);
    this.add(cost);
    this.recorded += cost;
    this.isPriced &&= usage.costUsd !== null;
  }
}
