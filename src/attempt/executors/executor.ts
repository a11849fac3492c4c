import type { NextStep } from "../../base/next-step.ts";
import { type Ending, isCapHalt } from "../../state/queue/ending.ts";
import { Workspace } from "../../workspace/workspace.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { AttemptPorts } from "../ports.ts";
import type { AttemptSpec } from "../spec.ts";

/**
 * Changes the files for one attempt: it starts from the tree `spec.from`, and returns a new tree. It does not judge its
 * own work, because the validators do that. It stops when `ports.deadline` aborts.
 *
 * To add one, write a file like command.ts, and add it to `AttemptSpec["executor"]` and to `EXECUTORS` in
 * ../run-attempt.ts. test/seams.test.ts runs every entry of that table.
 */
export type Executor = (spec: AttemptSpec, ports: AttemptPorts) => Promise<ExecutorResult>;

export interface ExecutorResult {
  /** The git tree of the files after the work. */
  tree: string;
  /** The executor's own description of what it did. It is shown to people, but is never taken as evidence. */
  report: string;
  /** `failed`: the executor stopped early. `refused`: it says that the goal is impossible, so it is not retried. */
  ending: "finished" | "failed" | "refused";
  /** Added to the goal's message if the goal fails. */
  hint?: string;
  /** What the user can do about `hint`. */
  nextSteps?: NextStep[];
  /** The last commands that an answer rests on, with their output. The reviewer cannot run them itself. */
  commands?: string[];
  /** Remarks for the receipt on how the change was made. */
  notes?: string[];
  /** A message for each change that git could not store in `tree`. Any of these gets the attempt rejected. */
  notCarried?: string[];
  /** How many of the user's notes the executor had seen. */
  notesRead?: number;
  /** Set if a spending or time limit stopped the work. */
  limit?: Ending;
}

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
      if (!isCapHalt(error)) throw error;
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
