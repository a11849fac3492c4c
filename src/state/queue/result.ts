import type { Check } from "../../checks/check.ts";

export type Evidence = "proven" | "checked" | "unchecked";

/** `empty`: it passed, but had nothing to look at. */
export type CheckState = "pass" | "fail" | "empty";

export interface CheckRecord extends Pick<Check, "name" | "kind" | "command" | "role" | "scope"> {
  /** Null where it has not run. */
  before: CheckState | null;
  after: CheckState | null;
  /** Findings and failing tests. */
  problemsBefore: number | null;
  problemsAfter: number | null;
  /** Whether it ran to its end and, on a receipt without proof, is among checks that together read the change. */
  conclusive: boolean;
}

/** The evidence for a change, tied to its tree. */
export interface Receipt {
  startTree: string;
  tree: string;
  checks: CheckRecord[];
  /** What shows that the goal itself was reached. */
  proof: string[];
  alreadyFailing: string[];
  rejected: { attempt: number; by: string; why: string }[];
  /** What only a reader can judge, such as edits to tests and settings. */
  concerns: string[];
  /** Flaky checks, the reviewer's word, and the like. */
  notes: string[];
  notChecked: string[];
  sandbox: "bubblewrap" | "wrapper" | "none";
}

export interface SubtaskState {
  id: string;
  title: string;
  team: string;
  dependsOn: string[];
  status: "queued" | "running" | "blocked" | "done" | "failed" | "cancelled";
}

export interface GoalResult {
  subtasks: SubtaskState[];
  /** The result of a team that only reads. */
  answer: string | null;
  attempts: number;
  /** Attempts by teams that were rejected, over all subtasks. */
  rejections: number;
  /** The team of the latest attempt on the goal itself. Null where no team was needed, or a command did the work. */
  team: string | null;
  /** Replies, plans and patches that came from a cache. */
  cache: Record<"exact" | "pattern" | "learned", number>;
  /** `control`: held out, to measure memory by. `off`: `--no-memory`. Null until a learning could be held out. */
  memory: "on" | "control" | "off" | null;
  checks: CheckRecord[];
  evidence: Evidence | null;
  branch: string | null;
  /** The result, or the best honest work of a goal that is not done, in the project's private repository. */
  commit: string | null;
  receipt: Receipt | null;
}

export const EMPTY_RESULT: GoalResult = {
  subtasks: [],
  answer: null,
  attempts: 0,
  rejections: 0,
  team: null,
  cache: { exact: 0, pattern: 0, learned: 0 },
  memory: null,
  checks: [],
  evidence: null,
  branch: null,
  commit: null,
  receipt: null,
};
