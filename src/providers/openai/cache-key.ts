import { createHash } from "node:crypto";
import type { Endpoint } from "../endpoint.ts";
import type { ModelRequest } from "../model.ts";

/** Sends requests that start alike to the same cache. Only OpenAI gets it: other servers may refuse the field. */
export function promptCacheKey({ system, tools }: ModelRequest, { service }: Endpoint): string | undefined {
  if (service !== "openai") return undefined;

  const start = JSON.stringify([system, tools]);
  return createHash("sha256").update(start).digest("hex").slice(0, 32);
}
