import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createsFile, eventually, killDaemon, runSql } from "../support/daemon.ts";
import { inEveryConversation, write } from "../support/projects.ts";
import { put } from "../support/scratch.ts";
import {
  call,
  createDaemonWorld,
  createWorld,
  expectDone,
  hang,
  httpError,
  KEY,
  startModelServer,
} from "../support/world.ts";

const WRITE = ["write a file", "--attempts", 1, "--until", "test -f a"];
const writer = inEveryConversation(write("a", "a"));
const limited = (seconds) => httpError(429, "rate_limit_exceeded", { "retry-after": String(seconds) });

test("a rate limit pauses the provider for all goals, frees their workers, and says until when", {
  tags: "slow",
}, async () => {
  const world = await createWorld({ settings: { concurrency: 1 }, worker: [limited(600)] });
  await world.goal(...WRITE, "-d");
  await world.goal(...WRITE, "-d");
  expectDone(await world.goal("needs no model", ...createsFile("b")));

  const { waiting, pauses } = await world.goal("status");
  const resumeAt = pauses[0].resumeAt;
  expect(waiting).toMatchObject(Array(2).fill({ reason: "rate_limit", resumeAt }));
  expect((await world.raw(["status"])).out).toMatch(new RegExp(`is paused until .*${resumeAt.slice(11, 19)}`));
  expect(world.model.requests).toHaveLength(1);

  // Skips all but one second of the ten-minute pause.
  const soon = Date.now() + 1000;
  runSql(world, `UPDATE provider_pauses SET until = ${soon}`, `UPDATE goals SET resume_at = ${soon} WHERE id < 3`);
  world.scripts.worker = (request) => (Date.now() < soon ? hang() : writer(request));
  for (const id of [1, 2]) expect(await world.goal("wait", id)).toMatchObject({ status: "done", attempts: 1 });
});

test("a retry lifts the pause for every goal that waits on it", { tags: "slow" }, async () => {
  const world = await createWorld({ settings: { concurrency: 1 }, worker: [limited(600)] });
  await world.goal(...WRITE, "-d");
  await world.goal(...WRITE, "-d");
  await world.logged(2, /is tried again/);
  expect((await world.raw(["show", 2])).out).toContain("goal retry 2");

  world.scripts.worker = writer;
  await world.goal("retry", 2);

  for (const id of [1, 2]) expect(await world.goal("wait", id)).toMatchObject({ status: "done", attempts: 1 });
});

test("fallback models are asked in order, at the same provider or another", async () => {
  const spare = await startModelServer((request) =>
    request.tools.includes("submit_review") ? call("submit_review", { approved: true }) : writer(request),
  );
  onTestFinished(() => spare.close());
  const world = await createWorld({
    worker: ({ body }) =>
      body.model === "scripted" ? limited(600) : httpError(503, "overloaded", { "retry-after": "600" }),
    settings: {
      fallbackModels: ["openai-chat/smaller", "spare/last"],
      providers: { spare: { baseUrl: `${spare.url}/v1` } },
    },
  });

  expectDone(await world.goal(...WRITE));

  expect(world.model.requests.map(({ body }) => body.model)).toEqual(["scripted", "smaller"]);
  expect(spare.requests).toHaveLength(3);
  expect(spare.requests[0].key).not.toBe(KEY);
});

test("a short outage is waited out, and an empty quota blocks at once", { tags: "slow" }, async () => {
  const world = await createWorld({ worker: [httpError(500, "server_error"), httpError(429, "insufficient_quota")] });

  expect(await world.run(WRITE)).toMatchObject({
    code: 3,
    json: { reason: "credentials", message: expect.stringContaining("Add credit") },
  });
  expect(world.model.requests).toHaveLength(2);

  world.scripts.worker = writer;
  await world.goal("retry", 1);
  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
});

test("a provider that stays down fails the goal, and a retry is as patient as the first run", {
  tags: "slow",
}, async () => {
  const down = httpError(503, "overloaded");
  const script = [write("a", "a"), down, down];
  const world = await createWorld({ worker: [] });
  const { host } = new URL(world.model.url);
  world.scripts.worker = () => {
    // Pretends that the provider has been failing for three hours before the second call.
    if (script.length === 2)
      runSql(world, `REPLACE INTO provider_pauses VALUES ('${host}', ${Date.now() - 1}, 20, 'overloaded', 0)`);
    return script.shift();
  };

  expect(await world.goal(...WRITE)).toMatchObject({
    status: "failed",
    reason: "error",
    message: expect.stringMatching(/more than 20 times in a row.*503.*goal retry 1$/s),
  });

  await world.goal("retry", 1);
  expect(await world.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
});

test("an Anthropic key of no one workspace blocks until the workspace is named", async () => {
  const refusal = httpError(400, "invalid_request_error", {}, "anthropic-workspace-id is required");
  const worker = (request) => (request.headers["anthropic-workspace-id"] === "wrkspc_1" ? writer(request) : refusal);
  const world = await createWorld({ api: "anthropic", worker });

  expect(await world.goal(...WRITE)).toMatchObject({
    reason: "credentials",
    message: expect.stringContaining("Set ANTHROPIC_WORKSPACE_ID"),
  });

  await world.run(["retry", 1], { env: { ANTHROPIC_WORKSPACE_ID: "wrkspc_1" } });
  expectDone(await world.goal("wait", 1));
});

test("after a restart, keys come from the env file or a key command, and are stored nowhere", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: hang, env: { OPENAI_API_KEY: "" } });
  const keys = ["sk-from-shell-0123456789", "sk-from-file-0123456789", "sk-from-command-0123456789"];
  const asked = (expected) => world.model.nextRequest(({ key }) => key === expected);
  const storeKey = (content, mode) => {
    put(world.state, { env: content });
    chmodSync(join(world.state, "env"), mode);
  };
  await world.run([...WRITE, "-d"], { env: { OPENAI_API_KEY: keys[0] } });
  await asked(keys[0]);

  await killDaemon(world);
  storeKey(`# Keys\r\nexport OPENAI_API_KEY="${keys[1]}"\r\n`, 0o600);
  await world.goal("daemon", "start");
  await asked(keys[1]);

  storeKey("", 0o644);
  expect(await world.run(WRITE)).toMatchObject({ code: 2, json: { error: expect.stringContaining("chmod 600") } });

  storeKey("", 0o600);
  world.configure({ keyCommands: { OPENAI_API_KEY: "exit 1" } });
  await world.goal("daemon", "restart");
  await eventually(() => world.goal("show", 1)).toMatchObject({
    reason: "credentials",
    message: expect.stringContaining("keyCommands.OPENAI_API_KEY"),
  });

  put(world.root, { vault: keys[2] });
  world.configure({ keyCommands: { OPENAI_API_KEY: `cat ${world.root}/vault` } });
  world.scripts.worker = writer;
  await world.goal("retry", 1);
  expectDone(await world.goal("wait", 1));
  expect(world.model.requests.at(-1).key).toBe(keys[2]);

  const files = readdirSync(world.state).filter((name) => /^(goal\.db|daemon\.log)/.test(name));
  expect(files.filter((name) => readFileSync(join(world.state, name)).includes("sk-from"))).toEqual([]);
});
