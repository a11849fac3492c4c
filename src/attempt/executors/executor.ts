import type { AskModel } from "../../agent/metered-model.ts";
import type { ToolGate } from "../../agent/tools/call.ts";
import type { Tool } from "../../agent/tools/tool.ts";
import type { Environment } from "../../base/config/environment.ts";
import type { OutsideAgent } from "../../base/config/settings.ts";
import type { Team } from "../../base/config/teams.ts";
import type { LoadedExtensions } from "../../base/extensions/load.ts";
import type { NextStep } from "../../base/next-step.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import { type Ending, isLimit } from "../../state/queue/ending.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import type { CheckPhase, Event } from "../../state/trace/event.ts";
import type { Redact } from "../../state/trace/redact.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { OpenCheckpoints } from "../checkpoint-table.ts";

/** The part of a goal that one subtask answers for. */
export interface SubtaskSpec {
  id: string;
  title: string;
  instructions: string;
  /** Its own definition of done. The goal's checks judge the merged whole. */
  checks: Check[];
  /** From the subtasks that it depends on. */
  reports: string[];
  /** The tree that it was given. */
  base: string;
}

/** One attempt, as plain JSON. */
export interface AttemptSpec {
  /** Counts from 1 within the goal or subtask; 0 for the fixers. */
  number: number;
  /** How often the user has queued the goal again. */
  round: number;
  /** Whether a `setup` command installs the dependencies that a change adds. */
  canInstall: boolean;
  executor: "agent" | "command" | "fixers" | "custom";
  team: Team;
  /** A model to ask in place of the team's. */
  model?: string;
  /** The files hold a model's work that no reviewer has approved, whatever this attempt's own executor is. */
  hasModelWork?: boolean;
  /** The model that reviews in place of the goal's, and the window that the settings state for whichever does. */
  reviewer?: { model?: string; contextWindow?: number };
  /** The change comes from the cache, where an earlier goal stored it. */
  isReplay?: boolean;
  part?: SubtaskSpec;
  text: string;
  request: GoalRequest;
  checks: Check[];
  /** The tree that the goal began with, against which all is judged. */
  start: string;
  /** The tree that this attempt begins with. */
  from: string;
  /** Why the attempt before was rejected. */
  feedback: string;
  /** What shared memory has on this work. */
  learnings: string[];
}

export interface CheckRunOptions {
  /** Runs it once more, and lets that result take the place of the first. */
  again?: boolean;
  /** Asks for a run with a purpose of its own. Its result is kept beside the ordinary one. */
  phase?: Extract<CheckPhase, "confirm" | "repeat" | "canary" | "coverage">;
  /** Tells several runs with one phase on one tree apart. */
  repeat?: number;
}

export interface CheckPorts {
  /** The workspaceConfig for a tree, and the tree again with any lock files that installing its dependencies changed. */
  install(tree: string): Promise<{ workspaceConfig: WorkspaceConfig; tree: string; problem?: string }>;
  /** Runs a check on a fresh copy of a tree. It runs once for each tree, unless the options ask for more. */
  check(check: Check, tree: string, options?: CheckRunOptions): Promise<CheckResult>;
}

interface OutsideAgents {
  settings?: Record<string, OutsideAgent>;
  /** All of the goal's. An agent gets only those that it names. */
  secrets: Environment;
  /** Has `redact` mask these from now on. */
  addSecrets(values: string[]): void;
}

/** All that an attempt can reach outside itself. */
export interface AttemptPorts extends CheckPorts {
  /** Throws a `Halt` when there is no model, or no budget left for it. */
  ask: AskModel;
  gate: ToolGate;
  extensions: LoadedExtensions;
  agents: OutsideAgents;
  teams: Team[];
  /** What a worker is offered. */
  tools(): Promise<Tool[]>;
  /** All that the user has added to the goal so far. */
  notes(): string[] | Promise<string[]>;
  checkpoints: OpenCheckpoints;
  record(event: Event): void;
  redact: Redact;
  /** Fires when the goal is cancelled, the daemon stops, or the time is up. */
  deadline: AbortSignal;
  /** Runs the executor on another machine. */
  elsewhere?: Executor;
}

export interface ExecutorResult {
  tree: string;
  /** The executor's own account. It is shown, and never believed. */
  report: string;
  /** `failed`: it broke off. `refused`: it says that the goal cannot be reached, so another attempt is pointless. */
  ending: "finished" | "failed" | "refused";
  /** For the user, should the goal fail. */
  hint?: string;
  /** What the user can do about `hint`. */
  nextSteps?: NextStep[];
  /** What the receipt should say about how it was made. */
  notes?: string[];
  /** A message for each change that the tree could not hold. The goal stops with these. */
  notCarried?: string[];
  /** How many of the user's notes its author had seen. */
  notesRead?: number;
  /** The cap that cut the work short. */
  limit?: Ending;
}

/**
 * Changes the files for one attempt: it starts from the tree `spec.from`, and returns a new tree. It does not judge its
 * own work, because the validators do that. It stops when `ports.deadline` aborts.
 *
 * To add one, write a file like command.ts, and add it to `AttemptSpec["executor"]` and to `EXECUTORS` in
 * ../teams/attempt.ts. test/seams.test.ts runs every entry of that table.
 */
export type Executor = (spec: AttemptSpec, ports: AttemptPorts) => Promise<ExecutorResult>;

export const getAimedChecks = ({ checks, part }: Pick<AttemptSpec, "checks" | "part">) =>
  part?.checks ?? checks.filter(({ role }) => role !== "watched");

/** Whether a model does the work, here or as an outside agent. */
export const isModelExecutor = (
  { executor, request }: Pick<AttemptSpec, "executor" | "request">,
  { agents }: Pick<AttemptPorts, "agents">,
) => executor === "agent" || (executor === "custom" && Object.hasOwn(agents.settings ?? {}, request.executor ?? ""));

/**
 * Runs an executor's work in a new workspace that starts from `tree`. If a spending or time limit stops the work, the
 * files are still returned, because the fix may already be complete.
 */
export function workInWorkspace(
  config: WorkspaceConfig,
  tree: string,
  signal: AbortSignal,
  work: (workspace: Workspace) => Promise<ExecutorResult>,
): Promise<ExecutorResult> {
  return Workspace.with(config, tree, { purpose: "work", signal }, async (workspace) => {
    try {
      const result = await work(workspace);
      return { notCarried: workspace.notCarried, ...result };
    } catch (error) {
      if (!isLimit(error)) throw error;
      return {
        tree: await workspace.capture(),
        notCarried: workspace.notCarried,
        report: "The work was cut short by a cap.",
        ending: "failed",
        limit: error.ending,
      };
    }
  });
}
