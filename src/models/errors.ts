import { toConnectionError } from "./connection-errors.ts";
import { describeKeySource, type Endpoint } from "./endpoint.ts";
import { ModelError, type ModelFault, type Usage } from "./model.ts";
import { NotConnectedError, StalledError } from "./transport.ts";

/** An error from either SDK or from the network. Any field may be missing. */
interface SdkError {
  message?: string;
  code?: unknown;
  status?: number;
  headers?: Headers;
  error?: ErrorBody | ErrorBody[];
  cause?: SdkError;
}

interface ErrorBody {
  message?: unknown;
  type?: unknown;
  code?: unknown;
  details?: { error_code?: unknown };
  /** OpenRouter says only "Provider returned error", and puts the provider's own answer here. */
  metadata?: { raw?: unknown };
  /** Anthropic's SDK nests the body one level deeper. */
  error?: ErrorBody;
}

type AnsweredFault = Exclude<ModelFault, "unreachable">;

interface Failure {
  /** Missing for a lost connection, and for most errors inside a stream. */
  status: number | undefined;
  /** The error's type, code and message. Wording changes, so it is matched loosely. */
  words: string;
  retryAfterMs: number | undefined;
}

const NO_CREDIT = /insufficient_quota|credit.balance|spend.limit|usage.limit|billing_error/i;
const TOO_LONG =
  /context.(length|window)|exceed.{0,25}context|(prompt|input) is too long|request.too.large|maximum (model|prompt) length|input token count.{0,20}exceeds/i;
const NO_TOOL_SUPPORT = /--jinja|--enable-auto-tool-choice|does not support tools|endpoints found that support tool/;
const NO_TOOLS_THROUGH_CHAT =
  /tools.{0,100}not supported.{0,100}chat\/completions|reasoning_effort.{0,30}not support.{0,10}none/;
const NO_WORKSPACE = /anthropic-workspace-id/;
const FLAGGED =
  /\b(bio|cyber|content|misalignment)_policy|was flagged|content.filter|content management policy|Content Exists Risk/;
const STALE_REASONING =
  /Invalid .?signature.? in .?thinking|encrypted content.{0,200}could not be verified|different Azure OpenAI resource/;
/** Gemini answers 400 to a bad key. */
const BAD_KEY = /API.key.(not valid|invalid|expired)|pass a valid API key/i;

/** Converts whatever a call threw into a `ModelError`, whose message gives the cause and a fix. */
export function toModelError(error: unknown, endpoint: Endpoint, usage: Usage | undefined): ModelError {
  const { thrown, body, said: serverMessage } = unwrapError(error);
  if (thrown instanceof NotConnectedError) return toConnectionError(thrown.reason, endpoint);
  if (thrown instanceof StalledError) return new ModelError("outage", describeStall(endpoint), { usage });

  const failure: Failure = {
    status: thrown.status ?? (typeof body?.code === "number" ? body.code : undefined),
    words: [body?.type, body?.code, body?.details?.error_code, serverMessage].join(" "),
    retryAfterMs: parseRetryAfter(thrown.headers),
  };

  const answered = failure.status !== undefined || body !== undefined;
  const cause = answered
    ? `${endpoint.spec} answered ${failure.status ?? "with an error"}`
    : `The connection to ${endpoint.spec} at ${new URL(endpoint.baseUrl).host} failed`;
  const fault = answered ? classifyFailure(failure) : "outage";
  const message = `${cause}: ${formatServerMessage(serverMessage, endpoint)}. ${suggestFix(fault, failure, endpoint)}`;
  return new ModelError(fault, message, { status: failure.status, retryAfterMs: failure.retryAfterMs, usage });
}

/** How a failed call ended, which decides what the provider may bill for it. */
export function classifyFailedCall(error: unknown): "not_sent" | "provider_error" | "stalled" | "connection_lost" {
  const { thrown, body } = unwrapError(error);
  if (thrown instanceof NotConnectedError) return "not_sent";
  if (thrown instanceof StalledError) return "stalled";
  return thrown.status !== undefined || body !== undefined ? "provider_error" : "connection_lost";
}

/** Whether the provider refused the reasoning in the history, as it does after the account or prompt changes. */
export const isReasoningRejected = (error: unknown) => STALE_REASONING.test(unwrapError(error).said);

/** Whether the server refused the one-hour cache, as Bedrock does for some models. */
export const isLongCacheRejected = (error: unknown) => /\bttl\b/i.test(unwrapError(error).said);

