import type { Endpoint } from "./endpoint.ts";
import { getLongestReply } from "./families.ts";
import type { Model } from "./model.ts";

/** Reasoning counts towards the output limit. If the limit is too low, the reply is billed but holds only reasoning. */
const REASONING_OUTPUT_TOKENS = 64_000;
/** The highest output limit that GPT-4o accepts. */
const HOSTED_OUTPUT_TOKENS = 16_384;
const LOCAL_OUTPUT_TOKENS = 8192;
/** How far the limit may grow for a model whose own maximum is not known. */
const MAX_GROWTH = 4;

/** The limit that a reply starts with, and the most that it is raised to. A limit in the settings is never raised. */
export function getOutputLimits(
  { id, local, maxOutputTokens }: Endpoint,
  contextWindow: number | null,
): Pick<Model, "maxOutputTokens" | "highestOutputTokens"> {
  if (maxOutputTokens) return { maxOutputTokens, highestOutputTokens: maxOutputTokens };

  const longest = getLongestReply(id);
  const usual = longest
    ? Math.min(longest, REASONING_OUTPUT_TOKENS)
    : local
      ? LOCAL_OUTPUT_TOKENS
      : HOSTED_OUTPUT_TOKENS;
  const window = contextWindow ?? Number.POSITIVE_INFINITY;
  return {
    maxOutputTokens: Math.min(usual, Math.ceil(window / 4)),
    highestOutputTokens: Math.min(longest ?? usual * MAX_GROWTH, Math.ceil(window / 2)),
  };
}
