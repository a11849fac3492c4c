// A goal saves checkpoints as it runs, and resumes from them after a crash, an approval or a retry. Each key names an
// append-only list. The keys and the fields below are stored in users' databases, so they must not be renamed.
import type { ConversationStep } from "../agent/conversation.ts";
import type { AskedQuestion } from "../agent/tools/ask-user.ts";
import type { Check } from "../checks/check.ts";
import type { Checkpoints } from "../state/queue/checkpoints.ts";
import type { Receipt } from "../state/queue/result.ts";
import type { ExecutorResult } from "./executors/executor.ts";
import type { ReviewVerdict } from "./validators/review/verdicts.ts";
import type { SupportingEvidence } from "./validators/validator.ts";

/** Every checkpoint key, with the type of one entry in its list. */
export interface CheckpointTable {
  // For the whole goal:
  /** The `goalStart` hooks have passed. */
  "start-hooks": true;
  /** The names of the teams that the goal was routed to, best first. */
  teams: string[];
  /** The cache was searched for a fix to replay, and none was accepted. */
  replay: true;
  /** A model has worked on the goal. */
  "model-work": true;
  /** The keys of the attempts that have started, and of those that were entered in their team's record. */
  "attempts-begun": string;
  "attempts-scored": string;
  /** The keys of the attempts and plans whose start is in the log. */
  "attempts-logged": string;
  /** What agents passed to the `remember` tool, and which attempts may have cheated. */
  remembered: { attempt: string; text: string; isAboutEnvironment?: boolean } | { cheated: string };
  questions: AskedQuestion;
  /** By the question's hash: how many notes the goal had when the question was first asked. */
  [key: `question-${string}`]: number;
  /** A lease under which the goal accepts no more notes. The queue writes this key itself. */
  "notes-closed": number;
  /** By round: the reflector has run. */
  [key: `reflected-${number}`]: true;
  /** For a goal with a number: each attempt that improved it. */
  kept: { work: ExecutorResult; accepted: SupportingEvidence };
  /** By tree: the commit that holds the result. */
  [key: `commit-${string}`]: string;

  // For the goal, and again for each subtask under that subtask's prefix. Numbers are attempt numbers unless noted.
  progress: RetryState;
  /** The learnings that the attempt was shown. */
  [key: `recalled-${number}`]: string[];
  /** By round and attempt: the planner's conversation. */
  [key: `planner-${number}-${number}`]: ConversationStep;
  /** A plan for many findings gets a further entry for each stage. */
  [key: `plan-${number}`]: Subtask[];
  [key: `summary-${number}`]: string;
  [key: `subtasks-${number}`]: PlanStep;
  /** The agent's conversation. A sub-agent's key adds `/` and the place of the `delegate` call. */
  [key: `worker-${string}`]: ConversationStep;
  /** The `--run` command has started. */
  [key: `command-${number}`]: true;
  [key: `outside-${number}`]: OutsideAgentStep;
  /** The executor has finished, and only validation is left. */
  [key: `work-${number}`]: ExecutorResult;
  /** By round and review request: the reviewer's conversation. */
  [key: `review-${number}-${string}`]: ConversationStep;
  /** By review request: the reviewer's approval. */
  [key: `approved-${string}`]: ReviewVerdict;
  /** A lower size limit for review requests, set after the provider refused one as too large. */
  "review-request-bytes": number;
}

export type CheckpointKey = keyof CheckpointTable;

export type OpenCheckpoints = <Key extends CheckpointKey>(key: Key) => Checkpoints<CheckpointTable[Key]>;

/** What can be changed when feedback alone does not help. */
export type Escalation = "team" | "model" | "plan";

/** What the retry loop carries from one attempt to the next. */
export interface RetryState {
  /** The number of the next attempt. Attempt 0 is the fixers'. */
  next: number;
  /** How many attempts count against the limit. The user's retry starts a new round, with a count of 0. */
  used: { round: number; attempts: number };
  /** The tree that the next attempt starts from. */
  from: string;
  /** The best tree so far. The user sees it if the goal gets no further. */
  best: string;
  /** The latest tree that became `best` although it made a check worse. */
  regressedBest?: string;
  /** What the next attempt is told about the last rejection. */
  feedback: string;
  rejected: Receipt["rejected"];
  /** A hash of the way in which the last attempt failed. */
  failure: string;
  /** The last two attempts failed in the same way. */
  isStuck: boolean;
  /** The escalations made so far. A change of team or model lasts for all later attempts. */
  escalations: Escalation[];
  /** The number of the attempt that the planner is to rewrite or split. */
  planAt?: number;
  /** A line about each attempt so far. */
  tried?: string[];
  /** For a goal with a number: how many notes the last rejected attempt had read. */
  notesRead?: number;
}

export interface Subtask {
  id: string;
  title: string;
  instructions: string;
  team: string;
  dependsOn: string[];
  /** The checks that this subtask alone must pass. */
  checks: Check[];
  /** Set if findings were split without a planner: the subtask fixes the `cause` of many, a first `sample`, or a `group`. */
  kind?: "cause" | "sample" | "group";
}

/** A subtask has started on the tree `base`. `turn` goes up each time that a failed merge makes it start again. */
export type SubtaskStart = { began: string; turn: number; base: string; feedback: string };
/** A subtask's work has been merged, which gave `tree`. */
type SubtaskMerge = { merged: string; notes: string[] } & Pick<
  ExecutorResult,
  "tree" | "report" | "notesRead" | "commands"
>;
type PlanStep = SubtaskStart | SubtaskMerge;

/** An outside agent's conversation ends with its process, so only its files and its reason for stopping are saved. */
type OutsideAgentStep = { type: "started" } | { type: "halted"; tree: string; asked?: string };
