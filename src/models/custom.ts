import { z } from "zod";
import type { ModelChoice } from "../base/config/model-choice.ts";
import { errorMessage } from "../base/errors.ts";
import type { Model as CustomModel } from "../base/extensions/public.ts";
import { withTimeout } from "../base/timeout.ts";
import { MAX_TIMER_MS } from "../base/units.ts";
import { type Model, ModelError } from "./model.ts";
import { resolvePrices } from "./prices.ts";
import { estimateTextTokens, estimateTokens } from "./tokens.ts";
import { computeAbandonedUsage } from "./usage.ts";

const DEFAULT_OUTPUT_TOKENS = 8192;

const replySchema = z.object({
  text: z.string().default(""),
  calls: z.array(z.object({ name: z.string(), args: z.record(z.string(), z.json()) })).default([]),
  usage: z.object({ inputTokens: z.int().min(0), outputTokens: z.int().min(0) }).optional(),
});

/** A model from the user's own code. Its price, if it has one, comes from the settings. */
export function createCustomModel(choice: ModelChoice, custom: CustomModel): Model {
  const { spec, contextWindow, maxOutputTokens, stallTimeout } = choice;
  const prices = resolvePrices(choice);

  return {
    ...prices,
    spec,
    contextWindow: contextWindow ?? null,
    maxOutputTokens: maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,
    highestOutputTokens: maxOutputTokens ?? DEFAULT_OUTPUT_TOKENS,

    async complete(request, signal) {
      const ask = async (limited: AbortSignal) =>
        replySchema.parse(await custom.complete(structuredClone(request), limited));
      const stalled = new Error("it stalled");
      const { text, calls, usage } = await withTimeout(signal, stallTimeout ?? MAX_TIMER_MS, stalled, ask).catch(
        (error: unknown) => {
          signal.throwIfAborted();
          throw new ModelError(
            "rejected",
            `${spec} failed: ${error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error)}.`,
            { usage: error === stalled ? computeAbandonedUsage(request, prices) : undefined },
          );
        },
      );

      const counts = {
        inputTokens: usage?.inputTokens ?? estimateTokens(request),
        outputTokens: usage?.outputTokens ?? estimateTextTokens(text + JSON.stringify(calls)),
        cacheReadTokens: 0,
        cacheWriteTokens: 0,
      };
      const numbered = calls.map((call, index) => ({ ...call, id: `call_${request.messages.length}_${index}` }));
      return {
        message: { role: "assistant", text, calls: numbered },
        stop: "finished",
        usage: { ...counts, ...prices.cost(counts), estimated: !usage },
      };
    },
  };
}
