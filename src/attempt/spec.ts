import type { Team } from "../base/config/teams.ts";
import type { Check } from "../checks/check.ts";
import type { RuleUse } from "../state/memory/rules.ts";
import type { GoalRequest, MetricRequest, Revision } from "../state/queue/goal.ts";

/** Everything that describes one attempt. It is plain JSON, so that it can be sent to another machine. */
export interface AttemptSpec {
  /** Counts from 1 within the goal or subtask. Attempt 0 is the fixers'. */
  number: number;
  /** Goes up when the user retries the goal, unless it was only waiting. Each round gets the full attempt limit. */
  round: number;
  /** Whether a `setup` command installs the dependencies that a change adds. */
  canInstall: boolean;
  executor: "agent" | "command" | "fixers" | "custom";
  team: Team;
  /** The model to ask instead of the team's. */
  model?: string;
  /** That model's context window, if the settings give it. */
  contextWindow?: number;
  /** Set if `cheaperModel` makes this attempt. It may use only this many steps, so that enough are left after it. */
  cheaperSteps?: number;
  /** A hook of the user's may veto or change what `read_file` returns, so no source is quoted without that tool. */
  hasReadHooks?: boolean;
  /** The same for the writing tools. Rules would bypass such a hook, so none are used. */
  hasEditHooks?: boolean;
  /** What rules have changed in the files. */
  ruleUses?: RuleUse[];
  /** Similar work that was done before, each as a section for the brief. */
  examples?: string[];
  /** The `formatter` setting. */
  formatter?: string | false;
  /** The files contain a model's work that no reviewer has approved, perhaps from an earlier attempt. */
  hasModelWork?: boolean;
  /** The model that reviews, if it is not the goal's, and the reviewing model's context window from the settings. */
  reviewer?: { model?: string; contextWindow?: number };
  /** The change comes from the cache, where an earlier goal stored it. */
  isReplay?: boolean;
  /** Set if this attempt is for one subtask of a plan. */
  subtask?: SubtaskSpec;
  /** The goal, in the user's words. */
  text: string;
  /** Prompt sections on the goals that came before this one, for the worker and the reviewer. */
  background?: string;
  revision?: Pick<Revision, "kind" | "tree" | "conflicts"> & { hasFeedback: boolean };
  /** A few subjects from the project's log, to show its style. */
  commitSubjects?: string[];
  /** The options that the goal was submitted with. */
  request: GoalRequest;
  checks: Check[];
  /** The checks that are narrowed to the tests near each change. */
  relatedChecks?: Check[];
  /** Set for a goal with a number. */
  metric?: MetricSpec;
  /** How long the probes may take, if the settings say. */
  probeBudgetMs?: number;
  /** The git tree that the goal began with. Validators compare the result with this. */
  start: string;
  /** The git tree that this attempt begins with. It may hold the work of earlier attempts. */
  from: string;
  /** Why there is another attempt: a rejection, a failed merge or an unread note. */
  feedback: string;
  /** What the earlier attempts did, and how each ended. */
  tried?: string[];
  /** The learnings from shared memory that apply to this work. */
  learnings: string[];
}

export interface MetricSpec extends MetricRequest {
  /** Runs `command`. */
  check: Check;
  /** The number at the start. */
  before: number;
  /** The work with the best number so far, which this attempt has to beat. Undefined if that is the start. */
  best?: { tree: string; notesRead?: number };
}

/** The part of a goal that one subtask is responsible for. */
export interface SubtaskSpec {
  id: string;
  title: string;
  instructions: string;
  /** The checks that decide whether this subtask is done. The goal's checks run later, on all subtasks merged. */
  checks: Check[];
  /** It is no failure if the subtask finds nothing to change. */
  isOptional?: boolean;
  /** The reports of the subtasks that this one depends on. */
  reports: string[];
  /** The tree that the subtask started from. */
  base: string;
}

/** The checks that this attempt has to make pass. The others must only not get worse. */
export const getMustPassChecks = ({ checks, subtask }: Pick<AttemptSpec, "checks" | "subtask">) =>
  subtask?.checks ?? checks.filter(({ role }) => role !== "watched");
