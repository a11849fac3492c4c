import type Anthropic from "@anthropic-ai/sdk";
import type { Endpoint } from "../endpoint.ts";
import { getClaudeVersion } from "../families.ts";

type ThinkingFields = Pick<Anthropic.MessageCreateParams, "thinking" | "output_config">;

/** The API refuses a smaller budget. */
export const MIN_THINKING_BUDGET = 1024;
const DEFAULT_BUDGET = 16_000;
const BUDGETS: Record<string, number> = { low: 2048, medium: 8000, high: DEFAULT_BUDGET, xhigh: 32_000, max: 32_000 };

/** Claude 3.7 to 4.5 think only when given a budget, and refuse `adaptive`. Later ones do the reverse. */
export function takesThinkingBudget(id: string): boolean {
  const version = getClaudeVersion(id) ?? 0;
  return version >= 3.7 && version < 4.6;
}

/** Without this beta, these models think once and never again between tool calls. The clouds refuse it for others. */
export const getThinkingBeta = (id: string, { thinking }: ThinkingFields) =>
  thinking?.type === "enabled" && /claude-(opus|sonnet)-4/.test(id) ? "interleaved-thinking-2025-05-14" : undefined;

/**
 * Turns thinking on, which Claude 4 leaves off by default. A model with a budget cannot begin to think partway through
 * a run of tool calls, so `canThink` says whether the current run began with thinking.
 */
export function buildThinking({ id, effort }: Endpoint, maxTokens: number, canThink: boolean): ThinkingFields {
  const version = getClaudeVersion(id);
  if (effort === "none" || (version && version < 3.7)) return {};
  // Claude 5 thinks by default, and an unknown model may refuse the field.
  if (!effort && !(version && version < 5)) return {};

  const withEffort = effort ? { output_config: { effort: effort as Anthropic.OutputConfig["effort"] } } : {};
  if (!takesThinkingBudget(id)) return { thinking: { type: "adaptive" }, ...withEffort };

  const budget = Math.min(BUDGETS[effort ?? ""] ?? DEFAULT_BUDGET, Math.floor(maxTokens / 2));
  return {
    ...(canThink && budget >= MIN_THINKING_BUDGET && { thinking: { type: "enabled", budget_tokens: budget } }),
    // Of these models, only Opus 4.5 accepts an effort.
    ...(version === 4.5 && id.includes("opus") && withEffort),
  };
}
