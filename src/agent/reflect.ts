import { renderPrompt } from "../base/package-files.ts";
import type { ModelReply } from "../models/model.ts";
import type { LearningDraft } from "../state/memory/learning.ts";
import { isWorthKeeping } from "../state/memory/screen.ts";
import type { AskModel } from "./metered-model.ts";
import { submitLearningsTool } from "./tools/submit-learnings.ts";
import { toToolDefinition } from "./tools/tool.ts";

export type ProposedLearning = Omit<LearningDraft, "environment"> & { isAboutEnvironment?: boolean };

const MAX_LEARNINGS = 3;

/**
 * Asks the model, in one call, what can be learnt from an account of some work. `keep` runs in the transaction that
 * records the call's cost.
 */
export async function askForLearnings(
  account: string,
  { ask, signal, role = "reflector" }: { ask: AskModel; signal: AbortSignal; role?: "reflector" | "improver" },
  keep: (drafts: ProposedLearning[]) => void,
): Promise<void> {
  await ask({
    role,
    system: renderPrompt(role),
    messages: [{ role: "user", text: account }],
    tools: [toToolDefinition(submitLearningsTool)],
    signal,
    keep: (reply) => keep(readLearnings(reply)),
  });
}

function readLearnings({ message }: ModelReply): ProposedLearning[] {
  const { args } = message.calls.find(({ name }) => name === submitLearningsTool.name) ?? {};
  const { learnings = [] } = submitLearningsTool.schema.safeParse(args).data ?? {};
  return learnings
    .filter(({ text }) => isWorthKeeping(text))
    .slice(0, MAX_LEARNINGS)
    .map(({ about_environment: isAboutEnvironment, ...draft }) => ({ ...draft, isAboutEnvironment }));
}
