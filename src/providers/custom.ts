import { z } from "zod";
import type { ModelChoice } from "../config/model-choice.ts";
import { LONGEST_TIMER_MS } from "../config/units.ts";
import { messageOf } from "../config/user-error.ts";
import type { Model as CustomModel } from "../extensions/public.ts";
import { withTimeout } from "../sandbox/timeout.ts";
import { type Model, ModelError } from "./model.ts";
import { pricesOf } from "./prices.ts";
import { estimateTokens, tokensIn } from "./tokens.ts";
import { abandonedUsage } from "./usage.ts";

const OUTPUT_TOKENS = 8192;

const replySchema = z.object({
  text: z.string().default(""),
  calls: z.array(z.object({ name: z.string(), args: z.record(z.string(), z.json()) })).default([]),
  usage: z.object({ inputTokens: z.int().min(0), outputTokens: z.int().min(0) }).optional(),
});

/** A model from the user's own code. Its price, if it has one, comes from the settings. */
export function customModel(choice: ModelChoice, custom: CustomModel): Model {
  const { spec, contextWindow, maxOutputTokens, stallTimeout } = choice;
  const prices = pricesOf(choice);

  return {
    ...prices,
    spec,
    contextWindow: contextWindow ?? null,
    maxOutputTokens: maxOutputTokens ?? OUTPUT_TOKENS,

    async complete(request, signal) {
      const ask = async (limited: AbortSignal) =>
        replySchema.parse(await custom.complete(structuredClone(request), limited));
      const stalled = new Error("it stalled");
      const { text, calls, usage } = await withTimeout(signal, stallTimeout ?? LONGEST_TIMER_MS, stalled, ask).catch(
        (error: unknown) => {
          signal.throwIfAborted();
          throw new ModelError(
            "rejected",
            `${spec} failed: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}.`,
            { usage: error === stalled ? abandonedUsage(request, prices) : undefined },
          );
        },
      );

      const counts = {
        inputTokens: usage?.inputTokens ?? estimateTokens(request),
        outputTokens: usage?.outputTokens ?? tokensIn(text + JSON.stringify(calls)),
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
