import { sumSpendingSince } from "../state/budgets/spending.ts";
import type { Store } from "../state/store/store.ts";
import type { CostCap } from "./cost-cap.ts";
import { sum, totalCost } from "./summary.ts";

interface Totals {
  tokens: number;
  /** Null when a price is unknown. */
  costUsd: number | null;
}

/** Everything that a run has spent, including interrupted and repeated trials. It is stored after every model call. */
export class RunSpending {
  private readonly store: Store;
  private readonly runId: number;
  private readonly cap: CostCap;
  private readonly earlier: Totals;
  private readonly spentByOtherRuns: number;
  private readonly trials = new Map<Store, Totals>();

  /** What the run spent before it was resumed still counts against the cap. */
  constructor(store: Store, runId: number, cap: CostCap) {
    const sql = "SELECT tokens, cost_usd AS costUsd, against_cap_usd AS againstCap FROM eval_runs WHERE id = ?";
    const stored = store.sql<Totals & { againstCap: number }>(sql).get(runId);
    if (!stored) throw new Error(`There is no eval run ${runId}.`);

    this.store = store;
    this.runId = runId;
    this.cap = cap;
    this.earlier = stored;
    this.spentByOtherRuns = cap.spent;
    cap.add(stored.againstCap);
  }

  get totals(): Totals {
    const parts = [this.earlier, ...this.trials.values()];
    return { tokens: sum(parts, ({ tokens }) => tokens), costUsd: totalCost(parts) };
  }

  recordTrial(trialStore: Store): void {
    const { inputTokens, outputTokens, costUsd } = sumSpendingSince(trialStore, 0);
    const tokens = inputTokens + outputTokens;
    if (tokens === (this.trials.get(trialStore)?.tokens ?? 0)) return;

    this.trials.set(trialStore, { tokens, costUsd });
    this.store
      .sql("UPDATE eval_runs SET tokens = :tokens, cost_usd = :costUsd, against_cap_usd = :againstCap WHERE id = :id")
      .run({ ...this.totals, againstCap: this.cap.spent - this.spentByOtherRuns, id: this.runId });
  }
}
