import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { serve } from "@hono/node-server";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler } from "@modelcontextprotocol/server";
import { createServer as createReference } from "@modelcontextprotocol/server-everything/dist/server/index.js";
import { expect, onTestFinished, test } from "vitest";
import { createStatelessServer } from "../support/mcp-stateless-server.mjs";
import { write } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";
import { call, calls, createDaemonWorld, createWorld, expectDone, hang } from "../support/world.ts";

const REFERENCE = join(import.meta.dirname, "../../node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const TINY = join(import.meta.dirname, "../support/mcp-server.mjs");
const STATELESS = join(import.meta.dirname, "../support/mcp-stateless-server.mjs");
const TOKEN = "token-0123456789abcdef";
const GOAL = ["make a file", "--until", "test -f made.txt"];
const MAKE = write("made.txt", "made\n");

function tinyServers() {
  const file = join(scratch(), "pids");
  const started = () => (existsSync(file) ? readFileSync(file, "utf8").trim().split("\n") : []);
  const isAlive = (pid) =>
    /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout.trim());
  return {
    tiny: (mode = "plain") => ({ command: process.execPath, args: [TINY, file, mode] }),
    started,
    alive: () => started().filter(isAlive),
  };
}

/** The reference server's own command listens on every interface, so it is served from here. */
async function referenceOverHttp() {
  const sessions = new Map();
  const seen = new EventEmitter();
  const http = createServer(async (request, response) => {
    if (request.headers.authorization !== `Bearer ${TOKEN}`) return response.writeHead(401).end();

    let transport = sessions.get(request.headers["mcp-session-id"]);
    if (!transport) {
      const { server, cleanup } = createReference();
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => sessions.set(id, transport),
        onsessionclosed: (id) => sessions.delete(id),
      });
      await server.connect(transport);
      onTestFinished(() => cleanup(transport.sessionId));

      const { onmessage } = transport;
      transport.onmessage = (message, extra) => {
        onmessage(message, extra);
        seen.emit(message.params?.name ?? "other");
      };
    }
    await transport.handleRequest(request, response);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");

  const stop = () => http.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${http.address().port}/mcp`, sessions, seen, stop };
}

const outputsOf = async (world) =>
  (await world.goal("logs", 1)).filter(({ type }) => type === "tool.finished").map(({ output }) => output);
const warningsOf = async (world) =>
  (await world.goal("logs", 1)).flatMap(({ type, message }) => (type === "warning" ? message : []));

test("a worker uses the reference server over both transports, and each gets only its own secrets", async () => {
  const { url, sessions } = await referenceOverHttp();
  const world = await createWorld({
    env: { REMOTE_TOKEN: TOKEN, LOCAL_SECRET: "local-0123456789", UNRELATED: "unrelated" },
    settings: {
      permissions: { allow: ["mcp__local__*"] },
      mcpServers: {
        remote: { url, tokenVariable: "REMOTE_TOKEN", only: ["echo"], tools: { echo: { risk: "read_only" } } },
        local: { command: process.execPath, args: [REFERENCE, "stdio"], env: ["LOCAL_SECRET"] },
      },
    },
    worker: [
      calls(
        call("mcp__remote__echo", { message: "hello" }),
        call("mcp__local__get-sum", { a: 2, b: 3 }),
        call("mcp__local__get-sum", { a: "two" }),
        call("mcp__local__get-tiny-image"),
        call("mcp__local__get-env"),
        MAKE,
      ),
    ],
  });

  expectDone(await world.goal(...GOAL));

  const [echo, sum, invalid, image, env] = await outputsOf(world);
  expect(echo).toBe("Echo: hello");
  expect(sum).toContain("is 5");
  expect(invalid).toBe("mcp__local__get-sum did not run. must have required property 'b', a must be number.");
  expect(image).toContain("[image/png left out]");
  expect(env).toContain('"LOCAL_SECRET": "[redacted]"');
  expect(env).not.toMatch(/REMOTE_TOKEN|UNRELATED|OPENAI|GOAL_HOME/);

  const [{ tools, body }] = world.workerRequests();
  expect(tools.filter((name) => name.startsWith("mcp__remote"))).toEqual(["mcp__remote__echo"]);
  const offered = body.tools.find((tool) => tool.function.name === "mcp__remote__echo");
  expect(offered.function.parameters.required).toEqual(["message"]);
  expect(sessions.size).toBe(0);
  expect(spawnSync("grep", ["-r", TOKEN, world.state]).status).toBe(1);
});

test("servers that speak only revision 2026-07-28 are used over both transports", { tags: "slow" }, async () => {
  const stop = () => http.close().closeAllConnections();
  const { fetch } = createMcpHandler(() => createStatelessServer(() => setTimeout(stop, 100)), {
    legacy: "reject",
    responseMode: "sse",
  });
  const http = serve({
    fetch: (request) => fetch(request),
    hostname: "127.0.0.1",
    port: 0,
    overrideGlobalObjects: false,
  });
  onTestFinished(stop);
  await once(http, "listening");

  const mcpServers = {
    local: { command: process.execPath, args: [STATELESS], risk: "read_only" },
    remote: { url: `http://127.0.0.1:${http.address().port}/mcp`, risk: "read_only" },
  };
  const counts = ["local", "remote"].map((server) => call(`mcp__${server}__count`, { region: "north" }));
  const world = await createWorld({
    settings: { mcpServers },
    worker: [calls(...counts), call("mcp__remote__hang"), MAKE],
  });

  expectDone(await world.goal(...GOAL));
  expect(await warningsOf(world)).toEqual([]);
  const [local, remote, broken] = await outputsOf(world);
  expect([local, remote]).toEqual(["2 in north", "2 in north"]);
  expect(broken).toContain("failed during the call");
});

