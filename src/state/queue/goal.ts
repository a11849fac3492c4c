import type { Environment } from "../../base/config/environment.ts";
import type { ModelChoice } from "../../base/config/model-choice.ts";
import type { PermissionMode } from "../../base/config/permission-rule.ts";
import type { Limits, Settings } from "../../base/config/settings.ts";
import type { Team } from "../../base/config/teams.ts";
import type { NextStep } from "../../base/next-step.ts";
import type { Project } from "../../workspace/git/project.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { Ending } from "./ending.ts";
import type { GoalResult } from "./result.ts";

export const GOAL_STATUSES = ["queued", "running", "blocked", "done", "failed", "cancelled"] as const;
export type GoalStatus = (typeof GOAL_STATUSES)[number];

/** What the user asked for, beside the text. */
export interface GoalRequest {
  until: string[];
  check: string[];
  run?: string;
  executor?: string;
  team?: string;
  /** Only a fleet worker with this label may take it. */
  label?: string;
  tags: string[];
  plan: "auto" | "always" | "never" | "review";
  allowEdit: string[];
  require?: "proven" | "checked";
  /** `--review`: ask the reviewer even about work that no model wrote, and about a replay. */
  review: boolean;
  /** `--no-review`. It has its own field, because stored goals hold `review: false` for "neither flag". */
  skipReview?: boolean;
  cache: boolean;
  memory: boolean;
  /** The work's commands may use the network. */
  network: boolean;
  clean?: boolean;
  /** Another agent wrote the text, and not the user. */
  isFromAgent?: boolean;
  /** What a worker asked permission for, where the user answered with a plain yes. */
  granted?: string[];
  /** The daemon opens a pull request once it is done. */
  pr?: boolean;
  mode?: PermissionMode;
  /** The model and limits that were named for this goal; they outlast a change of settings. */
  model?: string;
  limits: Partial<Limits>;
}

/** What the submitter's shell and settings said. Queuing the goal again takes it anew. */
export interface GoalConfig {
  model: ModelChoice | null;
  /** Asked in this order while the providers before them are paused. */
  fallbackModels: ModelChoice[];
  /** For work that is stuck. */
  strongerModel: ModelChoice | null;
  /** Reviews in place of `model`. Absent from goals that 0.1.0 stored. */
  reviewerModel?: ModelChoice | null;
  /** `strongerModel` and `reviewerModel`, plus every model that a team file names. */
  otherModels: ModelChoice[];
  /** The user's and the project's own. */
  teams: Team[];
  limits: Limits;
  settings: Pick<
    Settings,
    | "checks"
    | "setup"
    | "copyFiles"
    | "readable"
    | "sandbox"
    | "permissions"
    | "hooks"
    | "dailyCost"
    | "concurrency"
    | "modules"
    | "mcpServers"
    | "agents"
    | "memory"
    | "cache"
  >;
  /** The user agreed that commands may run where there is no sandbox. */
  mayRunUnconfined: boolean;
  /** It was given `--pr`, so the daemon also holds what git and gh log in with. */
  opensPullRequest?: boolean;
  env: Environment;
  /** The name under which the daemon holds the submitter's keys. */
  handover: string;
}

export interface GoalSpec extends GoalConfig {
  project: Project;
  snapshot: Snapshot;
  request: GoalRequest;
  /** How often the user has queued it again. Each round has its own attempts. */
  round: number;
  /** Set for an eval: the folders that hold its answers, and whether it writes learnings as well as reading them. */
  trial?: { hidden: string[]; learns: boolean };
}

/** What the user did with a result. */
export type UserReview = { action: "discarded"; why?: string } | { action: "applied" | "merged" | "deleted" };

/** What `apply` put into the user's files: the trees before and after, and the result that it came from. */
export interface AppliedChange {
  from: string;
  to: string;
  commit: string;
}

export interface Goal {
  id: number;
  project: string;
  text: string;
  priority: number;
  key: string | null;
  afterId: number | null;
  scheduleId: number | null;
  /** When a wait for a provider or for room on the disk ends. */
  resumeAt: number | null;
  /** Its log and change have gone to `goal gc`. */
  pruned: 0 | 1;
  status: GoalStatus;
  reason: Ending["reason"];
  message: string;
  nextSteps: NextStep[];
  /** Goes up whenever the goal changes hands, so that an earlier holder can no longer write. */
  lease: number;
  /** Time spent running, which is what `--timeout` limits. */
  elapsedMs: number;
  createdAt: number;
  startedAt: number | null;
  finishedAt: number | null;
  result: GoalResult | null;
  review: UserReview | null;
  /** It outlasts the review, which ends when the goal is queued again. */
  applied: AppliedChange | null;
  spec: GoalSpec;
}

/**
 * The text that the guard takes as permission, as in "remove the old tests". An agent's goal gives none. Notes and
 * answers always count, because an agent cannot add any.
 */
export const collectUserText = ({
  text,
  request,
  notes = [],
}: {
  text: string;
  request: GoalRequest;
  notes?: string[];
}) => [request.isFromAgent ? "" : text, ...notes, ...(request.granted ?? [])].join("\n");

export const isActive = ({ status }: Pick<Goal, "status">) => status === "queued" || status === "running";

/** It is queued until a time, and `goal retry` can have it go on sooner. */
export const isPostponed = ({ reason }: Pick<Goal, "reason">) => reason === "daily_budget" || reason === "rate_limit";

export const awaitsApproval = ({ reason }: Pick<Goal, "reason">) => reason === "approval" || reason === "plan_review";
