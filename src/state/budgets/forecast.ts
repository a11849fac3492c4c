import { digest } from "../../base/paths.ts";
import { memoiseByIdentity } from "../../models/memoise.ts";
import type { Model, ModelRequest, Usage } from "../../models/model.ts";

type Prompt = Pick<ModelRequest, "system" | "messages" | "tools">;

/** The most that a call can use, apart from its reply. */
export interface WorstCase {
  inputTokens: number;
  /** Thinking that the limit on the reply may not cover. */
  thinkingTokens: number;
  /** In USD, with a reply of this length. */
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

const measureText = (text: string) => ({ hash: digest(text), tokens: estimateMaxTokens(text) });
const measure = memoiseByIdentity((part) => measureText(JSON.stringify(part)));

/** Works out the worst case of a model's next call from what its provider has counted so far. */
export class CostForecast {
  private readonly model: Pick<Model, "worstCost">;
  /** The provider's count of each recent prompt. A conversation's next prompt starts with its last one. */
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
    const cost = (replyTokens: number) => costFactor * this.model.worstCost(inputTokens, replyTokens + thinkingTokens);
    return { inputTokens, thinkingTokens, cost };
  }

  learn(prompt: Prompt, { inputTokens, outputTokens, thinkingTokens = 0, costUsd, estimated }: Usage): void {
    if (estimated) return;

    const { key, allTokens } = this.split(prompt);
    this.counted.set(key, inputTokens);
    const [oldest = ""] = this.counted.keys();
    if (this.counted.size > MAX_COUNTED_PROMPTS) this.counted.delete(oldest);

    const listed = this.model.worstCost(inputTokens, outputTokens);
    if (costUsd && listed) this.costFactor = Math.max(this.costFactor, costUsd / listed);
    this.tokenFactor = Math.max(1, inputTokens / allTokens);
    this.thinkingTokens = Math.max(this.thinkingTokens, Math.ceil(thinkingTokens * THINKING_MARGIN));
  }

  /** Divides a prompt into its longest start that has been counted, and the rest. */
  private split({ system, tools, messages }: Prompt) {
    const sizes = { key: "", countedTokens: 0, newTokens: 0, allTokens: 0 };
    for (const { hash, tokens } of [measureText(system), ...tools.map(measure), ...messages.map(measure)]) {
      sizes.key = digest(sizes.key + hash);
      sizes.allTokens += tokens;
      const count = this.counted.get(sizes.key);
      sizes.countedTokens = count ?? sizes.countedTokens;
      sizes.newTokens = count === undefined ? sizes.newTokens + tokens : 0;
    }
    return sizes;
  }
}
