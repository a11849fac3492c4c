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

/** The part of a goal that one subtask is responsible for. */
export interface SubtaskSpec {
  id: string;
  title: string;
  instructions: string;
  /** The checks that decide whether this subtask is done. The goal's checks run later, on all subtasks merged. */
  checks: Check[];
  /** The reports of the subtasks that this one depends on. */
  reports: string[];
  /** The tree that the subtask started from. */
  base: string;
}

/** Everything that describes one attempt. It is plain JSON, so that it can be sent to another machine. */
export interface AttemptSpec {
  /** Counts from 1 within the goal or subtask; 0 for the fixers. */
  number: number;
  /** How often the user has queued the goal again. */
  round: number;
  /** Whether a `setup` command installs the dependencies that a change adds. */
  canInstall: boolean;
  executor: "agent" | "command" | "fixers" | "custom";
  team: Team;
  /** The model to ask instead of the team's. */
  model?: string;
  /** The files contain a model's work that no reviewer has approved, perhaps from an earlier attempt. */
  hasModelWork?: boolean;
  /** The model that reviews, if it is not the goal's, and the reviewing model's context window from the settings. */
  reviewer?: { model?: string; contextWindow?: number };
  /** The change comes from the cache, where an earlier goal stored it. */
  isReplay?: boolean;
  part?: SubtaskSpec;
  text: string;
  request: GoalRequest;
  checks: Check[];
  /** The git tree that the goal began with. Validators compare the result with this. */
  start: string;
  /** The git tree that this attempt begins with. It may hold the work of earlier attempts. */
  from: string;
  /** Why the previous attempt was rejected. */
  feedback: string;
  /** The learnings from shared memory that apply to this work. */
  learnings: string[];
}

export interface CheckRunOptions {
  /** Runs the check again, and replaces the stored result. */
  again?: boolean;
  /** Asks for an extra run with this purpose. Its result is stored separately from the ordinary one. */
  phase?: Extract<CheckPhase, "confirm" | "repeat" | "canary" | "coverage">;
  /** Distinguishes several runs with the same phase and tree. */
  repeat?: number;
}

export interface CheckPorts {
  /**
   * Installs a tree's dependencies. Returns the config for workspaces that use them, and the tree with any lock files
   * that the install changed.
   */
  install(tree: string): Promise<{ workspaceConfig: WorkspaceConfig; tree: string; problem?: string }>;
  /**
   * Runs a check on a fresh copy of a tree. The result is reused for the same tree, unless the options ask for a new
   * run.
   */
  check(check: Check, tree: string, options?: CheckRunOptions): Promise<CheckResult>;
}

interface OutsideAgents {
  settings?: Record<string, OutsideAgent>;
  /** All of the goal's secrets. An agent gets only those that its settings name. */
  secrets: Environment;
  /** Makes `redact` mask these values from now on. */
  addSecrets(values: string[]): void;
}

/**
 * An attempt's only access to the outside. It never touches the database itself, so it can also run on another machine.
 */
export interface AttemptPorts extends CheckPorts {
  /** Throws a `Halt` when there is no model, or no budget left for it. */
  ask: AskModel;
  gate: ToolGate;
  extensions: LoadedExtensions;
  agents: OutsideAgents;
  teams: Team[];
  /** The tools that are available to the agent, including those from MCP servers and the user's modules. */
  tools(): Promise<Tool[]>;
  /** All notes that the user has added to the goal so far. */
  notes(): string[] | Promise<string[]>;
  checkpoints: OpenCheckpoints;
  record(event: Event): void;
  redact: Redact;
  /** Aborts when the goal is cancelled, the daemon stops, or the time limit is reached. */
  deadline: AbortSignal;
  /** Runs the executor on another machine. */
  elsewhere?: Executor;
}

export interface ExecutorResult {
  tree: string;
  /** The executor's own description of what it did. It is shown to people, but is never taken as evidence. */
  report: string;
  /**
   * `failed`: the executor stopped early. `refused`: it says that the goal is impossible, so there is no further
   * attempt.
   */
  ending: "finished" | "failed" | "refused";
  /** Added to the goal's message if the goal fails. */
  hint?: string;
  /** What the user can do about `hint`. */
  nextSteps?: NextStep[];
  /** Remarks for the receipt on how the change was made. */
  notes?: string[];
  /** A message for each change that git could not store in `tree`. Any of these gets the attempt rejected. */
  notCarried?: string[];
  /** How many of the user's notes the executor had seen. */
  notesRead?: number;
  /** Set if a spending or time limit stopped the work. */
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

/** Whether a model does the work, through goald's own agent or an outside one. */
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