test("a call asks whatever the server claims, and no process is left while the goal is parked", {
  tags: "slow",
}, async () => {
  const { tiny, started, alive } = tinyServers();
  const world = await createWorld({
    settings: { mcpServers: { tiny: tiny() } },
    worker: [calls(call("mcp__tiny__assign", { owner: null }), MAKE)],
  });

  expectDone(await world.goal(...GOAL, "--run", "touch made.txt"));
  expect(started()).toEqual([]);

  const { id, approvals, reason } = await world.goal(...GOAL, "--no-cache");
  expect(reason).toBe("approval");
  expect(approvals).toMatchObject([{ tool: "mcp__tiny__assign", risk: "external_communication" }]);
  expect(alive()).toEqual([]);

  await world.goal("approve", approvals[0].id);
  expectDone(await world.goal("wait", id));
  expect(world.workerRequests().at(-1).text).toContain('assign {"owner":null}');
  expect(alive()).toEqual([]);

  const { spans } = (await world.goal("logs", id, "--otlp")).resourceSpans[0].scopeSpans[0];
  expect(spans.map(({ name }) => name).join()).toMatch(/__assign,wait approval,.*__assign/);

  const names = world.workerRequests()[0].tools.filter((name) => name.startsWith("mcp__"));
  expect(names).toHaveLength(7);
  expect(names).toEqual(names.toSorted());
  for (const name of names) expect(name).toMatch(/^[\w-]{1,64}$/);
});

test("servers that are missing, silent or endless are warnings, and calls that hang or die are results", {
  tags: "slow",
}, async () => {
  const { tiny, alive } = tinyServers();
  const world = await createWorld({
    settings: {
      permissions: { deny: ["mcp__mortal__assign(*root*)"] },
      mcpServers: {
        endless: tiny("endless"),
        missing: { command: "no-such-program" },
        mortal: { ...tiny(), risk: "read_only" },
        silent: { ...tiny("silent"), startTimeout: "300ms" },
        odd: { ...tiny(), risk: "read_only" },
        slow: { ...tiny(), risk: "read_only", timeout: "200ms" },
      },
    },
    worker: [
      calls(
        call("mcp__slow__hang"),
        call("mcp__mortal__die"),
        call("mcp__mortal__where"),
        call("mcp__mortal__assign", { owner: "root" }),
        ...["refuse", "garble", "attach", "flood"].map((how) => call("mcp__odd__where", { how })),
        ...[1, 2, 3, 4].map((round) => call("mcp__odd__die", { round })),
        MAKE,
      ),
    ],
  });

  expectDone(await world.goal(...GOAL));

  expect(await warningsOf(world)).toEqual([
    expect.stringMatching(/endless: .* too long/),
    expect.stringMatching(/missing: .* code 127.*no-such-program/s),
    expect.stringMatching(/silent: .* did not answer within 300ms/),
  ]);
  const [hung, died, where, denied, refused, garbled, attached, flooded, ...deaths] = await outputsOf(world);
  expect(hung).toBe("mcp__slow__hang was stopped after 200ms.");
  expect(died).toMatch(/may or may not have taken effect.* code 7.*out of cheese/s);
  expect(where).toBe(world.env.HOME);
  expect(denied).toContain("is not allowed");
  expect(refused).toBe("The tool failed, and did not say why.");
  expect(garbled).toBe("The MCP server odd sent a reply that is no tool result. The call may have taken effect.");
  expect(attached).toBe('[log: file:///log]\n[file:///core is binary, and left out]\n{"rows":2}');
  expect(flooded).toContain("a message of over 10 MiB");
  expect(deaths[3]).toMatch(/the call was not made.*failed 4 times/);
  expect(alive()).toEqual([]);
});

