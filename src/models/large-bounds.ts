import { memoiseByIdentity } from "./memoise.ts";
import type { ModelRequest, ToolDefinition } from "./model.ts";

const BOUND_KEYWORDS = new Set(["minLength", "maxLength", "minItems", "maxItems"]);
/** Well under the 2,000 repetitions at which llama.cpp gives up. */
const MAX_BOUND = 1000;

const dropLargeBound = (key: string, value: unknown) =>
  BOUND_KEYWORDS.has(key) && typeof value === "number" && value > MAX_BOUND ? undefined : value;

const simplifyTool = memoiseByIdentity(
  (tool: ToolDefinition): ToolDefinition => JSON.parse(JSON.stringify(tool, dropLargeBound)),
);

/**
 * llama.cpp turns the tools' schemas into one grammar, with a repetition for each character or item of a bound. When
 * that is too many it only logs an error, and no call is held to its schema. The tools still enforce their bounds.
 */
export function withoutLargeBounds(request: ModelRequest): ModelRequest {
  return { ...request, tools: request.tools.map(simplifyTool) };
}
