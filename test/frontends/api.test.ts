import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { eventually, killDaemon, runSql } from "../support/daemon.ts";
import { startDashboard } from "../support/dashboard.ts";
import { shell } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { call, createDaemonWorld, expectDone } from "../support/world.ts";

const ids = (items) => items.map(({ id }) => id);

test("only the token's holder is served, bad requests are named, and looking starts no daemon", async () => {
  const world = await createDaemonWorld();
  const desk = scratch({ browser: '#!/bin/sh\necho "$1" > "$0.new" && mv "$0.new" "$0.link"\n' });
  const { url, bearer, request, stop } = await startDashboard(world, [], { env: { BROWSER: join(desk, "browser") } });
  const statusOf = async (...args) => (await request(...args)).status;
  const tokenInPage = async (query) =>
    /name="token" content="(.*)"/.exec(await (await fetch(new URL(`/${query}`, url))).text())[1];

  expect(url.hostname).toBe("127.0.0.1");
  expect(await request("goals", null, {})).toMatchObject({
    status: 401,
    json: { error: expect.stringContaining("goal ui") },
  });
  expect(await statusOf("goals", null, { authorization: "Bearer wrong" })).toBe(401);
  expect(await statusOf(`goals${url.search}`, null, {})).toBe(401);
  expect(await statusOf("goals", null, { ...bearer, origin: "http://other.example" })).toBe(403);
  const [foreign] = await once(get(url, { headers: { host: `other.example:${url.port}` } }), "response");
  expect(foreign.resume().statusCode).toBe(403);

  const page = await fetch(url, { redirect: "manual" });
  expect([page.status, page.headers.get("set-cookie")]).toEqual([200, null]);
  expect(page.headers.get("content-security-policy")).toMatch(/default-src 'none'.*script-src 'self';/);
  expect(await statusOf("goals", null, { cookie: `goal-${url.port}=${url.searchParams.get("token")}` })).toBe(401);
  expect(await statusOf("goals", null, { ...bearer, "sec-fetch-site": "same-site" })).toBe(403);

  await eventually(() => existsSync(join(desk, "browser.link"))).toBe(true);
  const ticket = new URL(readFileSync(join(desk, "browser.link"), "utf8")).searchParams.get("token");
  expect(await statusOf("goals", null, { authorization: `Bearer ${ticket}` })).toBe(401);
  expect([await tokenInPage(""), await tokenInPage("?token=wrong")]).toEqual(["", ""]);
  expect(await tokenInPage(`?token=${ticket}`)).toBe(url.searchParams.get("token"));
  expect(await tokenInPage(`?token=${ticket}`)).toBe("");

  const goal = { text: "write a note", project: world.folder };
  for (const [path, body, status, error] of [
    ["goals", "{", 400, /not JSON/],
    ["goals", "[]", 400, /expected object/],
    ["goals", { text: "write a note" }, 400, /^project/],
    ["goals", { ...goal, project: "project" }, 400, /full path/],
    ["goals", { ...goal, text: " " }, 400, /empty/],
    ["goals", { ...goal, maxCots: 1 }, 400, /^maxCots.*max-cost/],
    ["goals", { ...goal, text: "a".repeat(1024 * 1024) }, 413, /1 MiB/],
    ["goals?limit=1001", null, 400, /1,000/],
    ["goals?before=x", null, 400, /^before/],
    ["stats?by=colour", null, 400, /one of/],
    ["goals/x", null, 404, /no goal x/],
    ["approvals/7/approve", {}, 404, /no approval/],
    ["learnings/7", null, 404, /no learning/],
    ["schedules/7/history", null, 404, /no schedule/],
    ["nothing", null, 404, /no GET/],
  ])
    expect(await request(path, body), path).toMatchObject({ status, json: { error: expect.stringMatching(error) } });

  for (const path of ["board", "status", "stats", "cache", "learnings", "schedules", "evals"])
    expect(await statusOf(path), path).toBe(200);
  expect([await world.goal("list"), await world.goal("daemon", "status")]).toEqual([[], { running: false, pid: null }]);

  for (const port of [url.port, "http", 65_536])
    expect((await world.run(["ui", "--no-open", "--port", port])).code).toBe(2);
  expect(await stop()).toEqual([0, null]);
});

