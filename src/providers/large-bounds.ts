import type { ModelRequest, ToolDefinition } from "./model.ts";
import { oncePer } from "./once.ts";

const REPEATING = new Set(["minLength", "maxLength", "minItems", "maxItems"]);
/** Well under the 2,000 repetitions at which llama.cpp gives up. */
const LARGEST_BOUND = 1000;

const keepSmall = (key: string, value: unknown) =>
  REPEATING.has(key) && typeof value === "number" && value > LARGEST_BOUND ? undefined : value;

const fitted = oncePer((tool: ToolDefinition): ToolDefinition => JSON.parse(JSON.stringify(tool, keepSmall)));

/**
 * llama.cpp turns the tools' schemas into one grammar, with a repetition for each character or item of a bound. When
 * that is too many it only logs an error, and no call is held to its schema. The tools still enforce their bounds.
 */
export function withoutLargeBounds(request: ModelRequest): ModelRequest {
  return { ...request, tools: request.tools.map(fitted) };
}
