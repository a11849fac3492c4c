import { once } from "node:events";
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { createsFile, eventually, FAILING, killDaemon, runSql } from "../support/daemon.ts";
import { put } from "../support/scratch.ts";
import { createDaemonWorld } from "../support/world.ts";

const SECRET = "T000/B000/unguessable";

/** Starts a webhook server. With a `status` of 0 it never answers. */
async function webhook() {
  const hook = { status: 200, tries: [], received: [], url: "" };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    hook.tries.push(body);
    if (hook.status === 200) hook.received.push(body);
    if (hook.status) response.writeHead(hook.status).end(request.url);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return Object.assign(hook, { url: `http://127.0.0.1:${server.address().port}/${SECRET}` });
}

test("each target hears once of each goal that needs you, is ready or failed, and text stays text", {
  tags: "slow",
}, async () => {
  const [hook, world] = [await webhook(), await createDaemonWorld()];
  await world.goal("before notices", ...createsFile("old"));
  world.put({ ".goal/config.yaml": { notify: { command: `touch ${world.root}/project-was-obeyed` } } });
  await world.goal("trust");

  put(world.state, { env: `HOOK=${hook.url}\n` });
  chmodSync(join(world.state, "env"), 0o600);
  const command = `cd ${world.root}; cat >> events; printf '%s\\n' "$GOAL_NOTICE_TITLE" >> titles`;
  world.configure({ notify: [{ webhookVariable: "HOOK" }, { command, kinds: ["failed"] }] });

  const text = `<!channel> @here <https://x.example|y> & $(touch ${world.root}/ran)`;
  await world.goal("nothing to do", "--until", "true");
  await world.goal("a goal with no model");
  await world.goal("cancel", 3);
  await world.goal("add a file", ...createsFile("a"));
  await world.goal(text, ...FAILING);
  await eventually(() => hook.received.length).toBe(3);
  await eventually(() => readFileSync(`${world.root}/titles`, "utf8")).toBe(`Goal 5 in project failed: ${text}\n`);

  await world.goal("daemon", "restart");
  await world.goal("cron", "add", "* * * * * *", "keep failing", ...FAILING);
  await eventually(() => hook.received.length).toBe(7);
  expect(hook.received.map(({ kind, goalId, reason }) => [kind, goalId, reason])).toEqual([
    ["needs_you", 3, "no_model"],
    ["ready", 4, null],
    ...[5, 6, 7, 8].map((id) => ["failed", id, "attempts"]),
    ["needs_you", null, "schedule_paused"],
  ]);

  const { text: shown, title, id } = hook.received[2];
  expect(title).toContain(text);
  expect(shown).toContain("&lt;!channel&gt;");
  expect(shown).not.toMatch(/[<>]|@here|:\/\/|x\.example/);
  expect(JSON.parse(readFileSync(`${world.root}/events`, "utf8").split("\n")[0])).toMatchObject({ id, kind: "failed" });
  for (const file of ["ran", "project-was-obeyed"]) expect(existsSync(join(world.root, file))).toBe(false);
});

test("a notice outlasts a hang, an outage and a crash, up to a bound, and its address is kept nowhere", {
  tags: "slow",
}, async () => {
  const hook = await webhook();
  const world = await createDaemonWorld({ settings: { notify: { webhook: hook.url, timeout: "1h" } } });
  const troubles = async () => (await world.goal("status")).noticeTroubles;

  hook.status = 0;
  await world.goal("add a file", ...createsFile("a"));
  await world.goal("add another", ...createsFile("b"));
  await eventually(() => hook.tries.length).toBe(1);
  expect(await world.goal("daemon", "stop")).toMatchObject({ running: false });

  hook.status = 503;
  await world.goal("daemon", "start");
  await eventually(troubles).toEqual([{ target: "webhook 1", error: "it answered HTTP 503", waiting: 2, givenUp: 0 }]);
  await killDaemon(world);
  hook.status = 200;
  runSql(world, "UPDATE notices SET next_at = 0");
  await world.goal("daemon", "start");
  await eventually(troubles).toEqual([]);
  expect(hook.received).toMatchObject([{ goalId: 1, id: hook.tries[0].id }, { goalId: 2 }]);

  hook.status = 503;
  await world.goal("add a third", ...createsFile("c"));
  await eventually(troubles).toMatchObject([{ waiting: 1 }]);
  await world.goal("daemon", "stop");
  runSql(world, "UPDATE notices SET next_at = 0, tries = 7");
  await world.goal("daemon", "start");
  await eventually(async () => (await world.raw(["status"])).out).toContain("HTTP 503 (1 given up) → goal notify test");
  for (const file of ["goal.db", "goal.db-wal", "daemon.log"])
    expect(readFileSync(join(world.state, file), "latin1")).not.toContain(SECRET);

  hook.status = 200;
  expect(await world.raw(["notify", "test"])).toMatchObject({ code: 0, out: "✓ webhook 1\n" });
  expect(await troubles()).toEqual([]);
});

test("a test notice says what is wrong with each target", async () => {
  const [hook, world] = [await webhook(), await createDaemonWorld()];
  expect(await world.run(["notify", "test"])).toMatchObject({
    code: 2,
    json: { error: expect.stringContaining("`notify`") },
  });

  world.configure({ notify: { webhook: `htp:/${SECRET}` } });
  expect((await world.goal("notify", "test")).error).toMatch(/notify.0.webhook must be an http or https address.$/);

  hook.status = 404;
  const commands = [{ command: "echo no screen; exit 3" }, { command: "sleep 600", timeout: "1s" }];
  world.configure({ notify: [{ webhookVariable: "HOOK" }, { webhookVariable: "UNSET" }, ...commands] });
  const { code, json: sent, err } = await world.run(["notify", "test"], { env: { HOOK: hook.url } });
  expect(code).toBe(1);
  expect(err).toContain("HOOK comes from this shell");
  expect(sent.results).toEqual([
    { target: "webhook HOOK", error: "it answered HTTP 404" },
    { target: "webhook UNSET", error: "UNSET is set neither in the environment nor in the env file" },
    { target: "command 3", error: "it exited with 3: no screen" },
    { target: "command 4", error: "it did not answer in 1s" },
  ]);
});