test("a goal is queued, steered, read and taken through the API as through the command", async () => {
  const work = "seq 3000 > 'a b.txt'; mv README.md INTRO.md; printf '\\0' > logo.bin; printf %05000d 0 > wide.txt";
  const world = await createDaemonWorld({
    settings: { permissions: { ask: ["run_command(rm *)"] } },
    worker: [call("ask_user", { question: "How many?" }), shell("rm README.md"), shell(work)],
  });
  const { request, api, url, bearer } = await startDashboard(world);

  const text = "Résumé the 数据库 numbers";
  const queued = await request("goals", { text, project: world.folder, maxSteps: 20, priority: "high" });
  expect(queued).toMatchObject({ status: 201, json: { id: 1, priority: 10, limits: { maxSteps: 20 } } });
  expect((await world.goal("wait", 1)).reason).toBe("question");
  expect(ids((await api("board")).needsYou)).toEqual([1]);

  const noted = await request("goals/1/note", { text: "Count from one" });
  expect(decodeURIComponent(noted.headers.get("goal-warnings"))).toContain("The note is read after");
  expect((await api("goals/1/priority", { priority: 3 })).priority).toBe(3);
  await api("goals/1/answer", { text: "Three thousand" });
  expect((await world.goal("wait", 1)).reason).toBe("approval");
  expect(await api("approvals/1/deny", { why: "Keep it" })).toMatchObject({ status: "denied", message: "Keep it" });
  expectDone(await world.goal("wait", 1));
  for (const path of ["approvals/1/approve", "goals/1/retry", "goals/1/undo"])
    expect((await request(path, {})).status).toBe(409);

  expect(await api("goals/1")).toEqual(await world.goal("show", 1));
  expect((await api("goals/1/spending"))[0]).toMatchObject({ role: "worker", modelCalls: 4 });
  const log = await world.goal("logs", 1);
  expect(await api("goals/1/events")).toMatchObject(log);
  expect(await api(`goals/1/events?before=${log[5].seq}&limit=2`)).toMatchObject(log.slice(3, 5));
  expect(await api(`goals/1/events?after=${log[0].seq}&limit=1`)).toMatchObject([{ summary: "Started" }]);

  const patch = await fetch(new URL("/api/goals/1/diff", url), { headers: bearer });
  expect(await patch.text()).toBe((await world.raw(["diff", 1])).out);
  expect(await api("goals/1/files?limit=3")).toMatchObject({
    total: 4,
    files: [{ path: "INTRO.md", from: "README.md" }, { path: "a b.txt", added: 3000 }, { added: null }],
  });
  expect(await api("goals/1/lines?path=a+b.txt&offset=3001")).toEqual({
    lines: [{ kind: "added", text: "3000", after: 3000 }],
    total: 3002,
    mixedLineEnds: false,
  });
  expect((await api("goals/1/lines?path=wide.txt")).lines[2].cut).toBe(3000);
  expect((await request("goals/1/lines?path=.gitignore")).status).toBe(404);

  expect((await api("goals/1/apply", {})).files).toContain("a b.txt");
  expect((await api("goals/1/undo", {})).review).toBe(null);
  world.put({ "a b.txt": "mine\n" });
  expect(await request("goals/1/apply", {})).toMatchObject({
    status: 409,
    json: { error: expect.stringMatching(/conflicts/) },
  });
  expect(await api("goals/1/discard", {})).toMatchObject({ review: "discarded", branch: null });

  await api("goals", { text: "count the sheep", project: world.folder, run: "false", attempts: 1 });
  await world.goal("wait", 2);
  expect((await api("goals/2/retry", { timeout: "9m" })).limits.timeoutMs).toBe(540_000);
  await world.goal("wait", 2);

  expect(await api("goals")).toEqual(await world.goal("list"));
  for (const [query, found] of Object.entries({
    "limit=1": [2],
    "before=2": [1],
    "status=failed": [2],
    "status=queued": [],
    "q=THE": [2, 1],
    "q=the&before=2": [1],
    "q=the&status=done": [1],
    "q=resume+numb": [1],
    "q=据库": [1],
    "q=project+sheep": [2],
    'q="sheep*+(': [2],
    "q=sheep+OR+numbers": [],
    "q=*": [],
  }))
    expect(ids(await api(`goals?${query}`)), query).toEqual(found);
  expect(await api("stats?by=team")).toEqual(await world.goal("stats", "--by", "team"));
});

