import { LONGEST_TIMER_MS } from "../config/units.ts";
import { clip } from "../sandbox/output.ts";
import { Workspace } from "../workspace/workspace.ts";
import { type Executor, upToLimit } from "./executor.ts";

/** Does the work with the user's own shell command. */
export const commandExecutor: Executor = async (spec, ports) => {
  const { site } = await ports.install(spec.from);
  const signal = ports.deadline;
  const env = { GOAL_FEEDBACK: spec.feedback.replaceAll("\0", "") };

  return Workspace.with(site, spec.from, { purpose: "work", signal }, (workspace) =>
    upToLimit(workspace, async () => {
      // The goal's own time limit is the one that applies.
      const { exitCode, output } = await workspace.run(spec.request.run ?? "", {
        env,
        timeoutMs: LONGEST_TIMER_MS,
        signal,
      });
      const printed = clip(output.trim(), 2000);
      const tree = await workspace.capture();
      if (exitCode === 0) return { tree, report: printed, ending: "finished" };

      const how = exitCode === null ? "was killed" : `exited with ${exitCode}`;
      return { tree, report: `The command ${how}.\n${printed}`.trim(), ending: "failed" };
    }),
  );
};
