// What an agent passes to the `remember` tool is held in a checkpoint. It becomes a learning only if the goal succeeds
// and the attempt is not suspected of cheating.
import type { ProposedLearning } from "../../agent/reflect.ts";
import { createRememberTool } from "../../agent/tools/remember.ts";
import type { GoalWriter } from "../ports/goal-writer.ts";

export const createAttemptRememberTool = (writer: GoalWriter, attempt: string) =>
  createRememberTool((note) => writer.checkpoints("remembered").add({ attempt, ...writer.redact(note) }));

/** Discards what an attempt and its subtasks asked to remember. */
export function distrustRemembered(writer: GoalWriter, attempt: string): void {
  writer.checkpoints("remembered").add({ cheated: attempt });
}

export function listTrustedRemembered(writer: GoalWriter): ProposedLearning[] {
  const { steps } = writer.checkpoints("remembered");
  const isDistrusted = (attempt: string) =>
    steps.some((step) => "cheated" in step && `${attempt}.`.startsWith(`${step.cheated}.`));
  const trusted = steps.flatMap((step) => ("text" in step && !isDistrusted(step.attempt) ? step : []));
  return [...new Map(trusted.map(({ attempt, ...note }) => [note.text, note])).values()];
}
