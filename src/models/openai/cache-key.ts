import { digest } from "../../base/digest.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest } from "../model.ts";

/**
 * A key that routes requests with the same prefix to the same cache. It is only sent to OpenAI, because other servers
 * may refuse the field.
 */
export function getPromptCacheKey({ system, tools }: ModelRequest, { service }: Endpoint): string | undefined {
  if (service !== "openai") return undefined;

  return digest(JSON.stringify([system, tools]), 32);
}
