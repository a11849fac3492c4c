import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { crash, editStore, eventually, making } from "./support/daemon.ts";
import { everyTime, write } from "./support/projects.ts";
import { put } from "./support/scratch.ts";
import { call, expectDone, hang, httpError, KEY, startModelServer, world } from "./support/world.ts";

const WRITE = ["write a file", "--attempts", 1, "--until", "test -f a"];
const writer = everyTime(write("a", "a"));
const limited = (seconds) => httpError(429, "rate_limit_exceeded", { "retry-after": String(seconds) });

test("a rate limit pauses the provider for all goals, frees their workers, and says until when", async () => {
  const w = await world({ settings: { concurrency: 1 }, worker: [limited(600)] });
  await w.goal(...WRITE, "-d");
  await w.goal(...WRITE, "-d");
  expectDone(await w.goal("needs no model", ...making("b")));

  const { waiting, pauses } = await w.goal("status");
  const resumeAt = pauses[0].resumeAt;
  expect(waiting).toMatchObject(Array(2).fill({ reason: "rate_limit", resumeAt }));
  expect((await w.raw(["status"])).out).toMatch(new RegExp(`is paused until .*${resumeAt.slice(11, 19)}`));
  expect(w.model.requests).toHaveLength(1);

  // The ten minutes pass, but for a second.
  const soon = Date.now() + 1000;
  editStore(w, `UPDATE provider_pauses SET until = ${soon}`, `UPDATE goals SET resume_at = ${soon} WHERE id < 3`);
  w.scripts.worker = (request) => (Date.now() < soon ? hang() : writer(request));
  for (const id of [1, 2]) expect(await w.goal("wait", id)).toMatchObject({ status: "done", attempts: 1 });
});

test("a retry lifts the pause for every goal that waits on it", async () => {
  const w = await world({ settings: { concurrency: 1 }, worker: [limited(600)] });
  await w.goal(...WRITE, "-d");
  await w.goal(...WRITE, "-d");
  await w.logged(2, /is tried again/);
  expect((await w.raw(["show", 2])).out).toContain("goal retry 2");

  w.scripts.worker = writer;
  await w.goal("retry", 2);

  for (const id of [1, 2]) expect(await w.goal("wait", id)).toMatchObject({ status: "done", attempts: 1 });
});

test("fallback models are asked in order, at the same provider or another", async () => {
  const spare = await startModelServer((request) =>
    request.tools.includes("submit_review") ? call("submit_review", { approved: true }) : writer(request),
  );
  onTestFinished(() => spare.close());
  const w = await world({
    worker: ({ body }) =>
      body.model === "scripted" ? limited(600) : httpError(503, "overloaded", { "retry-after": "600" }),
    settings: {
      fallbackModels: ["openai-chat/smaller", "spare/last"],
      providers: { spare: { baseUrl: `${spare.url}/v1` } },
    },
  });

  expectDone(await w.goal(...WRITE));

  expect(w.model.requests.map(({ body }) => body.model)).toEqual(["scripted", "smaller"]);
  expect(spare.requests).toHaveLength(3);
  expect(spare.requests[0].key).not.toBe(KEY);
});

test("a short outage is waited out, and an empty quota blocks at once", async () => {
  const w = await world({ worker: [httpError(500, "server_error"), httpError(429, "insufficient_quota")] });

  expect(await w.run(WRITE)).toMatchObject({
    code: 3,
    json: { reason: "credentials", message: expect.stringContaining("Add credit") },
  });
  expect(w.model.requests).toHaveLength(2);

  w.scripts.worker = writer;
  await w.goal("retry", 1);
  expect(await w.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
});

test("a provider that stays down fails the goal, and a retry is as patient as the first run", async () => {
  const down = httpError(503, "overloaded");
  const script = [write("a", "a"), down, down];
  const w = await world({ worker: [] });
  const { host } = new URL(w.model.url);
  w.scripts.worker = () => {
    // Three hours of faults pass before the second call.
    if (script.length === 2)
      editStore(w, `REPLACE INTO provider_pauses VALUES ('${host}', ${Date.now() - 1}, 20, 'overloaded', 0)`);
    return script.shift();
  };

  expect(await w.goal(...WRITE)).toMatchObject({
    status: "failed",
    reason: "error",
    message: expect.stringMatching(/more than 20 times in a row.*503.*goal retry 1$/),
  });

  await w.goal("retry", 1);
  expect(await w.goal("wait", 1)).toMatchObject({ status: "done", attempts: 1, usage: { modelCalls: 3 } });
});

test("an Anthropic key of no one workspace blocks until the workspace is named", async () => {
  const refusal = httpError(400, "invalid_request_error", {}, "anthropic-workspace-id is required");
  const worker = (request) => (request.headers["anthropic-workspace-id"] === "wrkspc_1" ? writer(request) : refusal);
  const w = await world({ api: "anthropic", worker });

  expect(await w.goal(...WRITE)).toMatchObject({
    reason: "credentials",
    message: expect.stringContaining("Set ANTHROPIC_WORKSPACE_ID"),
  });

  await w.run(["retry", 1], { env: { ANTHROPIC_WORKSPACE_ID: "wrkspc_1" } });
  expectDone(await w.goal("wait", 1));
});

test("after a restart, keys come from the env file or a key command, and are stored nowhere", async () => {
  const w = await world({ worker: hang, env: { OPENAI_API_KEY: "" } });
  const keys = ["sk-from-shell-0123456789", "sk-from-file-0123456789", "sk-from-command-0123456789"];
  const asked = (expected) => w.model.nextRequest(({ key }) => key === expected);
  const storeKey = (content, mode) => {
    put(w.state, { env: content });
    chmodSync(join(w.state, "env"), mode);
  };
  await w.run([...WRITE, "-d"], { env: { OPENAI_API_KEY: keys[0] } });
  await asked(keys[0]);

  await crash(w);
  storeKey(`# Keys\r\nexport OPENAI_API_KEY="${keys[1]}"\r\n`, 0o600);
  await w.goal("daemon", "start");
  await asked(keys[1]);

  storeKey("", 0o644);
  expect(await w.run(WRITE)).toMatchObject({ code: 2, json: { error: expect.stringContaining("chmod 600") } });

  storeKey("", 0o600);
  w.configure({ keyCommands: { OPENAI_API_KEY: "exit 1" } });
  await w.goal("daemon", "restart");
  await eventually(() => w.goal("show", 1)).toMatchObject({
    reason: "credentials",
    message: expect.stringContaining("keyCommands.OPENAI_API_KEY"),
  });

  put(w.root, { vault: keys[2] });
  w.configure({ keyCommands: { OPENAI_API_KEY: `cat ${w.root}/vault` } });
  w.scripts.worker = writer;
  await w.goal("retry", 1);
  expectDone(await w.goal("wait", 1));
  expect(w.model.requests.at(-1).key).toBe(keys[2]);

  const files = readdirSync(w.state).filter((name) => /^(goal\.db|daemon\.log)/.test(name));
  expect(files.filter((name) => readFileSync(join(w.state, name)).includes("sk-from"))).toEqual([]);
});
