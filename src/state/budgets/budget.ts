import { explainAssumedPrice } from "../../base/config/billing.ts";
import type { Limits } from "../../base/config/settings.ts";
import { nextStep } from "../../base/next-step.ts";
import { formatCount, formatDollars } from "../../base/units.ts";
import type { Model, Usage } from "../../models/model.ts";
import { Halt } from "../queue/ending.ts";
import type { WorstCase } from "./forecast.ts";
import { countedTokens, countedUsd, type Spending } from "./spending.ts";

export interface Reservation {
  /** The longest reply that the caps leave room for. */
  maxOutputTokens: number;
  /** Releases the reservation. If the call was made, its real usage counts against the caps instead. */
  settle(usage?: Usage): void;
}

/** A cap in dollars that several goals share. */
export interface SharedCap {
  left(): number;
  /** Reserves an amount, and returns a function that releases it. */
  hold(cost: number): () => void;
  /** The error that stops a goal whose next call does not fit. `note` is added to its message. */
  halt(goalId: number, needed: number, note?: string): Halt;
}

type PricedModel = Pick<Model, "spec" | "maxOutputTokens" | "isPriceAssumed">;

interface Amount {
  steps: number;
  tokens: number;
  cost: number;
}

/** If the caps leave room only for a shorter reply, the goal stops instead of paying for a useless one. */
const MIN_REPLY_TOKENS = 256;
/** A reply is cut below this only when the cap has no room for it. */
const USEFUL_REPLY_TOKENS = 4096;

/** Keeps one goal under its caps by reserving each call's worst-case usage before the call is made. */
export class Budget {
  private readonly goalId: number;
  private readonly limits: Limits;
  /** Spent or reserved. */
  private readonly committed: Amount;
  private inFlight = 0;
  private readonly waiting: (() => void)[] = [];
  private readonly shared: SharedCap;

  constructor(goalId: number, limits: Limits, spent: Spending, shared: SharedCap) {
    this.shared = shared;
    this.goalId = goalId;
    this.limits = limits;
    this.committed = { steps: spent.modelCalls, tokens: spent.countedTokens, cost: spent.countedUsd };
  }

  /**
   * Throws a `Halt` if the call does not fit. It first waits for running calls, which usually use less than they
   * reserved.
   */
  async reserve(model: PricedModel, call: WorstCase): Promise<Reservation> {
    for (;;) {
      try {
        return this.hold(model, call);
      } catch (error) {
        if (!this.inFlight) throw error;
        await new Promise<void>((resume) => this.waiting.push(resume));
      }
    }
  }

  private hold(model: PricedModel, call: WorstCase): Reservation {
    const { maxSteps, maxTokens, maxCost } = this.limits;
    const minReply = Math.min(MIN_REPLY_TOKENS, model.maxOutputTokens);
    const otherTokens = call.inputTokens + call.thinkingTokens;
    if (this.committed.steps >= maxSteps) throw this.halt(formatCount(maxSteps, "step"), { maxSteps: maxSteps * 2 });

    let output = Math.min(model.maxOutputTokens, maxTokens - this.committed.tokens - otherTokens);
    if (output < minReply) throw this.halt(formatCount(maxTokens, "token"), { maxTokens: maxTokens * 2 });

    const note = model.isPriceAssumed ? ` ${explainAssumedPrice(model.spec)}` : "";
    const minCost = call.cost(minReply);
    if (minCost > 0 && this.committed.cost + minCost > maxCost)
      throw this.halt(formatDollars(maxCost), { maxCost: maxCost * 2 }, note);
    const sharedLeft = Math.max(this.shared.left(), 0);
    if (minCost > sharedLeft) throw this.shared.halt(this.goalId, minCost, note);

    // A reply that never arrives is charged at its worst case. So one call reserves at most half of the remaining
    // money, if it can.
    const left = Math.max(Math.min(maxCost - this.committed.cost, sharedLeft), minCost);
    const fits = (reply: number) => call.cost(reply) <= (reply > USEFUL_REPLY_TOKENS ? (left + minCost) / 2 : left);
    while (!fits(output)) output = Math.max(Math.floor(output * 0.8), minReply);

    const held = { steps: 1, tokens: otherTokens + output, cost: call.cost(output) };
    this.adjust(held, 1);
    this.inFlight++;
    const release = this.shared.hold(held.cost);
    return {
      maxOutputTokens: output,
      settle: (usage) => {
        this.adjust(held, -1);
        release();
        this.inFlight--;
        for (const resume of this.waiting.splice(0)) resume();
        if (usage)
          this.adjust({ steps: usage.unanswered ? 0 : 1, tokens: countedTokens(usage), cost: countedUsd(usage) }, 1);
      },
    };
  }

  private adjust(amount: Amount, sign: 1 | -1): void {
    for (const key of ["steps", "tokens", "cost"] as const) this.committed[key] += sign * amount[key];
  }

  private halt(cap: string, higherCap: Record<string, number>, note = ""): Halt {
    const message = `Another model call could pass the cap of ${cap}.${note}`;
    const nextSteps = [nextStep("To go on", "retry", this.goalId, higherCap)];
    return new Halt({ status: "failed", reason: "budget", message, nextSteps });
  }
}
