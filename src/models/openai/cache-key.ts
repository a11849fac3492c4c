import { digest } from "../../base/paths.ts";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest } from "../model.ts";

/** Sends requests that start alike to the same cache. Only OpenAI gets it: other servers may refuse the field. */
export function getPromptCacheKey({ system, tools }: ModelRequest, { service }: Endpoint): string | undefined {
  if (service !== "openai") return undefined;

  return digest(JSON.stringify([system, tools]), 32);
}
