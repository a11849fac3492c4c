import { memoiseByIdentity } from "../base/memoise.ts";
import type { ModelRequest } from "./model.ts";

const BYTES_PER_TOKEN = 4;

const measure = memoiseByIdentity((part) => estimateTextTokens(JSON.stringify(part)));

/** A rough size for the prompt, for when no provider has counted it. */
export function estimateTokens(request: Pick<ModelRequest, "system" | "messages" | "tools">): number {
  let total = estimateTextTokens(request.system);
  for (const part of [...request.tools, ...request.messages]) total += measure(part);
  return total;
}

export function estimateTextTokens(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}
