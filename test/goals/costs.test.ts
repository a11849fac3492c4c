// The server bills each call as its vendor would, and the tests compare that bill with the cap and with what is booked.
import { existsSync, readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { eventually, killDaemon, runSql } from "../support/daemon.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import { call, createDaemonWorld, createWorld, hang, startModelServer } from "../support/world.ts";

const ENDLESS = ["keep working", "--until", "test -f never", "--no-cache"];
const WRITE = ["write a file", "--attempts", 1, "--until", "test -f a"];
const SONNET = { api: "anthropic", env: { GOAL_MODEL: "anthropic/claude-sonnet-4-5" } };

/** A step that adds about 2,000 tokens to the conversation. */
const step = (turn, flags) =>
  call("write_file", { path: `notes/${turn}.txt`, content: `${turn} ${"some words of a note ".repeat(380)}` }, flags);

/** A world whose worker never finishes. `bill` gives a request's reply flags and its cost in millionths of a dollar. */
async function billing(options, bill) {
  const account = { usd: 0 };
  const worker = (request) => {
    const { micros, ...flags } = bill(request);
    account.usd += micros / 1e6;
    return step(request.turn, flags);
  };
  return { world: await createWorld({ ...options, worker }), account };
}

const plain =
  (input, output) =>
  ({ tokens }) => ({ micros: tokens * input + 20 * output });
const thinking =
  (input, output, details) =>
  ({ tokens }) => ({
    micros: tokens * input + 3020 * output,
    usageFields: { total_tokens: tokens + 3020, ...details },
  });
function ownKey({ tokens }) {
  const usd = (tokens * 3 + 20 * 15) / 1e6;
  const usageFields = { cost: usd * 0.05, is_byok: true, cost_details: { upstream_inference_cost: usd } };
  return { micros: usd * 1.05e6, usageFields };
}

test.each([
  ["a known model behind a gateway", "bedrock/us.anthropic.claude-sonnet-4-5-20250929-v1:0", plain(3.3, 16.5)],
  ["Gemini's thinking", "gemini-2.5-pro", thinking(1.25, 10)],
  ["Grok's thinking", "grok-4", thinking(3, 15, { completion_tokens_details: { reasoning_tokens: 3000 } })],
  ["OpenRouter with the user's own key", "anthropic/claude-sonnet-4.5", ownKey],
])("%s is booked as billed, and uses most of the cap", { tags: "slow" }, async (_, id, bill) => {
  const { world, account } = await billing({}, bill);

  const goal = await world.goal(...ENDLESS, "--max-cost", 0.5, "--model", `openai-chat/${id}`);

  expect(goal.reason).toBe("budget");
  expect(goal.usage.costUsd).toBeCloseTo(account.usd, 6);
  expect(account.usd).toBeLessThanOrEqual(0.5);
  expect(account.usd).toBeGreaterThan(0.35);
});

test("a model with no known price stops at the goal's cap and the day's, and its cost stays unknown", {
  tags: "slow",
}, async () => {
  const { world, account } = await billing({ settings: { dailyCost: 0.7 } }, plain(15, 75));

  const goal = await world.goal(...ENDLESS, "--max-cost", 0.5);
  expect(goal).toMatchObject({
    reason: "budget",
    usage: { costUsd: null, countedUsd: expect.closeTo(account.usd, 6) },
  });
  expect(goal.message).toMatch(/\$15 per million.*models\."openai-chat\/scripted"\.price/);
  expect(account.usd).toBeLessThanOrEqual(0.5);
  expect((await world.raw(["show", 1])).out).toContain("cost unknown (the caps count $0.");

  await world.goal(...ENDLESS, "-d");
  await world.logged(2, /daily cap/);
  expect(account.usd).toBeLessThanOrEqual(0.7);
});

test("an eval's cap holds for a model with no known price", async () => {
  const { world, account } = await billing({}, plain(15, 75));
  put(world.root, {
    "suite/one/case.yaml": { goal: "keep working", verify: "test -f never" },
    "suite/one/repo/README.md": "# Sample\n",
  });

  const { json, err } = await world.run(["eval", "run", `${world.root}/suite`, "--max-cost", 0.3]);

  expect([json.reason, json.costUsd, err]).toEqual(["budget", null, expect.stringContaining("$15 per million")]);
  expect(account.usd).toBeGreaterThan(0.1);
  expect(account.usd).toBeLessThanOrEqual(0.3);
});

test("the limits say so when a team's outside agent may do the work", async () => {
  const world = await createWorld({
    worker: [],
    settings: { agents: { mine: { command: "true" } } },
  });
  put(world.state, { "teams/outside.md": "---\ndescription: Uses an agent\nexecutor: mine\n---\nWork.\n" });

  const { err } = await world.raw([...WRITE, "--team", "outside"]);

  expect(err).toContain("an outside agent's spending is not capped");
});

test("a self-hosted model is not stopped by a cost cap, and none is shown", { tags: "slow" }, async () => {
  const world = await createWorld({ worker: inEveryConversation(write("a", "a")) });
  world.configure({ sandbox: "off", providers: { lab: { baseUrl: `${world.model.url}/v1` } } });

  const { code, err } = await world.raw([...WRITE, "--model", "lab/coder", "--max-cost", 0.01]);

  expect([code, /at most .*/.exec(err)[0]]).toEqual([0, expect.not.stringContaining("$")]);
});

test("the cost cap is shown when a self-hosted model has a paid reviewer", { tags: "slow" }, async () => {
  const world = await createWorld({ worker: inEveryConversation(write("a", "a")) });
  const providers = { lab: { baseUrl: `${world.model.url}/v1` } };
  world.configure({ sandbox: "off", providers, reviewerModel: "openai-chat/careful" });

  expect((await world.raw([...WRITE, "--model", "lab/coder"])).err).toMatch(/at most .*\$5\.00/);
});

test("progress shows a known cost alone", { tags: "slow" }, async () => {
  const models = { "openai-chat/scripted": { price: { input: 10, output: 10 } } };
  const world = await createWorld({ worker: inEveryConversation(write("a", "a")), settings: { models } });

  const { err } = await world.raw(WRITE);

  expect(err).toMatch(/accepted \[.*\$0\.\d+/);
  expect(err).not.toContain("the caps count");
});

test("a long cached conversation can use most of its cost cap", { tags: "slow" }, async () => {
  let cached = 0;
  const { world, account } = await billing(
    { api: "anthropic", env: { GOAL_MODEL: "anthropic/claude-sonnet-5-5" } },
    ({ tokens }) => {
      const usage = { cacheRead: Math.min(cached, tokens), cacheWrite: Math.max(tokens - cached, 0) };
      cached = tokens;
      return { usage, micros: usage.cacheRead * 0.1 + usage.cacheWrite * 2.5 + 20 * 10 };
    },
  );

  const goal = await world.goal(...ENDLESS, "--max-cost", 1, "--max-tokens", 1_000_000);

  expect(goal.usage.inputTokens).toBeGreaterThan(goal.limits.maxTokens);
  expect(account.usd).toBeLessThanOrEqual(1);
  expect(account.usd).toBeGreaterThan(0.65);
});

test("calls that stall stay under the cap, even if the provider bills each one in full", { tags: "slow" }, async () => {
  const settings = { models: { [SONNET.env.GOAL_MODEL]: { stallTimeout: "1s" } } };
  const { world, account } = await billing({ ...SONNET, settings }, ({ tokens, body }) => ({
    stall: true,
    micros: tokens * 3 + body.max_tokens * 15,
  }));

  const goal = await world.goal(...ENDLESS, "--max-cost", 0.1);

  expect(goal).toMatchObject({ reason: "budget", usage: { estimated: true } });
  expect(goal.usage.countedUsd).toBeGreaterThanOrEqual(account.usd);
  expect(goal.usage.countedUsd).toBeLessThanOrEqual(0.1);
});

test.each([
  ["is cancelled", (world) => world.goal("cancel", 1)],
  ["loses its lease", (world) => runSql(world, "UPDATE goals SET lease = lease + 1, status = 'cancelled'")],
  ["loses its daemon", (world) => killDaemon(world).then(() => world.goal("daemon", "start"))],
])("a call in flight is booked when its goal %s", { tags: "slow" }, async (_, interrupt) => {
  const world = await createDaemonWorld({ ...SONNET, worker: hang });
  await world.goal(...WRITE, "-d");
  const { tokens, body } = await world.model.nextRequest();

  await interrupt(world);

  await eventually(async () => (await world.goal("show", 1)).usage.costUsd).toBeCloseTo((tokens * 3) / 1e6, 2.5);
  const { today } = await world.goal("status");
  expect(today).toMatchObject({ modelCalls: 0, estimated: true });
  expect(today.countedUsd).toBeGreaterThan((tokens * 3 + body.max_tokens * 15) / 1e6);
});

test("a closed port blocks the goal with a notice, and a retry waits for the server to start", {
  tags: "slow",
}, async () => {
  const gone = await startModelServer();
  await gone.close();
  const world = await createWorld({ worker: [], env: { OPENAI_BASE_URL: `${gone.url}/v1` } });
  const notices = `${world.root}/notices`;
  world.configure({ sandbox: "off", notify: { command: `cat >> ${notices}` } });
  // Ends each pause between connection attempts at once. Together they would take half a minute.
  const endPause = "UPDATE provider_pauses SET until = unixepoch() * 1000";
  runSql(world, `CREATE TRIGGER skip_pauses AFTER INSERT ON provider_pauses BEGIN ${endPause}; END`);

  expect(await world.run([...WRITE, "--no-review"])).toMatchObject({
    code: 3,
    json: {
      reason: "setup",
      message: expect.stringMatching(/refused.*server is running.*OPENAI_BASE_URL.*goal retry 1$/s),
      usage: { inputTokens: 0 },
    },
  });
  await eventually(() => existsSync(notices) && readFileSync(notices, "utf8")).toContain("refused");

  runSql(world, "DROP TRIGGER skip_pauses");
  const failures = async () => (await world.goal("logs", 1)).filter(({ type }) => type === "model.failed").length;
  const before = await failures();
  await world.goal("retry", 1);
  await eventually(failures).toBeGreaterThan(before);
  const server = await startModelServer(inEveryConversation(write("a", "a")), { port: Number(new URL(gone.url).port) });
  onTestFinished(() => server.close());
  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1 });
});
