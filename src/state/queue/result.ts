import type { Check } from "../../checks/check.ts";

export type Evidence = "proven" | "checked" | "unchecked";

/** `empty` means that the check passed, but had no files or tests to look at. */
export type CheckState = "pass" | "fail" | "empty";

export interface CheckRecord extends Pick<Check, "name" | "kind" | "command" | "role" | "scope"> {
  /** Null if the check has not run. */
  before: CheckState | null;
  after: CheckState | null;
  /** The number of findings and failing tests. */
  problemsBefore: number | null;
  problemsAfter: number | null;
  /**
   * Whether the check ran to its end. On a receipt without proof, it must also be among checks that cover the change.
   */
  conclusive: boolean;
}

/** Where a hunk starts in the changed file. */
export interface Place {
  file: string;
  line: number;
}

/** A goal's number at the start and in its best result. For a noisy number these are medians. */
export interface MetricResult {
  command: string;
  before: number;
  after: number;
}

/** What was found out about the change itself. A field is absent if nobody looked, as in receipts from 0.1.0. */
export interface ChangeFacts {
  /** Only types, comments and formatting changed, and the guard had no concern. */
  runtimeUnchanged?: boolean;
  /** `running` lists the hunks that change more than types, comments and formatting. */
  hunks?: { total: number; running: Place[] };
  /** The hunks that the checks pass without. */
  unexercised?: Place[];
  /**
   * The faults that were planted to test new tests, out of those `available`. Only the new tests catch the `caught`
   * ones, the old tests catch the `known` ones, and the rest `survived` or only caused a crash.
   */
  faults?: Record<"available" | "planted" | "caught" | "known" | "survived", number>;
  metric?: MetricResult;
}

/** The evidence for a change, tied to its tree. */
export interface Receipt extends ChangeFacts {
  startTree: string;
  tree: string;
  checks: CheckRecord[];
  /** The evidence that the goal itself was reached. */
  proof: string[];
  alreadyFailing: string[];
  rejected: { attempt: number; by: string; why: string }[];
  /** Changes that a person should look at, such as edits to tests and settings. */
  concerns: string[];
  /** Other remarks, such as flaky checks and the reviewer's feedback. */
  notes: string[];
  notChecked: string[];
  sandbox: "bubblewrap" | "runtime" | "wrapper" | "none";
}

export interface SubtaskState {
  id: string;
  title: string;
  team: string;
  dependsOn: string[];
  status: "queued" | "running" | "blocked" | "done" | "failed" | "cancelled";
}

/** The ways to do a goal's work, in the order in which they are tried. The last two replace all the others. */
export const RUNGS = ["replay", "fixers", "cheaperModel", "model", "strongerModel", "executor", "command"] as const;
export type Rung = (typeof RUNGS)[number];

export interface GoalResult {
  subtasks: SubtaskState[];
  /** The result of a read-only team. */
  answer: string | null;
  /** The subject of the result's commit. This and the next two are absent from results that 0.1.0 stored. */
  title?: string;
  /** The last message of the model that did the work. It is a claim, and no evidence. */
  summary?: string;
  /** Other work that the model noticed. */
  suggestions?: string[];
  attempts: number;
  /** Attempts by teams that were rejected, over all subtasks. */
  rejections: number;
  /** The team of the latest attempt on the goal itself. Null where no team was needed, or a command did the work. */
  team: string | null;
  /** The highest rung that has worked on the goal. Absent if none has, and in results from 0.1.0. */
  rung?: Rung;
  /** The findings that rules mended in the result. */
  ruleFindings?: number;
  /** The examples that the agent was shown, as in "goal 3" or "commit 1a2b3c4d". */
  examples?: string[];
  /** Replies, plans and patches that came from a cache. */
  cache: Record<"exact" | "pattern" | "learned", number>;
  /**
   * `control`: learnings were withheld, to measure their effect. `off`: the user disabled them. Null if there was no
   * learning to withhold.
   */
  memory: "on" | "control" | "off" | null;
  checks: CheckRecord[];
  evidence: Evidence | null;
  branch: string | null;
  /**
   * The result's commit in the project's private repository. For a goal that is not done, its best valid partial work.
   */
  commit: string | null;
  receipt: Receipt | null;
  /** Only a goal with a number has this. */
  metric?: MetricResult;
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