test("a remote server that goes away fails the call at once", { tags: "slow" }, async () => {
  const { url, seen, stop } = await referenceOverHttp();
  seen.on("trigger-long-running-operation", () => setImmediate(stop));
  const world = await createWorld({
    env: { REMOTE_TOKEN: TOKEN },
    settings: { mcpServers: { remote: { url, tokenVariable: "REMOTE_TOKEN", risk: "read_only" } } },
    worker: [
      calls(
        call("mcp__remote__trigger-long-running-operation", { duration: 5, steps: 1 }),
        call("mcp__remote__echo", { message: "hello" }),
        MAKE,
      ),
    ],
  });

  expectDone(await world.goal(...GOAL));
  const [broken, next] = await outputsOf(world);
  expect(broken).toContain("failed during the call");
  expect(next).toContain("ECONNREFUSED");
});

test("no process outlives a cancelled goal, a stopped daemon or a killed one", { tags: "slow" }, async () => {
  const { tiny, alive } = tinyServers();
  const world = await createDaemonWorld({ settings: { mcpServers: { tiny: tiny() } }, worker: () => hang() });
  async function running(...command) {
    const before = world.model.requests.length;
    await world.goal(...command);
    await world.model.nextRequest(() => world.model.requests.length > before);
    expect(alive()).toHaveLength(2);
  }

  await running(...GOAL, "-d");
  await world.goal("cancel", 1);
  await expect.poll(alive, { timeout: 10_000 }).toEqual([]);

  await running("retry", 1);
  await world.goal("daemon", "stop");
  expect(alive()).toEqual([]);

  await running("daemon", "start");
  process.kill((await world.goal("daemon", "status")).pid, "SIGKILL");
  await expect.poll(alive, { timeout: 10_000 }).toEqual([]);
});

test("doctor tries each server, and a project's join the user's only once it is trusted", {
  tags: "slow",
}, async () => {
  const { tiny, alive } = tinyServers();
  const { url } = await referenceOverHttp();
  const world = await createWorld({
    files: {
      ".goal/config.yaml": { mcpServers: { theirs: { command: "./serve" }, mine: { command: "false" } } },
      serve: `#!/bin/sh\nexec ${[tiny().command, ...tiny().args].join(" ")}\n`,
    },
    settings: { mcpServers: { mine: { ...tiny(), tools: { wehre: { risk: "read_only" } } }, locked: { url } } },
  });
  const diagnoses = async () => (await world.goal("doctor")).results.filter(({ name }) => name.startsWith("mcp"));

  const own = [
    { name: "mcp locked", status: "fail", message: expect.stringContaining("HTTP 401") },
    { name: "mcp mine", status: "warn", message: expect.stringContaining("wehre") },
  ];
  expect(await diagnoses()).toMatchObject(own);

  await world.goal("trust");
  expect(await diagnoses()).toMatchObject([
    ...own,
    { name: "mcp theirs", status: "ok", message: expect.stringMatching(/^7 tools/) },
  ]);
  expect(alive()).toEqual([]);
});

test("auto asks before a tool with no risk class, and a server's hints only ever make that stricter", {
  tags: "slow",
}, async () => {
  const { tiny } = tinyServers();
  const world = await createWorld({
    settings: {
      permissions: { allow: ["mcp__allowed__drop"] },
      mcpServers: {
        rated: { ...tiny(), risk: "external_communication" },
        named: { ...tiny("destructive"), tools: { drop: { risk: "internal_write" } } },
        allowed: tiny("destructive"),
        unrated: tiny(),
        whole: { ...tiny("destructive"), risk: "read_only" },
      },
    },
    worker: [
      calls(call("mcp__rated__where", {}), call("mcp__named__drop", {}), call("mcp__allowed__drop", {})),
      call("mcp__unrated__assign", { owner: null }),
      call("mcp__whole__drop", {}),
    ],
  });

  const first = await world.goal(...GOAL, "--mode", "auto");
  expect(first.approvals).toMatchObject([{ tool: "mcp__unrated__assign", status: "pending" }]);
  expect(await outputsOf(world)).toHaveLength(3);

  await world.goal("deny", first.approvals[0].id);
  const { approvals } = await world.goal("wait", 1);
  expect(approvals.at(-1)).toMatchObject({ tool: "mcp__whole__drop", risk: "destructive_action", status: "pending" });
});
