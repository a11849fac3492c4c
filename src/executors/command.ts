import { LONGEST_TIMER_MS } from "../config/units.ts";
import { clip } from "../sandbox/output.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type Executor, upToLimit } from "./executor.ts";

const RUN_AGAIN =
  "The command was interrupted and run again, so what it does outside the workspace may have happened twice.";

/** Does the work with the user's own shell command. */
export const commandExecutor: Executor = async (spec, ports) => {
  const { site } = await ports.install(spec.from);
  const signal = ports.deadline;
  const { network } = spec.request;
  const env = { GOAL_FEEDBACK: spec.feedback.replaceAll("\0", "") };

  // The user's own command is run again after a crash, but where it may have had effects, not silently.
  const starts = ports.checkpoints<true>(`command-${spec.number}`);
  const notes = starts.steps.length && (network || site.sandbox.kind !== "bubblewrap") ? [RUN_AGAIN] : [];
  for (const text of notes) ports.record({ type: "warning", message: text });
  if (!starts.steps.length) starts.add(true);

  return Workspace.with(site, spec.from, { purpose: "work", signal }, (workspace) =>
    upToLimit(workspace, async () => {
      // The goal's own time limit is the one that applies.
      const { exitCode, output } = await workspace.run(spec.request.run ?? "", {
        env,
        network,
        timeoutMs: LONGEST_TIMER_MS,
        signal,
      });
      const printed = clip(output.trim(), 2000);
      const tree = await workspace.capture();
      if (exitCode === 0) return { tree, report: printed, notes, ending: "finished" };

      const how = exitCode === null ? "was killed" : `exited with ${exitCode}`;
      return { tree, report: `The command ${how}.\n${printed}`.trim(), ending: "failed" };
    }),
  );
};
