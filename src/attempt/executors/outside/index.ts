import type { OutsideAgent } from "../../../base/config/settings.ts";
import { renderPrompt } from "../../../base/package-files.ts";
import { Halt } from "../../../state/queue/ending.ts";
import { buildTaskPrompt } from "../brief/index.ts";
import { type Executor, workInWorkspace } from "../executor.ts";
import { runHeadless } from "./headless.ts";
import { createLauncher } from "./launch.ts";

const RERUN_WARNING =
  "The agent was interrupted and run again, so what it does outside the workspace may have happened twice.";

/** Does the work with a coding agent that the user has installed. */
export const createOutsideExecutor =
  (name: string, agent: OutsideAgent): Executor =>
  async (spec, ports) => {
    const saved = ports.checkpoints(`outside-${spec.number}`);
    const halted = saved.steps.findLast((step) => step.type === "halted");
    const notes = [describeLimits(name, agent)];
    if (saved.steps.at(-1)?.type === "started") {
      notes.push(RERUN_WARNING);
      ports.record({ type: "warning", message: RERUN_WARNING });
    }

    const { workspaceConfig } = await ports.install(spec.from);
    const from = halted?.tree ?? spec.from;
    const work = await workInWorkspace(workspaceConfig, from, ports.deadline, async (workspace) => {
      const launcher = await createLauncher(name, agent, workspace, ports);
      const userNotes = await ports.notes();
      const sections = [
        await buildTaskPrompt(spec, ports, workspace),
        userNotes.length > 0 && `# The user added\n${userNotes.join("\n")}`,
        renderPrompt("outside"),
        halted && renderPrompt("outside-resumed"),
        halted?.asked && renderPrompt("outside-asked", { call: halted.asked }),
      ];
      const text = ports.redact(sections.filter(Boolean).join("\n\n"));

      let asked: string | undefined;
      const onAsk = (call: string) => {
        asked = ports.redact(call);
      };

      saved.add({ type: "started" });
      try {
        const report =
          agent.protocol === "acp"
            ? await (await import("./acp.ts")).runAcp(launcher, text, { workspace, ports, onAsk })
            : await runHeadless(launcher, text);
        return { ...report, tree: await workspace.capture(), notesRead: userNotes.length };
      } catch (error) {
        if (error instanceof Halt) saved.add({ type: "halted", tree: await workspace.capture(), asked });
        throw error;
      }
    });

    // If the agent finished without a change, or failed after one, the rejection will not quote its report. The report
    // is often the only explanation, so pass it on as the hint.
    const isUnexplained = work.ending === (work.tree === spec.start ? "finished" : "failed");
    return { ...work, notes, ...(isUnexplained && work.report && { hint: work.report }) };
  };

function describeLimits(name: string, { protocol }: OutsideAgent): string {
  const calls = protocol === "acp" ? "Its tool calls, except those that it asked about," : "Its tool calls";
  return `The outside agent ${name} did the work, with the network. ${calls} and its spending were outside goald's policy and caps, and its cost is unknown. The time limit and the validators still applied.`;
}
