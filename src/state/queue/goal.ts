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

/** From `--minimize` or `--maximize`, and `--target`. */
export interface MetricRequest {
  command: string;
  direction: "minimize" | "maximize";
  target?: number;
}

/** The options that a goal was submitted with. */
export interface GoalRequest {
  until: string[];
  check: string[];
  metric?: MetricRequest;
  run?: string;
  executor?: string;
  team?: string;
  /** Only a fleet worker with this label may take it. */
  label?: string;
  tags: string[];
  plan: "auto" | "always" | "never" | "review";
  allowEdit: string[];
  require?: "proven" | "checked";
  /** Ask the reviewer even about a replay, or about work that no model wrote. */
  review: boolean;
  /** `--no-review`. It has its own field, because stored goals hold `review: false` for "neither flag". */
  skipReview?: boolean;
  cache: boolean;
  memory: boolean;
  /** Whether the goal's commands may use the network. */
  network: boolean;
  clean?: boolean;
  /** Another agent wrote the text, and not the user. */
  isFromAgent?: boolean;
  /** The permissions that the agent asked for in a question, and that the user granted with a plain yes. */
  granted?: string[];
  /** For each of `granted`, how many notes the goal had before it. */
  grantedAt?: number[];
  /** Whether the daemon opens a pull request once the goal is done. */
  pr?: boolean;
  /** From `--until-merged`: how many revisions the daemon may make for the pull request by itself. */
  rounds?: number;
  /** The issue that the text comes from. `reference` has the form `owner/name#12`. */
  issue?: { url: string; reference: string };
  mode?: PermissionMode;
  /** The model and limits that were given for this goal. They take precedence over later changes to the settings. */
  model?: string;
  limits: Partial<Limits>;
}

/** The settings that are stored with a goal. */
export const GOAL_SETTINGS = [
  "checks",
  "setup",
  "copyFiles",
  "readable",
  "sandbox",
  "permissions",
  "hooks",
  "dailyCost",
  "concurrency",
  "modules",
  "mcpServers",
  "agents",
  "memory",
  "cache",
  "probeBudget",
  "formatter",
  "projectPrograms",
] as const;

/** The configuration from the submitter's shell and settings. It is read again when the goal is retried. */
export interface GoalConfig {
  model: ModelChoice | null;
  /** Used in this order while the providers of the earlier models are paused. */
  fallbackModels: ModelChoice[];
  /** Makes the first attempt at an aimed goal. Absent from goals that 0.1.0 stored. */
  cheaperModel?: ModelChoice | null;
  /** Takes over when attempts stop making progress. */
  strongerModel: ModelChoice | null;
  /** Reviews in place of `model`. Absent from goals that 0.1.0 stored. */
  reviewerModel?: ModelChoice | null;
  /** `cheaperModel`, `strongerModel` and `reviewerModel`, plus every model that a team file names. */
  otherModels: ModelChoice[];
  /** The teams that the user and the project define. */
  teams: Team[];
  limits: Limits;
  settings: Pick<Settings, (typeof GOAL_SETTINGS)[number]>;
  /** The user agreed that commands may run where there is no sandbox. */
  mayRunUnconfined: boolean;
  /** The user agreed that goald installs the project's missing dependencies. Absent from goals that 0.1.0 stored. */
  mayInstall?: boolean;
  env: Environment;
  /** The name under which the daemon holds the submitter's keys. */
  handover: string;
}

export interface GoalSpec extends GoalConfig {
  project: Project;
  snapshot: Snapshot;
  request: GoalRequest;
  /** How often the user has queued the goal again. Each round gets its own number of attempts. */
  round: number;
  /**
   * Set for an eval trial: the folders with its answers, which must stay hidden, and whether it may write learnings.
   */
  trial?: { hidden: string[]; learns: boolean };
  revision?: Revision;
}

/**
 * What a goal takes over from the result that it revises. It is judged from its own snapshot, so its diff and its receipt
 * cover the earlier work too. What the user asked for in each revision is among its notes.
 */
