import type { ModelApi } from "../base/config/providers.ts";
import type { ApiAdapter } from "./adapter.ts";
import type { Endpoint } from "./endpoint.ts";

/** The adapter for each API. Each is imported on demand, because an SDK is slow to load. */
export const ADAPTERS: Record<ModelApi, (endpoint: Endpoint) => Promise<ApiAdapter>> = {
  anthropic: async (endpoint) => (await import("./anthropic/messages.ts")).createMessagesAdapter(endpoint),
  responses: async (endpoint) => (await import("./openai/responses.ts")).createResponsesAdapter(endpoint),
  chat: async (endpoint) => (await import("./openai/chat.ts")).createChatAdapter(endpoint),
};
