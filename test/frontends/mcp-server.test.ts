import { once } from "node:events";
import { Client as StatelessClient } from "@modelcontextprotocol/client";
import { StdioClientTransport as StatelessTransport } from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { inEveryConversation, shell, TYPE_ERROR, write } from "../support/projects.ts";
import { createDaemonWorld, expectDone, GOAL, hang } from "../support/world.ts";

async function connect(world) {
  const client = new Client({ name: "test", version: "1" });
  const args = [GOAL, "mcp", "-C", world.folder];
  const noise = [];
  client.onerror = (error) => noise.push(error);
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: world.env, cwd: world.root }));
  onTestFinished(async () => {
    await client.close();
    expect(noise).toEqual([]);
  });

  const texts = async (name, args, isError = false) => {
    const result = await client.callTool({ name, arguments: args });
    expect(result.isError, result.content[0].text).toBe(isError);
    expect(result.content[0].text.length).toBeLessThanOrEqual(30_000);
    return result.content.map(({ text }) => text);
  };
  const json = async (name, args) => JSON.parse((await texts(name, args))[0]);
  const refusal = async (name, args) => (await texts(name, args, true))[0];
  const finish = async (args) => json("wait_for_goal", { id: (await json("submit_goal", args)).id });
  return { client, texts, json, refusal, finish };
}

test("a client that speaks only revision 2026-07-28 is served", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({});
  const versionNegotiation = { mode: { pin: "2026-07-28" } };
  const client = new StatelessClient({ name: "test", version: "1" }, { versionNegotiation });
  const args = [GOAL, "mcp", "-C", world.folder];
  await client.connect(new StatelessTransport({ command: process.execPath, args, env: world.env }));
  onTestFinished(() => client.close());

  expect(client.getInstructions()).toContain("verified branch");
  expect((await client.listTools()).tools.map(({ name }) => name)).toContain("submit_goal");
  expect(await client.callTool({ name: "list_goals" })).toMatchObject({ content: [{ text: "[]" }], isError: false });
});

test("an agent submits a goal, waits, and reads the result in bounded pieces", async () => {
  const long = Array.from({ length: 3000 }, (_, index) => `line ${index} 🙂\n`).join("");
  const world = await createDaemonWorld({
    files: { ".goal/config.yaml": "limits: { maxCost: 99 }\n" },
    worker: inEveryConversation(write("long.txt", long)),
  });
  await world.goal("learnings", "add", "Totals are whole cents");
  await world.project("other", {}).goal("learnings", "add", "Totals are pence");
  const before = world.fingerprint();
  const { client, texts, json, refusal } = await connect(world);

  const { tools } = await client.listTools();
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toMatchObject([
    { name: "submit_goal", inputSchema: { required: ["text"], additionalProperties: false } },
  ]);

  const asked = { text: "write a long file", key: "long", maxCost: 1, timeout: "1h", team: null };
  const [first, warning] = await texts("submit_goal", asked);
  const { id, limits } = JSON.parse(first);
  expect(limits).toMatchObject({ maxCostUsd: 1, timeoutMs: 3_600_000 });
  expect(warning).toContain("Skipped limits");
  expect(await refusal("submit_goal", { text: "more", maxCost: 6 })).toContain("cap is 5");
  expect((await json("submit_goal", asked)).id).toBe(id);

  const goal = await json("wait_for_goal", { id });
  expectDone(goal);
  expect(await json("show_goal", { id })).toEqual(await world.goal("show", id));
  expect(await json("list_goals", { status: "done" })).toMatchObject([{ id, branch: goal.branch }]);
  expect(world.fingerprint()).toEqual(before);

  const [page] = await texts("read_goal_diff", { id });
  const [note, offset] = /\[….*offset (\d+) …\]$/.exec(page);
  const [rest] = await texts("read_goal_diff", { id, offset: Number(offset) });
  expect(page.replace(note, "") + rest).toBe((await world.raw(["diff", id])).out);
  expect((await texts("read_goal_diff", { id, stat: true }))[0]).toMatch(/long.txt \| 3000/);

  const events = await world.goal("logs", id);
  const tail = await json("read_goal_log", { id, limit: 2, before: events.at(-1).seq });
  expect(tail).toEqual({ earlier: events.length - 3, events: events.slice(-3, -1) });
  expect((await json("read_goal_log", { id, limit: 50 })).events).toHaveLength(events.length);
  expect(await json("search_learnings", { query: "totals" })).toMatchObject([{ text: "Totals are whole cents" }]);

  const skill = (await world.raw(["mcp", "--skill"])).out;
  expect(parse(skill.split("---\n")[1])).toMatchObject({
    name: "goald",
    description: expect.stringMatching(/^.{1,1024}$/),
  });
  for (const [, name] of skill.matchAll(/`(\w*(?:_goal|goal_|_learnings)\w*)`/g))
    expect(tools.map((tool) => tool.name)).toContain(name);
  expect((await world.goal("mcp", "--skill")).text).toBe(skill);
});

