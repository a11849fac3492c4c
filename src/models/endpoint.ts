import { isLocalAddress } from "../base/config/billing.ts";
import type { Environment } from "../base/config/environment.ts";
import type { ModelChoice } from "../base/config/model-choice.ts";
import { AZURE_HOST, listKeyVariables, OPENAI_HOST } from "../base/config/providers.ts";
import { ModelError } from "./model.ts";
import { findProxy, type ModelProxy } from "./proxy.ts";

const SERVICE_HOSTS = {
  anthropic: /^api\.anthropic\.com$/,
  openai: OPENAI_HOST,
  azure: AZURE_HOST,
  openrouter: /^openrouter\.ai$/,
  deepseek: /^api\.deepseek\.com$/,
  gemini: /^generativelanguage\.googleapis\.com$/,
  mistral: /^(api|codestral)\.mistral\.ai$/,
};

/** A hosted service that needs special handling, or `compatible` for any other server that speaks one of the APIs. */
type ModelService = keyof typeof SERVICE_HOSTS | "compatible";

/** A model choice with its defaults filled in. Its `keyVariable` is the one in which the key was found. */
export interface Endpoint extends ModelChoice {
  baseUrl: string;
  stallTimeout: number;
  service: ModelService;
  /** The server is on this machine or its private network. */
  local: boolean;
  key: string | undefined;
  /** Set if requests to Bedrock are signed with these, instead of carrying `key`. */
  awsKeys?: { awsAccessKey: string; awsSecretKey: string; awsSessionToken?: string };
  proxy?: ModelProxy;
}

const HOSTED_STALL_MS = 5 * 60_000;
/** On a CPU, at 10 tokens a second, a prompt of 16,000 tokens takes 27 minutes before the first byte. */
const LOCAL_STALL_MS = 30 * 60_000;

export function resolveEndpoint(choice: ModelChoice, secrets: Environment): Endpoint {
  const baseUrl = choice.baseUrl ?? getDefaultAddress(choice);
  if (!URL.canParse(baseUrl)) {
    throw new ModelError("rejected", `The address of ${choice.provider} is not a URL. Correct its base URL.`);
  }

  const address = new URL(baseUrl);
  const services = Object.keys(SERVICE_HOSTS) as (keyof typeof SERVICE_HOSTS)[];
  const hosted = choice.cloud ? "anthropic" : services.find((name) => SERVICE_HOSTS[name].test(address.hostname));
  const local = isLocalAddress(baseUrl);
  return {
    ...choice,
    ...readCredentials(choice, secrets, hosted !== undefined),
    baseUrl,
    stallTimeout: choice.stallTimeout ?? (local ? LOCAL_STALL_MS : HOSTED_STALL_MS),
    service: hosted ?? getServiceByName(choice),
    local,
    proxy: findProxy(address, secrets),
  };
}

function getDefaultAddress({ api, cloud }: ModelChoice): string {
  if (!cloud) return api === "anthropic" ? "https://api.anthropic.com" : "https://api.openai.com/v1";

  const { name, region } = cloud;
  if (name === "bedrock") return `https://bedrock-runtime.${region}.amazonaws.com`;
  if (region === "us" || region === "eu") return `https://aiplatform.${region}.rep.googleapis.com/v1`;
  return `https://${region === "global" ? "" : `${region}-`}aiplatform.googleapis.com/v1`;
}

const HOW_TO_SIGN_IN = {
  bedrock:
    "Set AWS_BEARER_TOKEN_BEDROCK, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. To set those from a profile, run: " +
    'eval "$(aws configure export-credentials --format env)"',
  vertex: 'Set GOOGLE_OAUTH_ACCESS_TOKEN: export GOOGLE_OAUTH_ACCESS_TOKEN="$(gcloud auth print-access-token)"',
};

function readCredentials(
  choice: ModelChoice,
  secrets: Environment,
  isRequired: boolean,
): Pick<Endpoint, "keyVariable" | "key" | "awsKeys"> {
  function read(variable: string): string | undefined {
    const value = secrets[variable]?.trim() || undefined;
    if (value && /[^ -~]/.test(value))
      throw new ModelError("credentials", `${variable} holds characters that no key has. Copy the key again.`);
    return value;
  }

  const { spec, cloud } = choice;
  const keyVariable = listKeyVariables(choice).find(read) ?? choice.keyVariable;
  const key = keyVariable ? read(keyVariable) : undefined;
  const isSigned = cloud?.name === "bedrock" && keyVariable === "AWS_SECRET_ACCESS_KEY";
  const awsAccessKey = isSigned ? read("AWS_ACCESS_KEY_ID") : undefined;
  if (isRequired && (!key || (isSigned && !awsAccessKey))) {
    const fix = cloud ? HOW_TO_SIGN_IN[cloud.name] : `Set ${describeKeySource(choice)}.`;
    throw new ModelError("credentials", `${spec} needs a key. ${fix}`);
  }

  if (!key || !awsAccessKey) return { keyVariable, key };
  return { keyVariable, key, awsKeys: { awsAccessKey, awsSecretKey: key, awsSessionToken: read("AWS_SESSION_TOKEN") } };
}

/** The variable or setting to name in a message about the key. */
export const describeKeySource = ({ keyVariable, provider }: ModelChoice) =>
  keyVariable ?? `providers.${provider}.keyVariable`;

/** These services need their special handling even when the settings route them through a gateway. */
function getServiceByName({ provider }: ModelChoice): ModelService {
  return (["openrouter", "deepseek", "mistral"] as const).find((name) => name === provider) ?? "compatible";
}