/** Whether a Responses server refused to be asked for encrypted reasoning. */
export function isIncludeRejected(error: unknown): boolean {
  const { thrown, said } = unwrapError(error);
  return (
    (thrown.status === 400 || thrown.status === 422) && /encrypted.content.{0,20}not supported|\binclude\b/i.test(said)
  );
}

function unwrapError(error: unknown) {
  let thrown = error as SdkError;
  while (thrown.cause) thrown = thrown.cause;

  // Vertex puts the body in a list.
  const [sent] = [thrown.error].flat();
  const body = sent?.error ?? sent;
  const message = toText(body?.message ?? (thrown.message || thrown.code));
  const raw = body?.metadata?.raw;
  return { thrown, body, said: raw ? `${message}: ${toText(raw)}` : message };
}

/** Mistral's message can be an object that lists the invalid fields. */
const toText = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : String(value));

function describeStall({ spec, stallTimeout }: Endpoint): string {
  return `${spec} sent nothing for ${stallTimeout / 1000} s. If it is only slow, raise models."${spec}".stallTimeout.`;
}

function classifyFailure({ status, words, retryAfterMs }: Failure): AnsweredFault {
  if (status === 402) return retryAfterMs === undefined ? "credentials" : "rate_limit";
  if (FLAGGED.test(words)) return "flagged";
  if (status === 407 || BAD_KEY.test(words)) return "credentials";
  if (status === 401 || status === 403 || NO_CREDIT.test(words) || NO_WORKSPACE.test(words)) return "credentials";
  if (status === 413 || TOO_LONG.test(words)) return "context_full";
  if (status === 429) return "rate_limit";
  if (NO_TOOL_SUPPORT.test(words)) return "rejected";
  if (status !== undefined) return status >= 500 || status === 408 || status === 409 ? "outage" : "rejected";

  if (/rate_limit|slow_down|throttlingException/.test(words)) return "rate_limit";
  if (/authentication_error|permission_error/.test(words)) return "credentials";
  return /invalid_|not_found|data_residency|validationException/.test(words) ? "rejected" : "outage";
}

function suggestFix(fault: AnsweredFault, { status, words }: Failure, endpoint: Endpoint): string {
  const settings = `models."${endpoint.spec}"`;
  const variable = describeKeySource(endpoint);

  switch (fault) {
    case "credentials":
      if (status === 402 || NO_CREDIT.test(words)) return "Add credit to the account, or raise its spending limit.";
      if (status === 407)
        return `Check the user name and password in ${endpoint.proxy?.variable ?? "the proxy's address"}.`;
      if (status === 401 && endpoint.cloud?.name === "vertex")
        return `Put a new token in ${variable}. Each lasts an hour.`;
      if (NO_WORKSPACE.test(words)) return "Set ANTHROPIC_WORKSPACE_ID, or use a key that is made for one workspace.";
      return endpoint.key ? `Check the key in ${variable}.` : `Set ${variable}.`;
    case "rate_limit":
      return "Wait, or run fewer goals at once.";
    case "context_full":
      if (endpoint.local) return `Give the server a larger window, and set ${settings}.contextWindow to match.`;
      return `Set ${settings}.contextWindow to the model's real window, or use a model with a larger one.`;
    case "outage":
      return endpoint.local ? "Check that the server is running, and read its log." : "Try again later.";
    case "flagged":
      return "The provider's safety filter stopped it. Use another model for this goal, or set `fallbackModels`.";
    case "rejected":
      if (NO_TOOLS_THROUGH_CHAT.test(words))
        return `Use openai-responses/${endpoint.id}, at an address that has the Responses API.`;
      if (NO_TOOL_SUPPORT.test(words)) return "Use a model that can call tools, and turn them on in its server.";
      if (status && status < 400) return "Redirects are not followed: use the final address as the base URL.";
      if (status === 404) return "Check the model's id and the base URL.";
      return `Check the model's id and the settings under ${settings}.`;
  }
}

function parseRetryAfter(headers: Headers | undefined): number | undefined {
  const retryAfter = headers?.get("retry-after") ?? "";
  const delays = [
    Number.parseFloat(headers?.get("retry-after-ms") ?? ""),
    /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now(),
  ];
  const wait = delays.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

/** Masks credentials, which some servers echo, and shortens the text, which from a proxy can be a whole HTML page. */
function formatServerMessage(serverMessage: string, { key, awsKeys }: Endpoint): string {
  let masked = serverMessage;
  for (const secret of [awsKeys?.awsSessionToken, key]) if (secret) masked = masked.replaceAll(secret, "[key]");
  const line = masked.replace(/\s+/g, " ").slice(0, 400);
  return line.trim().replace(/\.$/, "");
}
