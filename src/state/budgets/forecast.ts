import { digest } from "../../base/digest.ts";
import { memoiseByIdentity } from "../../base/memoise.ts";
import type { Model, ModelRequest, Usage } from "../../models/model.ts";

type Prompt = Pick<ModelRequest, "system" | "messages" | "tools" | "longCache">;

/** The most that a model call can use. */
export interface WorstCase {
  inputTokens: number;
  /** Thinking tokens that the provider may bill beyond the reply's token limit. */
  thinkingTokens: number;
  /** The cost in USD with a reply of this length. */
  cost(replyTokens: number): number;
}

/** xAI's limit on a reply does not apply to thinking. */
const HAS_UNLIMITED_THINKING = /grok/i;
const MIN_THINKING_TOKENS = 4096;
const THINKING_MARGIN = 1.5;
const MAX_COUNTED_PROMPTS = 256;

/** Code has about four bytes to a token. A digit can be a token of its own, and other scripts lie in between. */
function estimateMaxTokens(text: string): number {
  const digits = text.replace(/\D+/g, "").length;
  const nonAscii = Buffer.byteLength(text.replace(/\p{ASCII}+/gu, ""));
  return Math.ceil(digits + nonAscii / 2 + (Buffer.byteLength(text) - digits - nonAscii) / 3);
}

/** The system prompt, a tool or a message. */
interface PromptPart {
  hash: string;
  tokens: number;
  /** The key of the prompt up to this part, and the key before it, when they were last computed. */
  keys?: { before: string; after: string };
}

const measureText = (text: string): PromptPart => ({ hash: digest(text), tokens: estimateMaxTokens(text) });
const measure = memoiseByIdentity((part) => measureText(JSON.stringify(part)));

/** Remembers its result, so that a long conversation is not hashed again for each call. */
function extendKey(before: string, part: PromptPart): string {
  if (part.keys?.before !== before) part.keys = { before, after: digest(before + part.hash) };
  return part.keys.after;
}

/** Estimates the worst case of a model's next call from the provider's token counts for earlier calls. */
export class CostForecast {
  private readonly model: Pick<Model, "worstCost">;
  /**
   * The provider's token count for each recent prompt, by hash. A conversation's next prompt starts with its last one.
   */
  private readonly counted = new Map<string, number>();
  private thinkingTokens: number;
  /** Above 1 once the provider has counted more tokens than the text suggests. */
  private tokenFactor = 1;
  /** Above 1 once the provider has billed more than the listed price. */
  private costFactor = 1;

  constructor(model: Pick<Model, "spec" | "worstCost">) {
    this.model = model;
    this.thinkingTokens = HAS_UNLIMITED_THINKING.test(model.spec) ? MIN_THINKING_TOKENS : 0;
  }

  worstCase(prompt: Prompt): WorstCase {
    const { countedTokens, newTokens } = this.split(prompt);
    const { thinkingTokens, costFactor } = this;
    const inputTokens = countedTokens + Math.ceil(newTokens * this.tokenFactor);
    const cost = (replyTokens: number) =>
      costFactor * this.model.worstCost(inputTokens, replyTokens + thinkingTokens, prompt.longCache);
    return { inputTokens, thinkingTokens, cost };
  }

  learn(prompt: Prompt, { inputTokens, outputTokens, thinkingTokens = 0, costUsd, estimated }: Usage): void {
    if (estimated) return;

    const { key, allTokens } = this.split(prompt);
    this.counted.set(key, inputTokens);
    const [oldest = ""] = this.counted.keys();
    if (this.counted.size > MAX_COUNTED_PROMPTS) this.counted.delete(oldest);

    const listed = this.model.worstCost(inputTokens, outputTokens, prompt.longCache);
    if (costUsd && listed) this.costFactor = Math.max(this.costFactor, costUsd / listed);
    this.tokenFactor = Math.max(1, inputTokens / allTokens);
    this.thinkingTokens = Math.max(this.thinkingTokens, Math.ceil(thinkingTokens * THINKING_MARGIN));
  }

  /** Splits a prompt into the longest prefix that the provider has already counted, and the new rest. */
  private split({ system, tools, messages }: Prompt) {
    const sizes = { key: "", countedTokens: 0, newTokens: 0, allTokens: 0 };
    for (const part of [measureText(system), ...tools.map(measure), ...messages.map(measure)]) {
      sizes.key = extendKey(sizes.key, part);
      sizes.allTokens += part.tokens;
      const count = this.counted.get(sizes.key);
      sizes.countedTokens = count ?? sizes.countedTokens;
      sizes.newTokens = count === undefined ? sizes.newTokens + part.tokens : 0;
    }
    return sizes;
  }
}
