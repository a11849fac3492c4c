import { expect, test } from "vitest";
import { modelChoice } from "../../test/support/model-server/connect.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { toModelError } from "./errors.ts";

const endpoint = resolveEndpoint(modelChoice("chat"), { TEST_KEY: "sk-secret" });
const explain = (status, error, headers = {}) =>
  toModelError({ status, error, headers: new Headers(headers) }, endpoint, undefined);

test.each([
  [
    429,
    { error: { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } } },
    "credentials",
  ],
  [400, { error: { message: "You have reached your specified API usage limits." } }, "credentials"],
  [400, { code: 400, type: "exceed_context_size_error" }, "context_full"],
  [400, { message: "input length and `max_tokens` exceed context limit" }, "context_full"],
  [429, { message: "Rate limit reached on tokens per min (TPM)" }, "rate_limit"],
  [500, { message: "tools param requires --jinja flag" }, "rejected"],
  [503, { message: "Loading model" }, "outage"],
  [undefined, { code: 429, message: "Provider returned error" }, "rate_limit"],
  [undefined, { type: "rate_limit_error" }, "rate_limit"],
  [undefined, { type: "permission_error" }, "credentials"],
  [undefined, { code: "invalid_prompt" }, "rejected"],
  [undefined, { code: "data_residency_mismatch" }, "rejected"],
  [403, { code: 403, message: "This model requires moderation. Your input was flagged" }, "flagged"],
  [400, { type: "invalid_request_error", message: "Output blocked by content filtering policy" }, "flagged"],
  [400, { message: "Content Exists Risk" }, "flagged"],
  [400, { message: "API key not valid. Please pass a valid API key." }, "credentials"],
  [400, { message: "Provider returned error", metadata: { raw: '{"message":"prompt is too long"}' } }, "context_full"],
  [400, { message: "Input is too long for requested model." }, "context_full"],
  [400, { message: "The input token count (1196265) exceeds the maximum number of tokens allowed" }, "context_full"],
  [400, { message: "This model's maximum prompt length is 131072" }, "context_full"],
])("classifies %s %j as %s", (status, error, fault) => {
  expect(explain(status, error).fault).toBe(fault);
});

test.each([
  [301, "Moved Permanently", "use the final address"],
  [404, "No endpoints found that support tool use.", "Use a model that can call tools"],
  [400, "Function tools with reasoning_effort are not supported for x in /v1/chat/completions.", "openai-responses/"],
])("suggests a fix for %i %s", (status, message, cure) => {
  expect(explain(status, { message }).message).toContain(cure);
});

test("quotes a message that is an object", () => {
  const detail = [{ loc: ["body", "reasoning_effort"], msg: "Extra inputs are not permitted" }];
  expect(explain(422, { message: { detail } }).message).toMatch(/reasoning_effort.*Extra inputs/);
});

test("treats a 402 with a wait as a rate limit", () => {
  expect(explain(402, { code: 402 }, { "retry-after": "3" })).toMatchObject({
    fault: "rate_limit",
    retryAfterMs: 3000,
  });
});

test("reads a wait in milliseconds, in seconds or as a date", () => {
  const wait = (headers) => explain(429, {}, headers).retryAfterMs;

  expect(wait({ "retry-after-ms": "250", "retry-after": "1" })).toBe(250);
  expect(wait({ "retry-after": "1.5" })).toBe(1500);
  expect(wait({ "retry-after": new Date(Date.now() + 60_000).toUTCString() })).toBeGreaterThan(50_000);
  expect(wait({ "retry-after": "soon" })).toBeUndefined();
});

test("shortens a long answer without leaving part of the key", () => {
  const { message } = explain(502, { message: `${"x".repeat(394)}sk-secret${"y".repeat(5000)}` });

  expect(message).not.toContain("sk-");
  expect(message.length).toBeLessThan(500);
});
