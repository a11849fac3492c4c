import { request as httpRequest, type IncomingMessage } from "node:http";
import { request as httpsRequest } from "node:https";
import type { Endpoint } from "./endpoint.ts";
import { createProxyAgent } from "./proxy.ts";

/** High enough that the SDKs never time out before the idle timer in `fetchWithIdleTimeout` does. */
const SDK_TIMEOUT_MS = 24 * 60 * 60_000;

/** The server sent nothing for too long. It has no message, because the SDKs replace errors that say "timeout". */
export class StalledError extends Error {}

const CONNECT_TIMEOUT_MS = 20_000;

/** The request was never sent. The original error is not in `cause`, because the SDKs would inspect it there. */
export class NotConnectedError extends Error {
  readonly reason: NodeJS.ErrnoException;

  constructor(reason: NodeJS.ErrnoException) {
    super();
    this.reason = reason;
  }
}

/** The code of a `NotConnectedError`'s reason when the proxy answered, but would not forward the request. */
export const PROXY_REFUSED = "PROXY_REFUSED";

interface ClientOptions {
  apiKey: string;
  baseURL: string;
  maxRetries: number;
  timeout: number;
  logLevel: "off";
  fetch: typeof fetch;
}

/**
 * Builds an SDK client that uses only the endpoint's settings. Both SDKs read `process.env` in their constructors, and
 * no option turns that off completely. The daemon's environment is not the user's, so it is hidden while the
 * constructor runs.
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
 * Replaces Node's fetch, which gives up after five silent minutes. A local model can need longer for one prompt. The
 * only limit here is the socket's idle timer, which any byte resets, even a ping.
 */
async function fetchWithIdleTimeout(endpoint: Endpoint, url: URL, init: RequestInit): Promise<Response> {
  const send = url.protocol === "https:" ? httpsRequest : httpRequest;
  const { proxy } = endpoint;
  // Destroying a request does not reach a connection that is still waiting for the proxy.
  const connecting = new AbortController();
  // No keep-alive for compatible servers: llama.cpp offers it, but closes the connection during the next request.
  const directAgent = endpoint.service === "compatible" ? false : undefined;
  const agent = proxy ? await createProxyAgent(proxy, url, connecting.signal) : directAgent;

  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = send(url, {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal ?? undefined,
      timeout: endpoint.stallTimeout,
      agent,
    });

    let isConnected = false;
    const giveUp = (reason: Error) => {
      reject(new NotConnectedError(reason));
      connecting.abort();
      outgoing.destroy(reason);
    };
    const onAbort = () => giveUp(new Error("it was cancelled"));
    const onSlow = () => giveUp(new Error(`no connection within ${CONNECT_TIMEOUT_MS / 1000} s`));
    const connectTimer = setTimeout(onSlow, CONNECT_TIMEOUT_MS);
    init.signal?.addEventListener("abort", onAbort);
    const stopWaiting = () => {
      clearTimeout(connectTimer);
      init.signal?.removeEventListener("abort", onAbort);
    };
    const onConnect = () => {
      isConnected = true;
      stopWaiting();
    };
    outgoing.on("socket", (socket) => {
      // An abort just as the response ends raises an error on a socket that Node has already returned to the pool.
      socket.off("error", ignoreError).on("error", ignoreError);
      // A socket from the pool is connected already, and so is one that goes to a proxy without TLS.
      if (url.protocol === "https:" ? socket.bytesRead > 0 : !socket.connecting) onConnect();
      else socket.once(url.protocol === "https:" ? "secureConnect" : "connect", onConnect);
    });
    outgoing.on("proxyConnect", ({ statusCode }: { statusCode: number }) => {
      if (statusCode === 200) return;
      reject(
        new NotConnectedError(Object.assign(new Error(`the proxy answered ${statusCode}`), { code: PROXY_REFUSED })),
      );
    });
    outgoing.on("close", stopWaiting);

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

function ignoreError(): void {}

function toResponse(incoming: IncomingMessage): Response {
  const headers = Object.entries(incoming.headers).map(([name, value]): [string, string] => [name, String(value)]);
  // Node takes any stream as a body. The DOM's types, which the dashboard's page is checked with, do not say so.
  const body = incoming as unknown as ReadableStream;
  return new Response(body, { status: incoming.statusCode, headers });
}
