import { agentExecutor, loadConversation } from "./executors/agent.ts";
import { commandExecutor } from "./executors/command.ts";
import { customExecutor } from "./executors/custom.ts";
import type { Executor, ExecutorResult } from "./executors/executor.ts";
import { fixersExecutor } from "./executors/fixers/index.ts";
import { withFormatting } from "./executors/format.ts";
import type { AttemptPorts } from "./ports.ts";
import type { AttemptSpec } from "./spec.ts";
import { inspectWork } from "./validate.ts";

export const EXECUTORS: Record<AttemptSpec["executor"], Executor> = {
  agent: withFormatting(agentExecutor),
  command: commandExecutor,
  fixers: fixersExecutor,
  custom: withFormatting(customExecutor),
};

/** Runs the executor, unless it had finished before a restart. The spec and the result are plain JSON. */
export async function executeAttempt(spec: AttemptSpec, ports: AttemptPorts): Promise<ExecutorResult> {
  const finished = ports.checkpoints(`work-${spec.number}`);
  let [work] = finished.steps;
  if (!work) {
    work = ports.redact(await (ports.elsewhere ?? EXECUTORS[spec.executor])(spec, ports));
    // Work that a cap cut short is not saved as finished, so that it resumes once the cap is raised.
    if (!work.limit) finished.add(work);
  }
  return work;
}

/** Returns the tree of an interrupted attempt, if it has changes and passes the static validators. */
export async function findUnfinishedTree(spec: AttemptSpec, ports: AttemptPorts): Promise<string | undefined> {
  const tree = ports.checkpoints(`work-${spec.number}`).steps[0]?.tree ?? loadConversation(spec, ports).tree;
  if (!tree || tree === spec.from) return undefined;

  return (await inspectWork(spec, { tree, report: "", ending: "failed" }, ports)) ? undefined : tree;
}

export const hasAttemptStarted = (number: number, ports: AttemptPorts) =>
  (["work", "plan", "outside"] as const).some((name) => ports.checkpoints(`${name}-${number}`).steps.length > 0) ||
  loadConversation({ number }, ports).messages.length > 0;