export interface Revision {
  /**
   * - `change`: the files have to change.
   * - `comments`: a reply to the comments in `feedback` may be enough.
   * - `refresh`: the earlier work was only moved, and needs a model only if that broke it.
   */
  kind: "change" | "comments" | "refresh";
  /** The text and the title of the first goal. */
  originalText: string;
  originalTitle: string | null;
  /** The summaries or answers of the earlier goals, oldest first. */
  summaries: string[];
  /** The commit body of the earlier goal. It is kept unless this revision describes the whole change anew. */
  earlierBody: string;
  /** The snapshot's tree with the earlier work merged in. */
  tree: string;
  /** The files in which that merge conflicted. Text files hold conflict markers. */
  conflicts: string[];
  /** Failed checks and review comments from the pull request. Other people wrote this, so it permits nothing. */
  feedback?: string;
  /** The commit of the pull request's branch that `tree` includes. */
  branchTip?: string;
  /** Set if the daemon queued this revision. It then shares the caps of that goal. */
  capsOfGoalId?: number;
}

/** What became of a result. `closed` means that its pull request was closed without a merge. */
export type UserReview =
  { action: "discarded"; why?: string } | { action: "applied" | "merged" | "deleted" | "revised" | "closed" };

/** The change that `apply` made to the user's files: the trees before and after, and the goal's result commit. */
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
  revisesId: number | null;
  /** For a revision: the first of the goals that it stands for. */
  originalId: number | null;
  scheduleId: number | null;
  /** When a wait for a provider or for room on the disk ends. */
  resumeAt: number | null;
  /** Whether garbage collection has deleted the goal's log and change. */
  pruned: 0 | 1;
  status: GoalStatus;
  reason: Ending["reason"];
  message: string;
  nextSteps: NextStep[];
  /** The lease number. It increases with every change of status, so that an earlier runner can no longer write. */
  lease: number;
  /** Time spent running, which is what `--timeout` limits. */
  elapsedMs: number;
  createdAt: number;
  startedAt: number | null;
  finishedAt: number | null;
  result: GoalResult | null;
  review: UserReview | null;
  /** Unlike `review`, this is kept when the goal is queued again, because the change is still in the user's files. */
  applied: AppliedChange | null;
  spec: GoalSpec;
}

/** What the whole result has to achieve. A revision's own text only says what to change. */
export const getTaskText = ({ text, spec }: Pick<Goal, "text" | "spec">) => spec.revision?.originalText ?? text;

/** Whether the goal's snapshot holds more than the user's own code: another goal's result, or a pull request's commits. */
export const isChained = ({ afterId, spec }: Pick<Goal, "afterId" | "spec">) =>
  afterId !== null || Boolean(spec.revision?.branchTip);

/** Separates the user's messages, because a later one can withdraw a permission. */
export const MESSAGE_BREAK = "\n\f\n";

/**
 * The text that the guard takes as permission, as in "remove the old tests", oldest message first. The text of an agent
 * or of an issue gives none. Notes and answers always count, because only the user can add them.
 */
export function collectUserText({
  text,
  request,
  notes = [],
}: {
  text: string;
  request: GoalRequest;
  notes?: string[];
}) {
  const { isFromAgent, issue, granted = [], grantedAt = [] } = request;
  const messages = [
    ...granted.map((text, index) => ({ text, at: grantedAt[index] ?? notes.length })),
    ...notes.map((text, at) => ({ text, at })),
  ].sort((a, b) => a.at - b.at);
  return [isFromAgent || issue ? "" : text, ...messages.map(({ text }) => text)].join(MESSAGE_BREAK);
}

export const isActive = ({ status }: Pick<Goal, "status">) => status === "queued" || status === "running";

export const isUnfinished = (goal: Pick<Goal, "status">) => isActive(goal) || goal.status === "blocked";

/** Whether the goal is queued until a set time. A retry makes it run sooner. */
export const isPostponed = ({ reason }: Pick<Goal, "reason">) => reason === "daily_budget" || reason === "rate_limit";

export const awaitsApproval = ({ reason }: Pick<Goal, "reason">) => reason === "approval" || reason === "plan_review";

/** The summary of a revision that the user asked for covers the whole change. Any other covers only that revision. */
export const describesWholeChange = ({ kind, hasFeedback }: Pick<Revision, "kind"> & { hasFeedback: boolean }) =>
  kind === "change" && !hasFeedback;

/** A revision stands for the whole change, so it has the title of the first goal. */
export const getTitle = ({ spec, result }: Pick<Goal, "spec" | "result">) =>
  spec.revision?.originalTitle ?? result?.title ?? null;
