import { truncateMiddle } from "../../base/text.ts";
import { MAX_TIMER_MS } from "../../base/units.ts";
import { isIsolated } from "../../workspace/sandbox/sandbox.ts";
import { type Executor, workInWorkspace } from "./executor.ts";

const RERUN_WARNING =
  "The command was interrupted and run again, so what it does outside the workspace may have happened twice.";

/** Does the work with the user's own shell command. */
export const commandExecutor: Executor = async (spec, ports) => {
  const { workspaceConfig } = await ports.install(spec.from);
  const signal = ports.deadline;
  const { network, run: command = "" } = spec.request;
  const env = { GOAL_FEEDBACK: spec.feedback.replaceAll("\0", "") };

  // After a crash the command runs again. Warn the user if the first run could have had effects outside the workspace.
  const starts = ports.checkpoints(`command-${spec.number}`);
  const notes = starts.steps.length && (network || !isIsolated(workspaceConfig.sandbox)) ? [RERUN_WARNING] : [];
  for (const text of notes) ports.record({ type: "warning", message: text });
  if (!starts.steps.length) starts.add(true);
  ports.record({ type: "command.started", command });

  return workInWorkspace(workspaceConfig, spec.from, signal, async (workspace) => {
    // The command needs no timeout of its own, because `signal` enforces the goal's time limit.
    const { exitCode, output } = await workspace.run(command, { env, network, timeoutMs: MAX_TIMER_MS, signal });
    const printed = truncateMiddle(ports.redact(output.trim()), 2000);
    const tree = await workspace.capture();
    if (exitCode === 0) return { tree, report: printed, notes, ending: "finished" };

    const how = exitCode === null ? "was killed" : `exited with ${exitCode}`;
    return { tree, report: `The command ${how}.\n${printed}`.trim(), ending: "failed" };
  });
};
