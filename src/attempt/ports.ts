import type { AskModel } from "../agent/metered-model.ts";
import type { ToolGate } from "../agent/tools/call.ts";
import type { Tool } from "../agent/tools/tool.ts";
import type { Environment } from "../base/config/environment.ts";
import type { OutsideAgent } from "../base/config/settings.ts";
import type { Team } from "../base/config/teams.ts";
import type { LoadedExtensions } from "../base/extensions/load.ts";
import type { Check, CheckResult } from "../checks/check.ts";
import type { CheckPhase, Event } from "../state/trace/event.ts";
import type { Redact } from "../state/trace/redact.ts";
import type { WorkspaceConfig } from "../workspace/workspace-config.ts";
import type { OpenCheckpoints } from "./checkpoint-table.ts";
import type { Executor } from "./executors/executor.ts";

/** An attempt's only access to the outside. It never opens the database, so it can also run on another machine. */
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
  /** Appends an event to the goal's log. */
  record(event: Event): void;
  /** Masks secrets. Apply it to all text that goes to a model or is stored. */
  redact: Redact;
  /** Aborts when the goal is cancelled, the daemon stops, or the time limit is reached. */
  deadline: AbortSignal;
  /** Runs the executor on another machine. */
  elsewhere?: Executor;
}

export interface CheckPorts {
  /**
   * Installs a tree's dependencies. Returns the config for workspaces that use them, and the tree with any lock files
   * that the install changed. Throws a `Halt` while a dependency that the tree adds waits for approval.
   */
  install(
    tree: string,
  ): Promise<{ workspaceConfig: WorkspaceConfig; tree: string; problem?: string; isReinstalled?: boolean }>;
  /** Names the packages that the model installed with a command, but that this tree does not declare. */
  explainUndeclared?(tree: string): Promise<string | undefined>;
  /** Runs a check on a fresh copy of a tree. The result is reused for the same tree, unless `options` say otherwise. */
  check(check: Check, tree: string, options?: CheckRunOptions): Promise<CheckResult>;
  /** Returns a stored result, and never runs the check. Absent on a fleet's worker. */
  findResult?(check: Check, tree: string): CheckResult | undefined;
  /** See `withRunsAhead`. Absent where checks cannot safely run side by side. */
  runAhead?<Result>(runs: PlannedRun[], work: () => Promise<Result>): Promise<Result>;
}

export type PlannedRun = Parameters<CheckPorts["check"]>;

export const planRuns = (checks: Check[], tree: string) => checks.map((check): PlannedRun => [check, tree]);

/**
 * Runs `work`, and meanwhile uses spare processor cores for the runs that it will probably ask for, in order. `work`
 * behaves as it would alone, but waits less. A run that is unfinished when `work` ends is stopped.
 */
export const withRunsAhead = <Result>(ports: CheckPorts, runs: PlannedRun[], work: () => Promise<Result>) =>
  ports.runAhead?.(runs, work) ?? work();

export interface CheckRunOptions {
  /** Runs the check again, and replaces the stored result. */
  again?: boolean;
  /** With `again`: stores this earlier result again, in place of a run. */
  restore?: CheckResult;
  /** Asks for an extra run with this purpose. Its result is stored separately from the ordinary one. */
  phase?: Exclude<CheckPhase, "start" | "change">;
  /** Distinguishes several runs with the same phase and tree. */
  repeat?: number | string;
}

interface OutsideAgents {
  settings?: Record<string, OutsideAgent>;
  /** All of the goal's secrets. An agent gets only those that its settings name. */
  secrets: Environment;
  /** Makes `redact` mask these values from now on. */
  addSecrets(values: string[]): void;
}
