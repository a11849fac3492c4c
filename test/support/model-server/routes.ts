// The paths at which the services offer each API. The clouds put the model's id in the path, and not in the body.

const BEDROCK = /^\/model\/(.+)\/invoke-with-response-stream$/;
const VERTEX = /^\/v1\/projects\/[^/]+\/locations\/[^/]+\/publishers\/anthropic\/models\/(.+):streamRawPredict$/;
const PATHS = {
  "/v1/messages": "anthropic",
  "/v1/responses": "responses",
  "/v1/chat/completions": "chat",
  "/openai/v1/responses": "responses",
  // OpenRouter, Gemini and DeepSeek.
  "/api/v1/chat/completions": "chat",
  "/v1beta/openai/chat/completions": "chat",
  "/chat/completions": "chat",
};

export interface Route {
  api: string;
  path: string;
  cloud?: "azure" | "bedrock" | "vertex";
  /** The fields that the path stands for. */
  implied?: { model: string; stream?: true };
}

/** `target` is a whole URL if the client takes this server for a proxy. */
export function findRoute(target = "/"): Route | undefined {
  const path = new URL(target, "http://127.0.0.1").pathname;
  if (PATHS[path]) return { api: PATHS[path], path, cloud: path.startsWith("/openai") ? "azure" : undefined };

  const [, bedrock] = BEDROCK.exec(path) ?? [];
  if (bedrock)
    return { api: "anthropic", path, cloud: "bedrock", implied: { model: decodeURIComponent(bedrock), stream: true } };
  const [, vertex] = VERTEX.exec(path) ?? [];
  if (vertex) return { api: "anthropic", path, cloud: "vertex", implied: { model: decodeURIComponent(vertex) } };
}

export function cloudViolation({ cloud, implied }: Route, sent): string | undefined {
  if (!implied) return undefined;

  if (!sent.anthropic_version) return "anthropic_version: Field required";
  const isOlder = cloud === "bedrock" && !/claude-[a-z]+-(4-[7-9]\b|[5-9])/.test(implied.model);
  if (isOlder && sent.anthropic_version !== "bedrock-2023-05-31")
    return `Invalid API version: ${sent.anthropic_version}`;
  const extra = [...Object.keys(implied), "workspace_id"].find((name) => name in sent);
  if (extra) return `${extra}: Extra inputs are not permitted`;
}
