// A scripted model on loopback. It streams all three APIs, and refuses what the real services refuse.
import { EventEmitter, once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { anthropicDialect } from "./anthropic.ts";
import { chatDialect } from "./chat.ts";
import { type Dialect, invalid, strings } from "./dialect.ts";
import { type Reply, say } from "./replies.ts";
import { EVENT_STREAM, refuse, streamAnswer, toAnswer } from "./respond.ts";
import { responsesDialect } from "./responses.ts";
import { cloudViolation, findRoute, type Route } from "./routes.ts";

export { call, calls, hang, httpError, type Reply, say } from "./replies.ts";

export type SeenRequest = ReturnType<typeof describeRequest>;

/** Replies to use in order, or a function of the request. When it has none, the reply is "Done.". */
export type Script = Reply[] | ((request: SeenRequest) => Reply | undefined | Promise<Reply | undefined>);

interface Options {
  /** By default, any free port. */
  port?: number;
  /** The only key accepted. */
  key?: string;
  /** Requests of more tokens fail as too long. */
  window?: number;
  /** Hangs up on a connection's second request, as llama.cpp does when one follows a stream at once. */
  dropsReusedConnections?: boolean;
}

export async function startModelServer(script: Script = [], options: Options = {}) {
  const dialects = { anthropic: anthropicDialect(), responses: responsesDialect(), chat: chatDialect() };
  const azureDialect = responsesDialect({ needsInclude: true });
  const arrivals = new EventEmitter().setMaxListeners(0);
  // The position in each script is kept here, so that several servers can share one list of replies.
  const used = new WeakMap<Reply[], number>();
  const connections = new WeakSet<object>();

  const http = createServer((incoming, response) => {
    if (options.dropsReusedConnections && connections.has(incoming.socket)) return void response.destroy();
    connections.add(incoming.socket);

    serve(incoming, response).catch((error) => {
      // A client that was killed in mid-request is no violation. An error in a test's script is one.
      if (incoming.complete) server.violations.push(`The model server failed: ${error.stack}`);
      response.destroy();
    });
  });
  await once(http.listen(options.port ?? 0, "127.0.0.1"), "listening");

  const server = {
    script,
    /** The server's address, without `/v1`. */
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    requests: [] as SeenRequest[],
    /** Why requests were refused as malformed. A test expects none. */
    violations: [] as string[],

    /** The first request that matches, whether it has come already or is still to come. */
    async nextRequest(matches: (request: SeenRequest) => unknown = () => true): Promise<SeenRequest> {
      for (;;) {
        const found = server.requests.find((request) => matches(request));
        if (found) return found;
        await once(arrivals, "request");
      }
    },

    close(): Promise<void> {
      return new Promise((closed) => http.close(() => closed()).closeAllConnections());
    },
  };

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const raw = await readText(incoming);
    const route = findRoute(incoming.url);
    if (!route)
      return refuse(response, dialects.chat, invalid(`Unknown request URL: ${incoming.url}`, { status: 404 }));

    const dialect: Dialect = route.cloud === "azure" ? azureDialect : dialects[route.api];
    const request = describeRequest(route, dialect, raw, incoming);
    const number = server.requests.push(request);
    arrivals.emit("request");

    const refusal = refusalOf(request, dialect, route.implied && cloudViolation(route, JSON.parse(raw)));
    if (refusal && "event" in refusal) return response.writeHead(200, EVENT_STREAM).end(refusal.event);
    if (refusal) return refuse(response, dialect, refusal);

    const reply = (await nextReply(request)) ?? say("Done.");
    if (reply.hang) return;
    if (reply.error) return refuse(response, dialect, reply.error);
    await streamAnswer(response, dialect, toAnswer(reply, String(number), request.tokens), request);
  }

  function refusalOf(request: SeenRequest, dialect: Dialect, cloudsViolation?: string) {
    if (options.key !== undefined && request.key !== options.key) {
      return { status: 401, type: "authentication_error", message: `Incorrect API key provided: ${request.key}.` };
    }

    const violation = cloudsViolation ?? commonViolation(request) ?? dialect.violation(request.body);
    if (violation) {
      const refusal = typeof violation === "string" ? invalid(violation) : violation;
      server.violations.push(refusal.message);
      return refusal;
    }

    if (options.window && request.tokens > options.window) return dialect.tooLong(request.tokens, options.window);
  }

  function nextReply(request: SeenRequest) {
    const { script } = server;
    if (typeof script === "function") return script(request);

    const position = used.get(script) ?? 0;
    if (position < script.length) used.set(script, position + 1);
    return script[position];
  }

  return server;
}

function describeRequest(
  { api, path, cloud, implied }: Route,
  dialect: Dialect,
  raw: string,
  { headers }: IncomingMessage,
) {
  const body = { ...JSON.parse(raw), ...implied };

  return {
    api,
    path,
    cloud,
    body,
    headers,
    key: headers.authorization?.replace(/^Bearer /, ""),
    tools: (body.tools ?? []).map((tool) => tool.function?.name ?? tool.name) as string[],
    /** Every string in the prompt. */
    text: strings([body.system, body.instructions, body.tools, body.messages, body.input]).join("\n"),
    results: dialect.results(body),
    /** Assistant turns so far. */
    turn: dialect.turn(body),
    tokens: Math.ceil(Buffer.byteLength(raw) / 4),
  };
}

function commonViolation({ body, text, tools }: SeenRequest): string | undefined {
  if (!body.stream) return "This server only streams.";
  if (/\p{Surrogate}/u.test(text)) return "The request body is not valid JSON: no low surrogate in string";
  if (new Set(tools).size < tools.length) return "tools: Tool names must be unique.";
}
