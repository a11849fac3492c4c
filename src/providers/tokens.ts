import type { ModelRequest } from "./model.ts";

const BYTES_PER_TOKEN = 4;

// Messages and tools are replaced, never changed in place, so each is measured once.
const measured = new WeakMap<object, number>();

/** A rough size for the prompt, for when no provider has counted it. */
export function estimateTokens(request: Pick<ModelRequest, "system" | "messages" | "tools">): number {
  let total = tokensIn(request.system);
  for (const part of [...request.tools, ...request.messages]) total += measure(part);
  return total;
}

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

function measure(part: object): number {
  const tokens = measured.get(part) ?? tokensIn(JSON.stringify(part));
  measured.set(part, tokens);
  return tokens;
}
