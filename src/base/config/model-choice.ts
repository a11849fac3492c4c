import { UserError } from "../errors.ts";
import type { Settings } from "./settings.ts";

export type ModelApi = "anthropic" | "responses" | "chat";

/** Everything needed to reach a model, except the key itself. */
export interface ModelChoice {
  /** `provider/id` */
  spec: string;
  provider: string;
  id: string;
  api: ModelApi;
  /** Null to use the SDK's default address. */
  baseUrl: string | null;
  /** The variable that holds the key; null for a server that needs none. */
  keyVariable: string | null;
  /** The variable that the address came from, if it can come from one. */
  addressVariable?: string;
  /** Anthropic requires this when the key does not belong to a single Anthropic workspace. */
  workspaceId?: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  /** The reasoning effort. The provider's default applies if it is not set. */
  effort?: string;
  /** USD per million tokens. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
  /** How many milliseconds a stream may be silent before the request is given up. */
  stallTimeout?: number;
}

type Provider = Pick<ModelChoice, "api" | "baseUrl" | "keyVariable" | "addressVariable" | "workspaceId">;
type ModelSettings = Pick<Settings, "model" | "models" | "providers">;

const DEFAULT_MODELS = { ANTHROPIC_API_KEY: "anthropic/claude-sonnet-5-5", OPENAI_API_KEY: "openai/gpt-5.6-terra" };

export const HOW_TO_SET_A_MODEL =
  "Set ANTHROPIC_API_KEY or OPENAI_API_KEY, or name a local model with GOAL_MODEL=ollama/<id>";

export function chooseModel(asked: string | undefined, settings: ModelSettings, env: NodeJS.ProcessEnv) {
  const spec =
    asked || env.GOAL_MODEL || settings.model || Object.entries(DEFAULT_MODELS).find(([key]) => env[key])?.[1];
  return spec ? resolveModel(spec.trim(), settings, env) : null;
}

export function resolveModel(spec: string, settings: ModelSettings, env: NodeJS.ProcessEnv): ModelChoice {
  const [, provider, id] = /^([^/\s]+)\/(\S+)$/.exec(spec) ?? [];
  if (!provider || !id) {
    throw new UserError(`The model "${spec}" needs the form provider/id, such as ${DEFAULT_MODELS.ANTHROPIC_API_KEY}.`);
  }

  const known = listProviders(settings, env);
  const found = known.get(provider);
  if (!found) {
    const names = [...known.keys()].join(", ");
    throw new UserError(`No provider is called "${provider}". Use one of ${names}, or add it under \`providers\`.`);
  }
  if (found.baseUrl && !/^https?:\/\/[^/@]+(\/|$)/.test(found.baseUrl)) {
    throw new UserError(`The address of ${provider} must start with http:// or https:// and hold no password.`);
  }
  return { spec, provider, id, ...found, ...settings.models[spec] };
}

function listProviders(settings: ModelSettings, env: NodeJS.ProcessEnv): Map<string, Provider> {
  const fromEnvironment = (prefix: string) => ({
    baseUrl: env[`${prefix}_BASE_URL`] || null,
    keyVariable: `${prefix}_API_KEY`,
    addressVariable: `${prefix}_BASE_URL`,
  });
  const openai = fromEnvironment("OPENAI");
  const workspaceId = env.ANTHROPIC_WORKSPACE_ID?.trim() || undefined;
  const known = new Map<string, Provider>([
    ["anthropic", { api: "anthropic", ...fromEnvironment("ANTHROPIC"), workspaceId }],
    ["openai", { api: openai.baseUrl ? "chat" : "responses", ...openai }],
    ["openai-chat", { api: "chat", ...openai }],
    ["openai-responses", { api: "responses", ...openai }],
    // A custom model is defined in one of the user's modules, so the API and address here are not used.
    ["custom", { api: "chat", baseUrl: null, keyVariable: null }],
    ["ollama", { api: "chat", baseUrl: "http://127.0.0.1:11434/v1", keyVariable: null }],
    ["openrouter", { api: "chat", baseUrl: "https://openrouter.ai/api/v1", keyVariable: "OPENROUTER_API_KEY" }],
    ["deepseek", { api: "chat", baseUrl: "https://api.deepseek.com", keyVariable: "DEEPSEEK_API_KEY" }],
  ]);
  for (const [name, { api, baseUrl, keyVariable }] of Object.entries(settings.providers)) {
    known.set(name, { api, baseUrl, keyVariable: keyVariable ?? null });
  }
  return known;
}
