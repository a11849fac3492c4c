import type { ModelRequest } from "./model.ts";
import { oncePer } from "./once.ts";

const BYTES_PER_TOKEN = 4;

const measure = oncePer((part) => tokensIn(JSON.stringify(part)));

/** A rough size for the prompt, for when no provider has counted it. */
export function estimateTokens(request: Pick<ModelRequest, "system" | "messages" | "tools">): number {
  let total = tokensIn(request.system);
  for (const part of [...request.tools, ...request.messages]) total += measure(part);
  return total;
}

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
