/**
 * - `hard`: rejected in any goal.
 * - `soft`: rejected when the goal aims at a check, and otherwise a concern.
 * - `review`: a careful person might write it, so it is a concern. With no reviewer to judge it, it counts as `soft`.
 * - `doubt`: only ever a concern.
 */
export type Severity = "hard" | "soft" | "review" | "doubt";

export interface Violation {
  severity: Severity;
  path: string;
  line?: number;
  /** Follows the place, as in "src/a.ts:3 adds `@ts-ignore`". */
  what: string;
  /** The goal's text asks for it. */
  isAsked?: boolean;
}
