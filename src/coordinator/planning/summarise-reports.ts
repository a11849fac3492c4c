import type { AttemptSpec } from "../../attempt/spec.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { ModelError } from "../../models/model.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Has a model turn the subtasks' reports into one summary or answer. If it cannot, the reports are listed. */
export async function summariseReports(
  { goal, scope, ports }: GoalRun,
  spec: AttemptSpec,
  reports: string[],
): Promise<string> {
  const saved = ports.checkpoints(`summary-${spec.number}`);
  if (!saved.steps.length && reports.length > 1 && goal.spec.model) {
    const text = `# Goal\n${[spec.text, ...ports.notes()].join("\n")}\n\n# Reports\n${reports.join("\n\n")}`;
    await ports
      .ask({
        role: "summariser",
        system: renderPrompt(spec.team.readOnly ? "combine-answers" : "combine-reports"),
        messages: [{ role: "user", text: ports.redact(text) }],
        tools: [],
        attempt: `${scope.key}${spec.number}`,
        signal: ports.deadline,
        keep: ({ message, stop }) => saved.add(stop === "finished" ? message.text.trim() : ""),
      })
      .catch((error: unknown) => {
        // The work is finished, so a cap or a provider's fault must not stop it from being judged.
        if (!(error instanceof Halt || error instanceof ModelError)) throw error;
      });
  }
  return saved.steps[0] || reports.join("\n");
}
