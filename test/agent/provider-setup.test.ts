// The built command, with only what a user of each provider has in their shell. Every address is on loopback.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/daemon.ts";
import { LOOPBACK_ONLY } from "../support/loopback-only.ts";
import { startTlsProxy } from "../support/model-server/tls-proxy.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { needs } from "../support/scratch.ts";
import { call, createDaemonWorld, createWorld, expectDone, say } from "../support/world.ts";

const WRITE = ["write a file", "--attempts", 1, "--until", "test -f a"];
const NO_MODEL = { GOAL_MODEL: "", OPENAI_BASE_URL: "", OPENAI_API_KEY: "" };
const TOKEN = "made-up-0123456789";
const writer = inEveryConversation(write("a", "a"));

/** `daemon start` would drop the preloaded guard. The daemon gets none of the variables that a test then submits with. */
async function startConfinedDaemon(world, env = {}) {
  world.start(["daemon", "run"], { env: { ...LOOPBACK_ONLY, ...env } });
  await eventually(async () => (await world.goal("daemon", "status")).running);
}

test.each([
  ["claude-sonnet-5-5", "/v1/messages", (url) => ({ ANTHROPIC_AUTH_TOKEN: TOKEN, ANTHROPIC_BASE_URL: url })],
  ["gpt-5.6-terra", "/v1/responses", (url) => ({ OPENAI_API_KEY: TOKEN, OPENAI_BASE_URL: `${url}/v1` })],
  [
    "global.anthropic.claude-sonnet-5-5",
    "/invoke-with-response-stream",
    (url) => ({
      GOAL_MODEL: "bedrock/global.anthropic.claude-sonnet-5-5",
      AWS_BEARER_TOKEN_BEDROCK: TOKEN,
      ANTHROPIC_BEDROCK_BASE_URL: url,
    }),
  ],
  [
    "claude-sonnet-5-5",
    ":streamRawPredict",
    (url) => ({
      GOAL_MODEL: "vertex/claude-sonnet-5-5",
      GOOGLE_OAUTH_ACCESS_TOKEN: TOKEN,
      ANTHROPIC_VERTEX_PROJECT_ID: "lab",
      ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
    }),
  ],
])("a goal runs on %s at %s", { tags: "slow" }, async (model, path, variables) => {
  const world = await createDaemonWorld({ worker: writer, env: NO_MODEL, server: { key: TOKEN } });
  await startConfinedDaemon(world);

  expectDone((await world.run(WRITE, { env: variables(world.model.url) })).json);

  expect(world.model.requests[0]).toMatchObject({ body: { model }, path: expect.stringContaining(path) });
});

test.for([
  ["OPENROUTER_API_KEY", "openrouter.ai", "/api/v1/chat/completions"],
  ["GEMINI_API_KEY", "generativelanguage.googleapis.com", "/v1beta/openai/chat/completions"],
  ["DEEPSEEK_API_KEY", "api.deepseek.com", "/chat/completions"],
])(
  "%s alone runs a goal, through a proxy that stands in for %s",
  { tags: "tools" },
  async ([name, host, path], context) => {
    needs(context, "openssl version");
    const world = await createDaemonWorld({ worker: writer, env: NO_MODEL, server: { key: TOKEN } });
    const proxy = await startTlsProxy(host, world.model.url);
    await startConfinedDaemon(world, { NODE_EXTRA_CA_CERTS: proxy.certificate });

    const { json: goal } = await world.run(WRITE, { env: { [name]: TOKEN, HTTPS_PROXY: proxy.url } });

    expectDone(goal);
    expect(goal.usage.costUsd).toBeGreaterThan(0);
    expect(world.model.requests[0]).toMatchObject({ path, headers: { host } });
  },
);

test("the submitting shell's proxy is used, and its password is neither stored nor given to a command", {
  tags: "slow",
}, async () => {
  const worker = [call("run_command", { command: "env" }), write("a", "a")];
  const world = await createDaemonWorld({ worker, env: { OPENAI_BASE_URL: "http://models.test/v1" } });
  await startConfinedDaemon(world);
  const HTTP_PROXY = world.model.url.replace("//", "//me:hunter2pass@");

  expectDone((await world.run(WRITE, { env: { HTTP_PROXY } })).json);
  await world.goal("daemon", "stop");

  const { headers, results } = world.workerRequests()[1];
  expect(headers).toMatchObject({ host: "models.test", "proxy-authorization": `Basic ${btoa("me:hunter2pass")}` });
  expect(results[0]).toMatch(/^(?!.*HTTP_PROXY).*PATH=/s);
  const files = readdirSync(world.state, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const leaks = files.filter(({ parentPath, name }) => readFileSync(join(parentPath, name)).includes("hunter2pass"));
  expect(leaks).toEqual([]);
});

test("a goal that a safety classifier refuses is finished by the fallback model", async () => {
  const world = await createWorld({
    api: "anthropic",
    worker: (request) => (request.body.model === "scripted" ? say("", { refusal: true }) : writer(request)),
    settings: { fallbackModels: ["anthropic/spare"] },
  });

  expect(await world.goal(...WRITE)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 4 } });
  expect(world.workerRequests().map(({ body }) => body.model)).toEqual(["scripted", "spare", "spare"]);
});

test("a long conversation is shortened before it reaches the model's higher price", { tags: "slow" }, async () => {
  // Each note is about 20,000 tokens, and this model costs five times as much above 100,000.
  const notes = [1, 2, 3, 4, 5, 6, 7].map((number) => write(`${number}.txt`, "a few plain words\n".repeat(4200)));
  const steps = [...notes, write("a", "a")];
  const world = await createWorld({
    api: "anthropic",
    env: { GOAL_MODEL: "anthropic/claude-haiku-5-5" },
    worker: ({ tools }) => (tools.length > 0 ? steps.shift() : say("Wrote some notes.")),
  });

  expectDone(await world.goal(...WRITE));

  const longest = Math.max(...world.workerRequests().map(({ tokens }) => tokens));
  expect(longest).toBeGreaterThan(70_000);
  expect(longest).toBeLessThanOrEqual(100_000);
});
