import type OpenAI from "openai";
import { type ApiAdapter, type PartialReply, StreamFailure } from "../adapter.ts";
import type { Endpoint } from "../endpoint.ts";
import { isIncludeRejected } from "../errors.ts";
import { createOpenAiClient } from "./client.ts";
import { readResponsesCounts } from "./counts.ts";
import { buildResponsesRequest, getOutputText, type ResponsesPart } from "./responses-request.ts";

type Item = OpenAI.Responses.ResponseOutputItem;
type Body = OpenAI.Responses.ResponseCreateParamsStreaming;

export function createResponsesAdapter(endpoint: Endpoint): ApiAdapter {
  const client = createOpenAiClient(endpoint);

  // OpenAI returns the encrypted reasoning by default. Azure, and so any gateway, may do it only when asked.
  let asksForReasoning = endpoint.service !== "openai";

  /** A model that does not reason refuses `include`. The name of an Azure deployment does not say which kind it is. */
  async function openStream(body: Body, signal: AbortSignal) {
    if (!asksForReasoning) return client.responses.create(body, { signal });
    try {
      return await client.responses.create({ ...body, include: ["reasoning.encrypted_content"] }, { signal });
    } catch (error) {
      if (!isIncludeRejected(error)) throw error;
      asksForReasoning = false;
      return client.responses.create(body, { signal });
    }
  }

  return async (request, reply, signal) => {
    const body = buildResponsesRequest(request, endpoint);
    const done: Item[] = [];

    for await (const event of await openStream(body, signal)) {
      switch (event.type) {
        case "response.output_text.delta":
        case "response.function_call_arguments.delta":
          // This text only serves to estimate the cost if the stream breaks. `finishReply` replaces it.
          reply.text += event.delta;
          break;
        case "response.output_item.done":
          done.push(event.item);
          break;
        case "response.completed":
        case "response.incomplete":
        case "response.failed":
          if (event.response.usage) reply.counts = readResponsesCounts(event.response.usage, endpoint);
          finishReply(event.response, done, reply, body.max_output_tokens);
          break;
        case "error":
          throw new StreamFailure(event.code, event.message);
      }
    }
  };
}

function finishReply(response: OpenAI.Responses.Response, done: Item[], reply: PartialReply, cap: number): void {
  if (response.status === "failed" || response.status === "cancelled") {
    throw new StreamFailure(response.error?.code ?? null, response.error?.message ?? `the reply ${response.status}`);
  }

  // An item that was cut off may show only in the final response.
  const items = [...done, ...(response.output ?? []).slice(done.length)];
  reply.text = getOutputText(items);
  reply.calls = items
    .filter((item) => item.type === "function_call")
    .map((item) => ({ id: item.call_id ?? "", name: item.name ?? "", json: item.arguments ?? "" }));
  reply.native = toNativeData(items);
  reply.stop = toStopReason(response, items, cap);
}

function toNativeData(items: Item[]): ResponsesPart[] | undefined {
  const all = items.flatMap((item): ResponsesPart[] => {
    if (item.type === "function_call") return [{ type: "function_call", id: item.id }];
    return item.type === "reasoning" || item.type === "message" ? [item] : [];
  });

  // The API refuses reasoning that is not followed by another item. It also refuses reasoning without its encrypted
  // content, because it stored nothing.
  const parts = all.slice(0, all.findLastIndex((part) => part.type !== "reasoning") + 1);
  if (parts.some((part) => part.type === "reasoning" && !part.encrypted_content)) return undefined;

  const holdsMore = parts.some((part) => part.type === "reasoning" || (part.type === "message" && part.phase));
  return holdsMore ? parts : undefined;
}

function toStopReason(response: OpenAI.Responses.Response, items: Item[], cap: number): PartialReply["stop"] {
  const refused = items.some((item) => item.type === "message" && item.content.some(({ type }) => type === "refusal"));
  if (refused || response.incomplete_details?.reason === "content_filter") return "refused";

  // llama.cpp reports every reply as completed, so only the token count shows that it reached the output limit.
  const filledCap = response.usage?.output_tokens === cap;
  return response.status === "completed" && !filledCap ? "finished" : "cut_off";
}
