// The providers that need no settings, and the environment variables that say where each one is.
import { UserError } from "../errors.ts";

export type ModelApi = "anthropic" | "responses" | "chat";

/** Where a provider is and how to sign in to it. It is stored with a goal, so it holds no secret. */
export interface Provider {
  api: ModelApi;
  /** The API to use if the server turns out not to have `api`. */
  fallbackApi?: ModelApi;
  /** Null for the service's own address. */
  baseUrl: string | null;
  /** The variable that holds the key; null for a server that needs none. */
  keyVariable: string | null;
  /** Every variable that may hold the key, if there are several. The first that is set is used. */
  keyVariables?: string[];
  /** The variable that the address came from, if it can come from one. */
  addressVariable?: string;
  /** Anthropic requires this when the key does not belong to a single Anthropic workspace. */
  workspaceId?: string;
  cloud?: { name: "bedrock"; region: string } | { name: "vertex"; region: string; project: string };
}

type Env = NodeJS.ProcessEnv;

const keyed = (baseUrl: string, keyVariable: string): Provider => ({ api: "chat", baseUrl, keyVariable });

export const BUILT_IN_PROVIDERS = new Map<string, (env: Env, id: string) => Provider>([
  ["anthropic", describeAnthropic],
  ["openai", (env, id) => ({ ...chooseOpenAiApi(env.OPENAI_BASE_URL, id), ...describeOpenAi(env) })],
  ["openai-chat", (env) => ({ api: "chat", ...describeOpenAi(env) })],
  ["openai-responses", (env) => ({ api: "responses", ...describeOpenAi(env) })],
  // A custom model is defined in one of the user's modules, so the API and address here are not used.
  ["custom", () => ({ api: "chat", baseUrl: null, keyVariable: null })],
  ["ollama", (env) => ({ api: "chat", ...addressFrom("OLLAMA_HOST", env), keyVariable: null })],
  ["openrouter", () => keyed("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY")],
  ["deepseek", () => keyed("https://api.deepseek.com", "DEEPSEEK_API_KEY")],
  [
    "gemini",
    () => ({
      ...keyed("https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"),
      keyVariables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
    }),
  ],
  ["mistral", () => keyed("https://api.mistral.ai/v1", "MISTRAL_API_KEY")],
  ["azure", describeAzure],
  ["bedrock", describeBedrock],
  ["vertex", describeVertex],
]);

const addressFrom = (addressVariable: string, env: Env) => ({
  baseUrl: readAddress(addressVariable, env),
  addressVariable,
});

/** The base URL that an address variable stands for. Setting the variable to that URL gives the same URL again. */
export function readAddress(variable: string, env: Env): string | null {
  const value = env[variable] || null;
  if (variable === "OLLAMA_HOST") return toOllamaUrl(value ?? "");
  if (variable === "AZURE_OPENAI_ENDPOINT")
    return value && `${value.trim().replace(/(?<![:/])\/*(\/openai(\/.*)?)?$/, "")}/openai/v1`;
  return value;
}

