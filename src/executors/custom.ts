import { prompt } from "../config/package-files.ts";
import { LONGEST_TIMER_MS } from "../config/units.ts";
import { messageOf } from "../config/user-error.ts";
import { findNamed } from "../extensions/load.ts";
import { setupProblem } from "../queue/ending.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type Executor, upToLimit } from "./executor.ts";
import { outsideExecutor } from "./outside/index.ts";

/** Does the work with the outside agent of that name, or else an executor from the user's own code. */
export const customExecutor: Executor = async (spec, ports) => {
  // Neither kind can be held to reading.
  if (ports.authority.permissions.mode === "read-only")
    throw setupProblem("An executor changes files, and the mode is read-only. Choose another with --mode.");

  const agents = Object.entries(ports.agents.settings ?? {}).map(([name, agent]) => ({ name, agent }));
  const executor = findNamed([...agents, ...ports.extensions.executors], "executor", spec.request.executor ?? "");
  if (!("run" in executor)) return outsideExecutor(executor.name, executor.agent)(spec, ports);

  const { site } = await ports.install(spec.from);
  const { deadline } = ports;
  const notes = await ports.notes();
  const feedback = [spec.feedback, ...notes.map((note) => prompt("note", { note }))].filter(Boolean).join("\n");

  return Workspace.with(site, spec.from, { purpose: "work", signal: deadline }, (workspace) =>
    upToLimit(workspace, async () => {
      const run = async (signal: AbortSignal) =>
        executor.run({ goal: spec.text, feedback }, { folder: workspace.root, signal });
      const failure = await withTimeout(deadline, LONGEST_TIMER_MS, new Error("it never returned"), run).then(
        () => "",
        (error: unknown) => `The executor ${executor.name} failed: ${messageOf(error)}`,
      );
      deadline.throwIfAborted();
      const tree = await workspace.capture();
      return failure
        ? { tree, report: failure, ending: "failed", hint: failure, notesRead: notes.length }
        : { tree, report: "", ending: "finished", notesRead: notes.length };
    }),
  );
};
