import type { ModelChoice } from "./model-choice.ts";

/**
 * The price that cost limits assume for a paid model whose price is unknown, in USD per million tokens. Few models cost
 * more.
 */
export const ASSUMED_PRICE = { input: 15, output: 75, cacheRead: 1.5 };

const PRIVATE_HOSTS = [
  /^(0|10|127)(\.\d+){3}$/,
  /^(192\.168|172\.(1[6-9]|2\d|3[01]))(\.\d+){2}$/,
  /^\[(::1|f[cd][\da-f]{2}:.*)\]$/,
  /^[\w-]+$/,
  /\.(localhost|local|lan|internal)$/,
];

/** These models cannot be self-hosted, so a local server that offers one is a gateway to a paid service. */
const CLOSED_MODEL = /(^|[/._-])(claude|opus|sonnet|haiku|gemini|grok|gpt-(?!oss)|o\d\b)/i;

/** Whether an address is on this machine or its private network. */
export const isLocalAddress = (url: string) =>
  URL.canParse(url) && PRIVATE_HOSTS.some((pattern) => pattern.test(new URL(url).hostname));

export const isLoopbackHost = (hostname: string) => /^(127\.[\d.]+|\[::1\]|(.+\.)?localhost)$/.test(hostname);

/**
 * Whether a model with no known price can be treated as free. A local address alone is not enough, because a gateway
 * there may forward to a paid model.
 */
export function isSelfHosted({ provider, id, baseUrl, keyVariable }: ModelChoice): boolean {
  if (provider === "ollama") return true;
  if (provider === "openrouter" || provider === "deepseek") return false;
  return baseUrl !== null && isLocalAddress(baseUrl) && keyVariable === null && !CLOSED_MODEL.test(id);
}

/** The warning for a model that cost limits count at `ASSUMED_PRICE`. */
export const explainAssumedPrice = (spec: string) =>
  `The price of ${spec} is unknown, so the caps count $${ASSUMED_PRICE.input} per million input tokens and ` +
  `$${ASSUMED_PRICE.output} per million output tokens. Set models."${spec}".price to its real price, or to ` +
  "{ input: 0, output: 0 } if it is free.";
