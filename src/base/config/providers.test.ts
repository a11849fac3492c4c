import { describe, expect, test } from "vitest";
import { pickVariables, secretVariables } from "./environment.ts";
import { chooseModel, resolveModel } from "./model-choice.ts";
import { toProviderVariables } from "./providers.ts";

const SETTINGS = { models: {}, providers: {} };
const resolve = (spec, env = {}) => resolveModel(spec, SETTINGS, env);
const secretsFor = (model, env) =>
  secretVariables(env, { model, fallbackModels: [], otherModels: [], settings: { checks: {} } });

test.each([
  ["ANTHROPIC_AUTH_TOKEN", "anthropic"],
  ["OPENROUTER_API_KEY", "openrouter"],
  ["GEMINI_API_KEY", "gemini"],
  ["DEEPSEEK_API_KEY", "deepseek"],
])("%s alone chooses a model at %s, and is the only secret handed over", (name, provider) => {
  const env = { [name]: "key", UNRELATED_TOKEN: "other" };
  const model = chooseModel(undefined, SETTINGS, env);

  expect(model.provider).toBe(provider);
  expect(secretsFor(model, env)).toEqual({ [name]: "key" });
});

test("keys that people hold for other purposes choose no model", () => {
  const env = { GOOGLE_API_KEY: "a", AWS_ACCESS_KEY_ID: "b", AWS_SECRET_ACCESS_KEY: "c", OLLAMA_HOST: "gpu-box" };
  expect(chooseModel(undefined, SETTINGS, env)).toBeNull();
});

test.each([
  [undefined, "http://127.0.0.1:11434/v1"],
  ["0.0.0.0", "http://127.0.0.1:11434/v1"],
  [":8000", "http://127.0.0.1:8000/v1"],
  ["gpu-box", "http://gpu-box:11434/v1"],
  [' "gpu-box:1234/" ', "http://gpu-box:1234/v1"],
  ["::", "http://[::1]:11434/v1"],
  ["[fd00::2]:1234", "http://[fd00::2]:1234/v1"],
  ["http://gpu-box", "http://gpu-box/v1"],
  ["https://models.example/ollama/", "https://models.example/ollama/v1"],
  ["http://gpu-box:11434/v1/", "http://gpu-box:11434/v1"],
])("OLLAMA_HOST=%j means %s", (OLLAMA_HOST, baseUrl) => {
  expect(resolve("ollama/coder", { OLLAMA_HOST }).baseUrl).toBe(baseUrl);
});

test.each([
  ["gpt-5.6-terra", "https://gateway.example/v1", "responses", "chat"],
  ["gpt-6-astra", "http://localhost:4000", "responses", "chat"],
  ["gpt-5.1-codex", "http://localhost:4000", "responses", "chat"],
  ["my-deployment", "https://lab.openai.azure.com/openai/v1", "responses", "chat"],
  ["gpt-4o", "https://eu.api.openai.com/v1", "responses", undefined],
  ["gpt-4o", "https://gateway.example/v1", "chat", undefined],
  ["gpt-oss-120b", "http://localhost:8000/v1", "chat", undefined],
])("openai/%s at %s uses %s, or else %s", (id, OPENAI_BASE_URL, api, fallbackApi) => {
  const choice = resolve(`openai/${id}`, { OPENAI_BASE_URL });
  expect([choice.api, choice.fallbackApi]).toEqual([api, fallbackApi]);
});

test.each(["", "/", "/openai/v1/", "/openai/deployments/mine/chat/completions?api-version=1"])(
  "an Azure endpoint may end in %j",
  (end) => {
    const { baseUrl } = resolve("azure/mine", { AZURE_OPENAI_ENDPOINT: `https://lab.openai.azure.com${end}` });
    expect(baseUrl).toBe("https://lab.openai.azure.com/openai/v1");
  },
);

test.each(["https://openai-prod.openai.azure.com", "https://openai.corp.example/team", "http://openai"])(
  "the host of the Azure endpoint %s is kept",
  (AZURE_OPENAI_ENDPOINT) => {
    const choice = resolve("azure/mine", { AZURE_OPENAI_ENDPOINT });
    expect(choice.baseUrl).toBe(`${AZURE_OPENAI_ENDPOINT}/openai/v1`);
    expect(resolve("azure/mine", toProviderVariables(choice))).toEqual(choice);
  },
);

test.each([
  ["azure/mine", {}, "AZURE_OPENAI_ENDPOINT"],
  ["vertex/claude-sonnet-5-5", {}, "ANTHROPIC_VERTEX_PROJECT_ID"],
  ["bedrock/claude", { AWS_REGION: "models.example/" }, "AWS_REGION"],
  ["ollama/coder", { OLLAMA_HOST: "me:secret@gpu-box" }, "OLLAMA_HOST"],
])("%s with %j is refused, naming %s", (spec, env, variable) => {
  expect(() => resolve(spec, env)).toThrow(variable);
});

test.each([
  ["ollama/coder", { OLLAMA_HOST: "gpu-box" }],
  ["azure/mine", { AZURE_OPENAI_ENDPOINT: "https://lab.openai.azure.com/" }],
  ["bedrock/claude", { AWS_DEFAULT_REGION: "eu-west-1" }],
  ["vertex/claude", { GOOGLE_CLOUD_PROJECT: "lab", CLOUD_ML_REGION: "us-east5" }],
  ["anthropic/claude", { ANTHROPIC_AUTH_TOKEN: "token", ANTHROPIC_BASE_URL: "https://gateway.example" }],
])("a schedule can resolve %s again without the shell that made it", (spec, env) => {
  const choice = resolve(spec, env);
  expect(
    resolve(
      spec,
      pickVariables(toProviderVariables(choice), (name) => name in env),
    ),
  ).toEqual(choice);
});

describe("a goal's secrets", () => {
  test("hold the proxy, which its stored model does not", () => {
    const env = { OPENAI_API_KEY: "key", HTTPS_PROXY: "http://me:secret@proxy.example", no_proxy: "lab.example" };
    const model = resolve("openai/gpt-4o", env);

    expect(secretsFor(model, env)).toEqual(env);
    expect(JSON.stringify(model)).not.toContain("proxy.example");
    expect(secretsFor(null, env), "installs need it too").toEqual({ ...env, OPENAI_API_KEY: undefined });
  });

  test("leave out a token from a shell that names another address", () => {
    const model = resolve("anthropic/claude", { ANTHROPIC_BASE_URL: "https://gateway.example" });
    expect(secretsFor(model, { ANTHROPIC_AUTH_TOKEN: "token" })).toEqual({});
  });
});
