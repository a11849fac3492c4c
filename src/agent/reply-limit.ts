import { type Model, ModelError } from "../models/model.ts";

/** A server that refuses even this has some other objection. */
const MIN_LOWERED_TOKENS = 4096;
const NAMES_THE_LIMIT =
  /(?<!Unsupported parameter: .)max_(completion_|output_)?tokens|maxOutputTokens value|maximum tokens you requested/;
/** OpenAI counts the whole limit against an account's tokens per minute. */
const OVER_RATE_LIMIT = /output tokens must be reduced/;

type LimitedModel = Pick<Model, "contextWindow" | "maxOutputTokens" | "highestOutputTokens">;

/** A model's limit on one reply. It doubles when a reply is cut off, and halves when the server refuses it. */
export class ReplyLimit {
  private readonly model: LimitedModel;
  private current: number;
  private highest: number;

  constructor(model: LimitedModel) {
    this.model = model;
    this.current = model.maxOutputTokens;
    this.highest = model.highestOutputTokens;
  }

  /** The limit for a prompt of this size. Only the usual limit has room kept for it in the window. */
  forPrompt(inputTokens: number): number {
    const room = (this.model.contextWindow ?? Number.POSITIVE_INFINITY) - inputTokens;
    return Math.min(this.current, Math.max(room, this.model.maxOutputTokens));
  }

  raiseAfterCutOff(sent: number): void {
    this.current = Math.min(Math.max(this.current, sent * 2), this.highest);
  }

  /** Returns true if the error may be due to the limit that was sent, which is then lowered for good. */
  lowerAfterError(error: unknown, sent: number, inputTokens: number): boolean {
    if (!(error instanceof ModelError) || error.usage) return false;

    const { fault, message } = error;
    const usual = this.model.maxOutputTokens;
    // OpenRouter reports a limit that the account cannot afford as a lack of credit.
    const isNamed = (fault === "rejected" || fault === "credentials" ? NAMES_THE_LIMIT : OVER_RATE_LIMIT).test(message);
    // vLLM and OpenRouter count the limit against the window. No compaction helps while it is larger than the prompt.
    const fillsWindow = fault === "context_full" && sent > inputTokens && message.includes(String(sent));
    const isSuspect = sent > usual && (fault === "rejected" || fault === "context_full");
    if (!isSuspect && !((isNamed || fillsWindow) && sent > MIN_LOWERED_TOKENS)) return false;

    const floor = sent > usual ? usual : MIN_LOWERED_TOKENS;
    this.highest = Math.min(this.highest, Math.max(Math.floor(sent / 2), floor));
    this.current = Math.min(this.current, this.highest);
    return true;
  }
}