test("news comes from commands and from any daemon, and learnings and schedules can be managed", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  const { api, url, bearer, stop } = await startDashboard(world);

  const news = [];
  async function listen() {
    const [stream] = await once(get(new URL("/api/news", url), { headers: bearer }), "response");
    const lines = createInterface(stream).on("error", () => {});
    lines.on("line", (line) => line.startsWith("data:") && news.push(JSON.parse(line.slice(5)).daemon.running));
  }
  await listen();
  await eventually(() => news).toEqual([false]);

  await world.goal("learnings", "add", "Run the tests with make check");
  await eventually(() => news.length).toBeGreaterThan(1);
  expect(news).not.toContain(true);
  await world.goal("daemon", "start");
  await eventually(() => news.at(-1)).toBe(true);
  await killDaemon(world);
  await eventually(() => news.at(-1)).toBe(false);

  await world.goal("cron", "add", "0 3 1 1 *", "write a note", "--run", "echo hi > note.txt");
  await eventually(() => news.at(-1)).toBe(true);
  expect(await api("schedules")).toEqual(await world.goal("cron", "list"));
  expect((await api("schedules/1/pause", {})).paused).toBe(true);
  expect((await api("schedules/1/resume", {})).paused).toBe(false);
  const goal = await world.goal("wait", (await api("schedules/1/run", {})).id);
  expect(await api("schedules/1/history")).toMatchObject([{ outcome: "ran", goalId: goal.id }]);

  // A page that comes into view finds what was merged by hand.
  expect(ids((await api("board")).ready)).toEqual([goal.id]);
  world.git("merge", "--quiet", goal.branch);
  await listen();
  await eventually(async () => (await api("board")).ready).toEqual([]);

  await world.goal("daemon", "stop");
  runSql(world, "UPDATE goals SET status = 'queued'");
  expect([ids((await api("board")).waiting), ids(await api("goals?status=queued"))]).toEqual([[1], [1]]);
  expect((await api("goals/1/cancel", {})).status).toBe("cancelled");

  expect(await api("learnings/1/edit", { text: "Use make test", tags: ["make"] })).toMatchObject({ version: 2 });
  expect((await api("learnings/1/pin", {})).pinned).toBe(true);
  expect(await api("learnings?q=make")).toEqual(await world.goal("learnings"));
  expect([await api("learnings?offset=1"), (await api("learnings/1")).history.length]).toEqual([[], 3]);
  await api("learnings/1/forget", {});
  expect(await api("learnings")).toEqual([]);
  expect(await stop()).toEqual([0, null]);
});

test("a dashboard that outlives a restore queues nothing in the database that was replaced", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld();
  const { request } = await startDashboard(world);
  await world.goal("restore", (await world.goal("backup")).folder);

  const answer = await request("goals", { text: "write a note", project: world.folder, run: "touch note" });
  expect(await world.goal("list")).toEqual([]);
  expect(answer).toMatchObject({ status: 409, json: { error: expect.stringContaining("goal ui") } });
});
