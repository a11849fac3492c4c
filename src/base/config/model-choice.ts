import { UserError } from "../errors.ts";
import { BUILT_IN_PROVIDERS, type Provider } from "./providers.ts";
import type { Settings } from "./settings.ts";

/** Everything needed to reach a model, except the key itself. */
export interface ModelChoice extends Provider {
  /** `provider/id` */
  spec: string;
  provider: string;
  id: string;
  contextWindow?: number;
  maxOutputTokens?: number;
  /** The reasoning effort. The provider's default applies if it is not set. */
  effort?: string;
  /** Replaces `effort` in the calls of these roles. */
  effortByRole?: Record<string, string | undefined>;
  /** USD per million tokens. */
  price?: { input: number; output: number; cacheRead?: number; cacheWrite?: number };
  /** How many milliseconds a stream may be silent before the request is given up. */
  stallTimeout?: number;
}

type ModelSettings = Pick<Settings, "model" | "models" | "providers">;

/** The model that each key stands for when none is named. The first key that is set decides. */
const DEFAULT_MODELS = {
  ANTHROPIC_API_KEY: "anthropic/claude-sonnet-5-5",
  OPENAI_API_KEY: "openai/gpt-5.6-terra",
  ANTHROPIC_AUTH_TOKEN: "anthropic/claude-sonnet-5-5",
  OPENROUTER_API_KEY: "openrouter/anthropic/claude-sonnet-5.5",
  GEMINI_API_KEY: "gemini/gemini-3.8-flash",
  DEEPSEEK_API_KEY: "deepseek/deepseek-flash",
};

export const HOW_TO_SET_A_MODEL =
  "Set ANTHROPIC_API_KEY, OPENAI_API_KEY, OPENROUTER_API_KEY, GEMINI_API_KEY or DEEPSEEK_API_KEY, or name a local " +
  "model with GOAL_MODEL=ollama/<id>";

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

  const found = findProvider(provider, id, settings, env);
  if (found.baseUrl && !/^https?:\/\/[^/@]+(\/|$)/.test(found.baseUrl)) {
    const source = found.addressVariable ? `, in ${found.addressVariable},` : "";
    throw new UserError(
      `The address of ${provider}${source} must start with http:// or https:// and hold no password.`,
    );
  }
  const { effort: given, ...options } = settings.models[spec] ?? {};
  const { default: effort, ...effortByRole } = typeof given === "object" ? given : { default: given };
  return {
    spec,
    provider,
    id,
    ...found,
    ...options,
    ...(effort && { effort }),
    ...(Object.keys(effortByRole).length > 0 && { effortByRole }),
  };
}

function findProvider(name: string, id: string, { providers }: ModelSettings, env: NodeJS.ProcessEnv): Provider {
  const own = Object.hasOwn(providers, name) ? providers[name] : undefined;
  if (own) return { api: own.api, baseUrl: own.baseUrl, keyVariable: own.keyVariable ?? null };

  const describe = BUILT_IN_PROVIDERS.get(name);
  if (describe) return describe(env, id);

  const names = [...new Set([...BUILT_IN_PROVIDERS.keys(), ...Object.keys(providers)])].join(", ");
  throw new UserError(`No provider is called "${name}". Use one of ${names}, or add it under \`providers\`.`);
}
