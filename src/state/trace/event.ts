import type { NextStep } from "../../base/next-step.ts";
import type { CheckKind } from "../../checks/check.ts";
import type { Usage } from "../../models/model.ts";
import type { Rule, RuleUse } from "../memory/rules.ts";
import type { UserReview } from "../queue/goal.ts";

/**
 * - `start`: on the tree that the goal began with.
 * - `confirm`: on a tree without the change again, to see whether it failed by chance.
 * - `canary`: on the starting tree with a planted error, to see whether the check notices.
 * - `change`: on the result of some work.
 * - `repeat`: on that result again, to see whether it passed by chance.
 * - `coverage`: on that result with an error planted in changed files, to see whether the check reads them.
 * - `reverted`: on that result with some or all of its hunks taken out, to see whether the check misses them.
 * - `narrowed`: on that result with fewer test files, to see whether probes can use that quicker command.
 * - `counted`: on that result with counters in the source, to see which statements the tests run.
 * - `fault`: on that result with a small fault in its code, to see whether the tests catch it.
 * - `measure`: the command that prints a goal's number.
 */
export type CheckPhase =
  | "start"
  | "confirm"
  | "canary"
  | "change"
  | "repeat"
  | "coverage"
  | "reverted"
  | "narrowed"
  | "counted"
  | "fault"
  | "measure";

/** Whether a run only tests the evidence. Such a run is often meant to fail, so progress leaves it out. */
export const isExtraRun = (phase: CheckPhase) => phase !== "start" && phase !== "change";

/** What a check that is not met reported. */
export interface CheckFailure {
  command: string;
  /** The first failing tests or findings, out of `total`. */
  problems: string[];
  total: number;
  /** The last lines that it printed. */
  output: string;
}

export type Event =
  | { type: "goal.queued" }
  | { type: "goal.started" }
  | { type: "goal.ended"; status: string; reason: string | null; message: string; nextSteps?: NextStep[] }
  | { type: "goal.reviewed"; action: UserReview["action"] | "undone" }
  | { type: "goal.published"; url: string }
  | { type: "goal.waiting"; reason: string; message: string; nextSteps?: NextStep[] }
  | { type: "goal.noted"; text: string }
  | { type: "warning"; message: string; nextSteps?: NextStep[] }
  | { type: "setup.started"; command: string }
  | { type: "command.started"; command: string }
  /** `repeat` tells apart the runs of one check and phase, which may overlap. */
  | { type: "check.started"; name: string; command: string; phase: CheckPhase; repeat?: number | string }
  | {
      type: "check.finished";
      repeat?: number | string;
      name: string;
      kind: CheckKind;
      phase: CheckPhase;
      /** Whether the goal has to make it pass. */
      aimed: boolean;
      passed: boolean;
      problems: number;
      cached: boolean;
      durationMs: number;
    }
  /** `before` belongs to the start, or to the best earlier result if this one did not beat it. `runs` is 1 if the number does not vary. */
  | { type: "metric.measured"; attempt: number; before: number; after: number; runs: number; isBetter: boolean }
  /** `model` is set if `cheaperModel` or `strongerModel` makes the attempt. */
  | {
      type: "attempt.started";
      attempt: number;
      executor: string;
      team: string;
      subtask?: string;
      model?: string;
      /** It had started before, and was interrupted or had to wait. */
      resumed?: boolean;
    }
  | {
      type: "attempt.finished";
      attempt: number;
      executor: string;
      team: string;
      subtask?: string;
      accepted: boolean;
      why: string;
      /** The validator that rejected it, or `setup` or `cap`. */
      by?: string;
      report: string;
      failures?: CheckFailure[];
    }
  | { type: "attempt.placed"; attempt: number; subtask?: string; worker: string }
  | { type: "cache.hit"; layer: "exact" | "pattern" | "learned"; sourceGoalId: number }
  | { type: "cache.rejected"; why: string }
  | { type: "memory.recalled"; attempt: number; subtask?: string; learningIds: number[] }
  | { type: "memory.learned"; learningId: number; text: string }
  | { type: "memory.examples"; attempt: number; sources: string[] }
  | { type: "rule.found" | "rule.retired"; rule: Rule }
  | ({ type: "rule.applied" } & RuleUse)
  | { type: "model.started"; role: string; model: string }
  | { type: "model.replied"; role: string; text: string; usage: Usage; durationMs: number }
  | { type: "context.compacted"; how: "cut" | "summary" }
  | { type: "model.failed"; model: string; why: string }
  | { type: "tool.started"; callId: string; tool: string; args: Record<string, unknown>; risk: string | null }
  | { type: "tool.decided"; callId: string; tool: string; risk: string; verdict: "allow" | "ask" | "deny"; why: string }
  | { type: "approval.requested"; approvalId: number; tool: string }
  | { type: "approval.answered"; approvalId: number; status: "approved" | "denied"; message?: string }
  | { type: "tool.finished"; callId: string; tool: string; failed: boolean; output: string; durationMs: number };

export type LoggedEvent = Event & { seq: number; time: string; goalId: number };
