import { nextStep } from "../../base/next-step.ts";
import { formatDollars, formatTime } from "../../base/units.ts";
import { Halt } from "../queue/ending.ts";
import type { Store } from "../store/store.ts";
import type { SharedCap } from "./budget.ts";
import { lastMidnight, type RunningCost, sumCostSince } from "./spending.ts";

const IN_FLIGHT_WAIT_MS = 5000;

/** The reservations of all running calls. A single daemon makes every call, so they need not be stored. */
const reserved = new WeakMap<Store, Set<{ cost: number }>>();

/** Today's running total, cached so that each model call does not sum the whole day again. */
const spentToday = new WeakMap<Store, RunningCost>();

/** The cap on what all goals together spend in one day, in local time. */
export class DailyBudget implements SharedCap {
  private readonly store: Store;
  private readonly cap: number;
  private readonly held: Set<{ cost: number }>;

  constructor(store: Store, cap: number) {
    this.store = store;
    this.cap = cap;
    this.held = reserved.get(store) ?? new Set();
    reserved.set(store, this.held);
  }

  left(): number {
    return [...this.held].reduce((left, { cost }) => left - cost, this.cap - this.spent());
  }

  hold(cost: number): () => void {
    const entry = { cost };
    this.held.add(entry);
    return () => this.held.delete(entry);
  }

  halt(goalId: number, needed: number, note = ""): Halt {
    const cap = `the daily cap of ${formatDollars(this.cap)}`;
    const remedy = "raise `dailyCost` in your settings or the project's.";
    const nextSteps = [nextStep("Then", "retry", goalId)];
    if (needed > this.cap)
      return new Halt({
        status: "failed",
        reason: "budget",
        message: `One model call could pass ${cap}.${note} To go on, ${remedy}`,
        nextSteps,
      });

    // If only reservations are in the way, a short wait is enough: calls usually cost far less than they reserve.
    const resumeAt =
      this.spent() + needed <= this.cap ? Date.now() + IN_FLIGHT_WAIT_MS : new Date().setHours(24, 0, 0, 0);
    const message = `Another model call could pass ${cap}, so it goes on at ${formatTime(resumeAt)}.${note} To go on now, ${remedy}`;
    return new Halt({ status: "queued", reason: "daily_budget", message, nextSteps, resumeAt });
  }

  private spent(): number {
    const today = sumCostSince(this.store, lastMidnight(), spentToday.get(this.store));
    spentToday.set(this.store, today);
    return today.costUsd;
  }
}
