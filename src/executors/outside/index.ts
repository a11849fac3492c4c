import { prompt } from "../../config/package-files.ts";
import type { OutsideAgent } from "../../config/settings.ts";
import { Halt } from "../../queue/ending.ts";
import { Workspace } from "../../workspace/workspace.ts";
import { brief } from "../brief.ts";
import { type Executor, upToLimit } from "../executor.ts";
import { runHeadless } from "./headless.ts";
import { prepareLaunch } from "./launch.ts";

/** An agent's conversation ends with its process, so only the files and the reason for stopping are kept. */
type Step = { type: "started" } | { type: "halted"; tree: string; asked?: string };

const RUN_AGAIN =
  "The agent was interrupted and run again, so what it does outside the workspace may have happened twice.";

/** Does the work with a coding agent that the user has installed. */
export const outsideExecutor =
  (name: string, agent: OutsideAgent): Executor =>
  async (spec, ports) => {
    const saved = ports.checkpoints<Step>(`outside-${spec.number}`);
    const halted = saved.steps.findLast((step) => step.type === "halted");
    const notes = [disclosure(name, agent)];
    if (saved.steps.at(-1)?.type === "started") {
      notes.push(RUN_AGAIN);
      ports.record({ type: "warning", message: RUN_AGAIN });
    }

    const { site } = await ports.install(spec.from);
    const from = halted?.tree ?? spec.from;
    const work = await Workspace.with(site, from, { purpose: "work", signal: ports.deadline }, (workspace) =>
      upToLimit(workspace, async () => {
        const launch = await prepareLaunch(name, agent, workspace, ports);
        const added = await ports.notes();
        const sections = [
          await brief(spec, ports, workspace),
          added.length > 0 && `# The user added\n${added.join("\n")}`,
          prompt("outside"),
          halted && prompt("outside-resumed"),
          halted?.asked && prompt("outside-asked", { call: halted.asked }),
        ];
        const text = ports.redact(sections.filter(Boolean).join("\n\n"));

        let asked: string | undefined;
        const onAsk = (call: string) => {
          asked = ports.redact(call);
        };

        saved.add({ type: "started" });
        try {
          const account =
            agent.protocol === "acp"
              ? await (await import("./acp.ts")).runAcp(launch, text, { workspace, ports, onAsk })
              : await runHeadless(launch, text);
          return { ...account, tree: await workspace.capture(), notesRead: added.length };
        } catch (error) {
          if (error instanceof Halt) saved.add({ type: "halted", tree: await workspace.capture(), asked });
          throw error;
        }
      }),
    );

    // Where the rejection would leave out the agent's own words, they are often all that explains the failure.
    const isUnexplained = work.ending === (work.tree === spec.start ? "finished" : "failed");
    return { ...work, notes, ...(isUnexplained && work.report && { hint: work.report }) };
  };

function disclosure(name: string, { protocol }: OutsideAgent): string {
  const calls = protocol === "acp" ? "Its tool calls, but for those that it asked about," : "Its tool calls";
  return `The outside agent ${name} did the work, with the network. ${calls} and its spending were outside goald's policy and caps, and its cost is unknown. The time limit and the validators held.`;
}
