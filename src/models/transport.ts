import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Endpoint } from "./endpoint.ts";

/** The SDKs' own limit only has to stay out of the watchdog's way. */
const SDK_TIMEOUT_MS = 24 * 60 * 60_000;

/** It has no message, because the SDKs throw away any error that speaks of a timeout. */
export class StalledError extends Error {}

const CONNECT_TIMEOUT_MS = 20_000;

/** The request was never sent. Like `Stalled` it has no message, and its `reason` is not a `cause`. */
export class NotConnectedError extends Error {
  readonly reason: NodeJS.ErrnoException;

  constructor(reason: NodeJS.ErrnoException) {
    super();
    this.reason = reason;
  }
}

interface ClientOptions {
  apiKey: string;
  baseURL: string;
  maxRetries: number;
  timeout: number;
  logLevel: "off";
  fetch: typeof fetch;
}

/**
 * Builds an SDK client that knows only the endpoint. Both SDKs read the environment in their constructors, and no
 * option turns off all of it (custom headers, for one). The daemon's environment is not the submitter's, so it is
 * hidden for that synchronous moment.
 */
export function createIsolatedClient<Client>(endpoint: Endpoint, build: (options: ClientOptions) => Client): Client {
  const environment = process.env;
  process.env = {};
  try {
    return build({
      apiKey: endpoint.key ?? "no-key",
      baseURL: endpoint.baseUrl,
      maxRetries: 0,
      timeout: SDK_TIMEOUT_MS,
      logLevel: "off",
      fetch: (url, init) => fetchWithIdleTimeout(endpoint, new URL(String(url)), init ?? {}),
    });
  } finally {
    process.env = environment;
  }
}

/**
 * Node's fetch gives up after five silent minutes, which a local model can spend on one prompt. Here the only limit
 * is the socket's idle timer, so any byte, even a ping that the SDK hides, counts as life.
 */
function fetchWithIdleTimeout(endpoint: Endpoint, url: URL, init: RequestInit): Promise<Response> {
  const send = url.protocol === "https:" ? httpsRequest : httpRequest;

  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = send(url, {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal ?? undefined,
      timeout: endpoint.stallTimeout,
      // llama.cpp offers to keep the connection, then closes it after a stream, under the next request.
      agent: endpoint.service === "compatible" ? false : undefined,
    });

    let isConnected = false;
    const giveUp = () => outgoing.destroy(new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`));
    const connectTimer = setTimeout(giveUp, CONNECT_TIMEOUT_MS);
    const onConnect = () => {
      isConnected = true;
      clearTimeout(connectTimer);
    };
    outgoing.on("socket", (socket) => {
      // A socket from the pool is connected already.
      if (socket.bytesRead > 0) onConnect();
      else socket.once(url.protocol === "https:" ? "secureConnect" : "connect", onConnect);
    });
    outgoing.on("close", () => clearTimeout(connectTimer));

    let incoming: IncomingMessage | undefined;
    outgoing.on("response", (response) => {
      incoming = response;
      resolve(response);
    });
    outgoing.on("timeout", () => (incoming ?? outgoing).destroy(new StalledError()));
    outgoing.on("error", (error) =>
      reject(isConnected || error instanceof StalledError ? error : new NotConnectedError(error)),
    );
    outgoing.end(init.body);
  }).then(toResponse);
}

function toResponse(incoming: IncomingMessage): Response {
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  // Node takes any stream as a body. The DOM's types, which the dashboard's page is checked with, do not say so.
  const body = incoming as unknown as ReadableStream;
  return new Response(body, { status: incoming.statusCode, headers });
}
