/**
 * A concern is shown to the reviewer, but does not reject the change.
 *
 * - `hard`: rejected in every goal.
 * - `soft`: rejected when the goal aims at a check, and otherwise a concern.
 * - `review`: may be legitimate, so it is a concern. Without a reviewer, it counts as `soft`.
 * - `concern`: never rejected.
 */
export type Severity = "hard" | "soft" | "review" | "concern";

export interface Violation {
  severity: Severity;
  path: string;
  line?: number;
  /** Follows the location in a sentence, as in "src/a.ts:3 adds `@ts-ignore`". */
  what: string;
  /** The goal's text asks for this change, so it is not rejected. */
  isAsked?: boolean;
}
