import { memoiseByIdentity } from "../base/memoise.ts";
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
 * Removes large length limits from the tools' schemas. llama.cpp compiles all schemas into one grammar, with a
 * repetition for each allowed character or item. If there are too many, it silently stops enforcing any schema. goald
 * still validates the limits itself.
 */
export function withoutLargeBounds(request: ModelRequest): ModelRequest {
  return { ...request, tools: request.tools.map(simplifyTool) };
}
