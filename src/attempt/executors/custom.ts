import { errorMessage } from "../../base/errors.ts";
import { findExtension } from "../../base/extensions/load.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { withTimeout } from "../../base/timeout.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import { type Executor, workInWorkspace } from "./executor.ts";
import { createOutsideExecutor } from "./outside/index.ts";

/** Runs the executor that `--executor` names: an outside agent from the settings, or one from the user's modules. */
export const customExecutor: Executor = async (spec, ports) => {
  // goald cannot stop either kind from writing files.
  if (ports.gate.permissions.mode === "read-only")
    throw setupProblem("An executor changes files, and the mode is read-only. Choose another with --mode.");

  const agents = Object.entries(ports.agents.settings ?? {}).map(([name, agent]) => ({ name, agent }));
  const executor = findExtension([...agents, ...ports.extensions.executors], "executor", spec.request.executor ?? "");
  if (!("run" in executor)) return createOutsideExecutor(executor.name, executor.agent)(spec, ports);

  const { workspaceConfig } = await ports.install(spec.from);
  const { deadline } = ports;
  const notes = await ports.notes();
  const feedback = [spec.background, spec.feedback, ...notes.map((note) => renderPrompt("note", { note }))]
    .filter(Boolean)
    .join("\n");

  return workInWorkspace(workspaceConfig, spec.from, deadline, async (workspace) => {
    const run = async (signal: AbortSignal) =>
      executor.run({ goal: spec.text, feedback }, { folder: workspace.root, signal });
    const failure = await withTimeout(deadline, MAX_TIMER_MS, new Error("it never returned"), run).then(
      () => "",
      (error: unknown) => `The executor ${executor.name} failed: ${errorMessage(error)}`,
    );
    deadline.throwIfAborted();
    const tree = await workspace.capture();
    return failure
      ? { tree, report: failure, ending: "failed", hint: failure, notesRead: notes.length }
      : { tree, report: "", ending: "finished", notesRead: notes.length };
  });
};
