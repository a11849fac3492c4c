import { z } from "zod";
import type { ModelChoice } from "../config/model-choice.ts";
import { LONGEST_TIMER_MS } from "../config/units.ts";
import { messageOf } from "../config/user-error.ts";
import type { Model as CustomModel } from "../extensions/public.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import { type Model, ModelError } from "./model.ts";
import { estimateTokens, tokensIn } from "./tokens.ts";

const OUTPUT_TOKENS = 8192;

const replySchema = z.object({
  text: z.string().default(""),
  calls: z.array(z.object({ name: z.string(), args: z.record(z.string(), z.json()) })).default([]),
  usage: z.object({ inputTokens: z.int().min(0), outputTokens: z.int().min(0) }).optional(),
});

/** A model from the user's own code. Its price, if it has one, comes from the settings. */
export function customModel(
  { spec, price, contextWindow, maxOutputTokens, stallTimeout }: ModelChoice,
  custom: CustomModel,
): Model {
  const cost = (input: number, output: number) => (price ? (input * price.input + output * price.output) / 1e6 : null);

  return {
    spec,
    contextWindow: contextWindow ?? null,
    maxOutputTokens: maxOutputTokens ?? OUTPUT_TOKENS,
    worstCost: cost,

    async complete(request, signal) {
      const ask = async (limited: AbortSignal) =>
        replySchema.parse(await custom.complete(structuredClone(request), limited));
      const { text, calls, usage } = await withTimeout(
        signal,
        stallTimeout ?? LONGEST_TIMER_MS,
        new Error("it stalled"),
        ask,
      ).catch((error: unknown) => {
        signal.throwIfAborted();
        throw new ModelError(
          "rejected",
          `${spec} failed: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}.`,
        );
      });

      const counts = usage ?? {
        inputTokens: estimateTokens(request),
        outputTokens: tokensIn(text + JSON.stringify(calls)),
      };
      const numbered = calls.map((call, index) => ({ ...call, id: `call_${request.messages.length}_${index}` }));
      return {
        message: { role: "assistant", text, calls: numbered },
        stop: "finished",
        usage: {
          ...counts,
          cacheReadTokens: 0,
          cacheWriteTokens: 0,
          costUsd: cost(counts.inputTokens, counts.outputTokens),
          estimated: !usage,
        },
      };
    },
  };
}
