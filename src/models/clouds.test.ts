// Every client here gets a loopback address and made-up credentials. A connection to any other address is stopped and
// fails the test, so that an SDK cannot ask a metadata service for credentials.
import { beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { allowOnlyLoopback } from "../../test/support/loopback-only.ts";
import { modelRequest, USER_MESSAGE, withToolResults } from "../../test/support/model-server/connect.ts";
import { call, httpError, say, startModelServer } from "../../test/support/model-server/index.ts";
import { resolveModel } from "../base/config/model-choice.ts";
import { resolveEndpoint } from "./endpoint.ts";
import { openModel } from "./open-model.ts";

const SETTINGS = { models: {}, providers: {} };
const SIGNED = { AWS_ACCESS_KEY_ID: "MADEUPID", AWS_SECRET_ACCESS_KEY: "made-up", AWS_SESSION_TOKEN: "session" };
const BEDROCK = "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0";
const VERTEX = "vertex/claude-sonnet-4-5@20250929";
const THINKS = call("list_files", {}, { reasoning: "hm" });

beforeEach(allowOnlyLoopback);

async function connectTo(spec, secrets, script = []) {
  const server = await startModelServer(script);
  onTestFinished(async () => {
    await server.close();
    expect(server.violations).toEqual([]);
  });
  const choice = resolveModel(spec, SETTINGS, {
    AZURE_OPENAI_ENDPOINT: server.url,
    ANTHROPIC_BEDROCK_BASE_URL: server.url,
    AWS_REGION: "eu-west-1",
    ANTHROPIC_VERTEX_BASE_URL: `${server.url}/v1`,
    ANTHROPIC_VERTEX_PROJECT_ID: "lab",
  });
  const model = await openModel(choice, secrets);
  const complete = (messages?, overrides = {}) =>
    model.complete(modelRequest(messages, { maxOutputTokens: 8000, ...overrides }), AbortSignal.timeout(60_000));
  return { server, complete };
}

test.each([
  [BEDROCK, { AWS_BEARER_TOKEN_BEDROCK: "made-up" }, /^Bearer made-up$/],
  [BEDROCK, SIGNED, /^AWS4-HMAC-SHA256 Credential=MADEUPID\/\d+\/eu-west-1\/bedrock\/.*x-amz-security-token/],
  [VERTEX, { GOOGLE_OAUTH_ACCESS_TOKEN: "made-up" }, /^Bearer made-up$/],
  ["azure/gpt-5.6-terra", { AZURE_OPENAI_API_KEY: "made-up" }, /^Bearer made-up$/],
])("%s with %j calls a tool, gets its reasoning back and has a price", async (spec, secrets, authorization) => {
  vi.stubEnv("AWS_BEARER_TOKEN_BEDROCK", "the-daemon's-own");
  const { server, complete } = await connectTo(spec, secrets, [THINKS]);

  const first = await complete();
  const second = await complete([USER_MESSAGE, ...withToolResults(first.message)]);

  const { body, headers } = server.requests[1];
  expect(second).toMatchObject({ stop: "finished", message: { text: "Done." }, usage: { estimated: false } });
  expect(second.usage.costUsd).toBeGreaterThan(0);
  expect(headers.authorization).toMatch(authorization);
  expect(spec).toContain(`/${body.model}`);
  expect(JSON.stringify(body)).toMatch(/"signature"|"encrypted_content"/);
});

test.each([
  [BEDROCK, {}, "aws configure export-credentials"],
  [BEDROCK, { AWS_SECRET_ACCESS_KEY: "made-up" }, "AWS_ACCESS_KEY_ID"],
  [BEDROCK, { AWS_ACCESS_KEY_ID: "MADEUPID" }, "AWS_SECRET_ACCESS_KEY"],
  [VERTEX, {}, "gcloud auth print-access-token"],
])("%s with only %j stops before its SDK could search for credentials", (spec, secrets, advice) => {
  const choice = resolveModel(spec, SETTINGS, { ANTHROPIC_VERTEX_PROJECT_ID: "lab" });
  expect(() => resolveEndpoint(choice, secrets)).toThrow(advice);
});

test.each([
  [BEDROCK, { AWS_REGION: "eu-west-1" }, "https://bedrock-runtime.eu-west-1.amazonaws.com"],
  [VERTEX, {}, "https://aiplatform.googleapis.com/v1"],
  [VERTEX, { CLOUD_ML_REGION: "eu" }, "https://aiplatform.eu.rep.googleapis.com/v1"],
  [VERTEX, { CLOUD_ML_REGION: "us-east5" }, "https://us-east5-aiplatform.googleapis.com/v1"],
])("the address of %s with %j is %s", (spec, env, baseUrl) => {
  const choice = resolveModel(spec, SETTINGS, { ...env, ANTHROPIC_VERTEX_PROJECT_ID: "lab" });
  expect(resolveEndpoint(choice, { [choice.keyVariable]: "made-up" }).baseUrl).toBe(baseUrl);
});

describe("a cloud's own errors", () => {
  const failure = (status, body) => ({ error: { status, body } });

  test.each([
    [BEDROCK, failure(400, { message: "Input is too long for requested model." }), "context_full", /too long/],
    [BEDROCK, failure(403, { message: "The security token is expired" }), "credentials", /AWS_SECRET_ACCESS_KEY/],
    [BEDROCK, failure(403, { message: "Expected x-amz-security-token:session" }), "credentials", /token:\[key\]/],
    [BEDROCK, say("So", { streamError: "throttlingException" }), "rate_limit", /Wait/],
    [VERTEX, failure(401, [{ error: { code: 401, message: "Bad token" } }]), "credentials", /Bad token.*an hour/],
    ["azure/mine", httpError(400, "content_filter"), "flagged", /fallbackModels/],
  ])("%s: %j is %s", async (spec, reply, fault, message) => {
    const secrets = { ...SIGNED, GOOGLE_OAUTH_ACCESS_TOKEN: "made-up", AZURE_OPENAI_API_KEY: "made-up" };
    const { complete } = await connectTo(spec, secrets, [reply]);
    await expect(complete()).rejects.toMatchObject({ fault, message: expect.stringMatching(message) });
  });
});

test("an Azure deployment that does not reason is asked for its reasoning only once", async () => {
  const { server, complete } = await connectTo("azure/gpt-4.1", { AZURE_OPENAI_API_KEY: "made-up" });

  await complete();
  await complete();

  expect(server.requests.map(({ body }) => Boolean(body.include))).toEqual([true, false, false]);
  expect(server.violations.splice(0)).toEqual([expect.stringContaining("Encrypted content")]);
});

test.each([
  ["global.anthropic.claude-opus-4-6-v1", true],
  ["arn:aws:bedrock:eu-west-1:1:application-inference-profile/abc", true],
  ["global.anthropic.claude-sonnet-5-5", false],
])("Bedrock's %s gets the older version of the API: %s", async (id, isOlder) => {
  const { server, complete } = await connectTo(`bedrock/${id}`, SIGNED);
  await complete();
  expect(server.requests[0].body.anthropic_version === "bedrock-2023-05-31").toBe(isOlder);
});

test("a model that refuses the one-hour cache uses the usual one from then on, at its price", async () => {
  const message = "system.0.cache_control.ttl: Extra inputs are not permitted";
  const usage = { input: 10_000, cacheWrite: 10_000, output: 1 };
  const script = [{ error: { status: 400, body: { message } } }, say("Done.", { usage })];
  const { server, complete } = await connectTo("bedrock/global.anthropic.claude-opus-4-6-v1", SIGNED, script);

  const reply = await complete(undefined, { longCache: true });
  await complete(undefined, { longCache: true });

  expect(server.requests.map(({ body }) => body.system[0].cache_control.ttl)).toEqual(["1h", undefined, undefined]);
  expect(reply.usage.costUsd).toBeCloseTo(0.0625, 3);
});

test.each([
  [undefined, { ANTHROPIC_API_KEY: "key", ANTHROPIC_AUTH_TOKEN: "token" }, "key"],
  ["https://gateway.example", { ANTHROPIC_API_KEY: "key", ANTHROPIC_AUTH_TOKEN: "token" }, "token"],
  ["https://gateway.example", { ANTHROPIC_API_KEY: "key" }, "key"],
])("with ANTHROPIC_BASE_URL=%s and %j, the %s is sent", (ANTHROPIC_BASE_URL, secrets, sent) => {
  const choice = resolveModel("anthropic/claude-sonnet-5-5", SETTINGS, { ANTHROPIC_BASE_URL });
  expect(resolveEndpoint(choice, secrets).key).toBe(sent);
});