test("what is the user's is refused by name, and other projects are out of sight", { tags: "slow" }, async () => {
  const world = await createDaemonWorld({
    files: { ".goal/teams/dear.md": "---\ndescription: Costly.\nmodel: openai/dear\n---\nYou code.\n" },
    settings: { limits: { maxSteps: 10 } },
  });
  const { id } = await world.project("other", {}).goal("make a file", "--run", "touch a");
  const { json, refusal } = await connect(world);

  for (const [args, why] of [
    ...["run", "until", "check", "executor"].map((name) => [{ [name]: "true" }, "give commands"]),
    [{ allowEdit: "**", "allow-edit": "**" }, /^allowEdit: .*the guard.*\nallow-edit: .*the guard/],
    [{ mode: "auto", network: true }, /^mode: .*permissions.*\nnetwork: .*permissions/],
    [{ model: "openai/dear" }, "choose the model"],
    [{ team: "dear" }, "its own model"],
    [{ tag: "code" }, "route by tags"],
    [{ file: "nightly" }, "goal files"],
    [{ project: world.root }, "choose the project"],
    [{ after: id }, `no goal ${id} in`],
    [{ maxSteps: 11 }, "cap is 10"],
    [{ timeout: "2h" }, "cap is 1h"],
    ...["attempts", "maxToolCalls", "maxTokens", "maxCost"].map((name) => [{ [name]: 1e9 }, "not raise"]),
    [{ max_cost: 1 }, 'Did you mean "maxCost"?'],
    [{ timeout: "soon" }, "not a duration"],
    [{ text: 5 }, "text: "],
  ]) {
    expect(await refusal("submit_goal", { text: "do it", ...args })).toMatch(why);
  }
  for (const name of ["show_goal", "wait_for_goal", "read_goal_diff", "read_goal_log"])
    expect(await refusal(name, { id })).toBe(`There is no goal ${id} in ${world.folder}.`);
  expect(await refusal("wait_for_goal", { id, seconds: 51 })).toContain("seconds: ");
  expect(await refusal("approve", { id: 1 })).toContain("no tool");

  expect(await json("list_goals")).toEqual([]);
  expect(await world.goal("list")).toHaveLength(1);
});

test("an agent's words do not lift the guard, and its goal's approval waits for the user", {
  tags: "slow",
}, async () => {
  const text = "add a ts-ignore to the port";
  const world = await createDaemonWorld({
    files: { "port.ts": TYPE_ERROR },
    settings: { permissions: { ask: ["run_command(tee *)"] } },
    worker: inEveryConversation(write("port.ts", `// @ts-ignore\n${TYPE_ERROR}`)),
  });
  const { finish } = await connect(world);

  const refused = await finish({ text, attempts: 1 });
  expect(refused).toMatchObject({ status: "failed", message: expect.stringContaining("ts-ignore") });
  expectDone(await world.goal(text));

  world.scripts.worker = inEveryConversation(shell("echo hi | tee a.txt"));
  expect(await finish({ text: "say hi" })).toMatchObject({ reason: "approval", approvals: [{ status: "pending" }] });
});

test("a wait is bounded, and closing stdin answers it, ends the server and leaves the goal going", {
  tags: "slow",
}, async () => {
  const world = await createDaemonWorld({ worker: () => hang() });
  const { json } = await connect(world);
  const { id } = await json("submit_goal", { text: "think for ever" });
  expect((await json("wait_for_goal", { id, seconds: 1 })).status).toMatch(/queued|running/);

  const server = world.start(["mcp"]);
  const params = { name: "wait_for_goal", arguments: { id } };
  server.stdin.end(`not JSON\n${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params })}\n`);
  const [out, [code]] = await Promise.all([server.stdout.toArray(), once(server, "close")]);

  expect(code).toBe(0);
  expect(JSON.parse(out.join(""))).toMatchObject({ id: 1, result: { isError: false } });
  expect((await world.goal("show", id)).status).toMatch(/queued|running/);
  expect(await world.raw(["mcp", "-C", "missing"])).toMatchObject({ code: 2, out: "" });
});
