import { isLocalAddress } from "../base/config/billing.ts";
import type { ModelChoice } from "../base/config/model-choice.ts";
import { ModelError } from "./model.ts";

/** A hosted service that needs special handling, or `compatible` for any other server that speaks one of the APIs. */
type ModelService = "anthropic" | "openai" | "openrouter" | "deepseek" | "compatible";

/** A model choice with its defaults filled in. */
export interface Endpoint extends ModelChoice {
  baseUrl: string;
  stallTimeout: number;
  service: ModelService;
  /** The server is on this machine or its private network. */
  local: boolean;
  key: string | undefined;
}

const HOSTS = new Map<string, ModelService>([
  ["api.anthropic.com", "anthropic"],
  ["api.openai.com", "openai"],
  ["openrouter.ai", "openrouter"],
  ["api.deepseek.com", "deepseek"],
]);

const HOSTED_STALL_MS = 5 * 60_000;
/** On a CPU, at 10 tokens a second, a prompt of 16,000 tokens takes 27 minutes before the first byte. */
const LOCAL_STALL_MS = 30 * 60_000;

export function resolveEndpoint(choice: ModelChoice, givenKey: string | undefined): Endpoint {
  const baseUrl =
    choice.baseUrl ?? (choice.api === "anthropic" ? "https://api.anthropic.com" : "https://api.openai.com/v1");
  if (!URL.canParse(baseUrl)) {
    throw new ModelError("rejected", `The address of ${choice.provider} is not a URL. Correct its base URL.`);
  }

  const { hostname } = new URL(baseUrl);
  const key = givenKey?.trim() || undefined;
  const variable = describeKeySource(choice);
  if (!key && HOSTS.has(hostname)) {
    throw new ModelError("credentials", `${choice.spec} needs a key. Set ${variable}.`);
  }
  if (key && /[^ -~]/.test(key)) {
    throw new ModelError("credentials", `${variable} holds characters that no key has. Copy the key again.`);
  }

  const local = isLocalAddress(baseUrl);
  const stallTimeout = choice.stallTimeout ?? (local ? LOCAL_STALL_MS : HOSTED_STALL_MS);
  return { ...choice, baseUrl, stallTimeout, service: HOSTS.get(hostname) ?? getServiceByName(choice), local, key };
}

/** The variable or setting to name in a message about the key. */
export const describeKeySource = ({ keyVariable, provider }: ModelChoice) =>
  keyVariable ?? `providers.${provider}.keyVariable`;

/** OpenRouter and DeepSeek need their special handling even when the settings route them through a proxy. */
function getServiceByName({ provider }: ModelChoice): ModelService {
  return provider === "openrouter" || provider === "deepseek" ? provider : "compatible";
}