/** Follows Ollama: the host, the port and the scheme are each optional, and only a missing scheme implies port 11434. */
function toOllamaUrl(value: string): string {
  const [, scheme, address = "", path = ""] =
    /^(\w+:\/\/)?([^/]*)(.*)$/s.exec(value.replace(/^[\s"']+|[\s"']+$/g, "")) ?? [];
  const bracketed = /^[\da-f]*:[\da-f]*:[\da-f:]*$/i.test(address) ? `[${address}]` : address;
  const [, host, port = scheme ? "" : ":11434"] = /^(.*?)(:\d+)?$/.exec(bracketed) ?? [];
  // The server reads the same variable, where these addresses mean "listen everywhere".
  const target = !host || host === "0.0.0.0" ? "127.0.0.1" : host === "[::]" ? "[::1]" : host;
  return `${scheme ?? "http://"}${target}${port}${path.replace(/(\/v1)?\/*$/, "")}/v1`;
}

function describeAnthropic(env: Env): Provider {
  const address = addressFrom("ANTHROPIC_BASE_URL", env);
  const keyVariables = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"];
  return {
    api: "anthropic",
    ...address,
    keyVariable: "ANTHROPIC_API_KEY",
    // A user who has both set the token for the gateway, which must not see their key for Anthropic.
    keyVariables: address.baseUrl ? keyVariables.toReversed() : keyVariables,
    workspaceId: env.ANTHROPIC_WORKSPACE_ID?.trim() || undefined,
  };
}

const describeOpenAi = (env: Env) => ({ ...addressFrom("OPENAI_BASE_URL", env), keyVariable: "OPENAI_API_KEY" });

export const OPENAI_HOST = /(^|\.)api\.openai\.com$/;
export const AZURE_HOST = /\.(openai|cognitiveservices|services\.ai)\.azure\.(com|us)$/;
/** Through Chat Completions, these models cannot reason while they have tools, or are not offered at all. */
const NEEDS_RESPONSES = /^(gpt-(5\.[4-9]|[6-9])(?!.*chat)|(gpt-5|o\d).*-(codex|pro)\b)/;

/** Every compatible server has Chat Completions, so Responses is used at an unknown one only for models that need it. */
function chooseOpenAiApi(baseUrl: string | undefined, id: string): Pick<Provider, "api" | "fallbackApi"> {
  if (!baseUrl) return { api: "responses" };

  const host = URL.canParse(baseUrl) ? new URL(baseUrl).hostname : "";
  if (OPENAI_HOST.test(host)) return { api: "responses" };
  return AZURE_HOST.test(host) || NEEDS_RESPONSES.test(id)
    ? { api: "responses", fallbackApi: "chat" }
    : { api: "chat" };
}

function describeAzure(env: Env): Provider {
  const address = addressFrom("AZURE_OPENAI_ENDPOINT", env);
  if (!address.baseUrl)
    throw new UserError("Set AZURE_OPENAI_ENDPOINT to your resource's address, such as https://NAME.openai.azure.com.");
  return { api: "responses", ...address, keyVariable: "AZURE_OPENAI_API_KEY" };
}

function describeBedrock(env: Env): Provider {
  return {
    api: "anthropic",
    ...addressFrom("ANTHROPIC_BEDROCK_BASE_URL", env),
    keyVariable: "AWS_BEARER_TOKEN_BEDROCK",
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK", "AWS_SECRET_ACCESS_KEY"],
    cloud: { name: "bedrock", region: readRegion(["AWS_REGION", "AWS_DEFAULT_REGION"], env) ?? "us-east-1" },
  };
}

function describeVertex(env: Env): Provider {
  const project = (env.ANTHROPIC_VERTEX_PROJECT_ID || env.GOOGLE_CLOUD_PROJECT)?.trim();
  if (!project) throw new UserError("Set ANTHROPIC_VERTEX_PROJECT_ID to the id of your Google Cloud project.");
  return {
    api: "anthropic",
    ...addressFrom("ANTHROPIC_VERTEX_BASE_URL", env),
    keyVariable: "GOOGLE_OAUTH_ACCESS_TOKEN",
    cloud: { name: "vertex", region: readRegion(["CLOUD_ML_REGION"], env) ?? "global", project },
  };
}

/** A region becomes part of a host name, so anything else in it could send the key elsewhere. */
function readRegion(variables: string[], env: Env): string | undefined {
  const variable = variables.find((name) => env[name]);
  const region = variable && env[variable]?.trim();
  if (variable && !/^[a-z\d-]+$/.test(region ?? ""))
    throw new UserError(`${variable} must be the name of a region, with only lower-case letters, digits and hyphens.`);
  return region;
}

/**
 * The variables that describe this provider again. One that is undefined has to be unset. A value with two names gets
 * both, because a schedule keeps only the names that its shell had.
 */
export function toProviderVariables({ addressVariable, baseUrl, workspaceId, cloud }: Provider): Env {
  return {
    ...(addressVariable && { [addressVariable]: baseUrl ?? undefined }),
    ...(addressVariable === "ANTHROPIC_BASE_URL" && { ANTHROPIC_WORKSPACE_ID: workspaceId }),
    ...(cloud?.name === "bedrock" && { AWS_REGION: cloud.region, AWS_DEFAULT_REGION: cloud.region }),
    ...(cloud?.name === "vertex" && {
      CLOUD_ML_REGION: cloud.region,
      ANTHROPIC_VERTEX_PROJECT_ID: cloud.project,
      GOOGLE_CLOUD_PROJECT: cloud.project,
    }),
  };
}

/** The variables that may hold the provider's key. The first that is set is used. */
export const listKeyVariables = ({ keyVariable, keyVariables }: Provider) =>
  keyVariables ?? (keyVariable ? [keyVariable] : []);

/** The key variables, and those that an AWS secret key needs beside it. */
export const listCredentialVariables = (provider: Provider) => [
  ...listKeyVariables(provider),
  ...(provider.cloud?.name === "bedrock" ? ["AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN"] : []),
];
