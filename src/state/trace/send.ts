import { setTimeout as delay } from "node:timers/promises";
import { withTimeout } from "../../base/timeout.ts";
import { createExportRequest, type EncodedSpan } from "./otlp.ts";

export interface Collector {
  endpoint: string;
  /** `name=value,name=value`, as in OTEL_EXPORTER_OTLP_HEADERS. */
  headers: string;
}

// With 8 kB of content in each span, a request stays far below the 4 MB that many collectors take.
const SPANS_PER_REQUEST = 200;
const REQUEST_TIMEOUT_MS = 10_000;
const RETRY_WAITS_MS = [1000, 5000];
const RETRYABLE_STATUSES = [429, 502, 503, 504];

/** Sends spans over OTLP/HTTP. Its errors contain neither headers nor the collector's response, which may be secret. */
export async function sendSpans(collector: Collector, spans: EncodedSpan[], signal: AbortSignal): Promise<void> {
  const url = new URL(collector.endpoint);
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, "/v1/traces");
  const headers = parseHeaders(collector.headers);

  for (let from = 0; from < spans.length; from += SPANS_PER_REQUEST) {
    const body = JSON.stringify(createExportRequest(spans.slice(from, from + SPANS_PER_REQUEST)));
    // A redirect would take the headers to an address that the user never named.
    await post(url, { method: "POST", headers, body, redirect: "manual" }, signal);
  }
}

async function post(url: URL, request: RequestInit, signal: AbortSignal): Promise<void> {
  for (let retries = 0; ; retries++) {
    const response = await withTimeout(signal, REQUEST_TIMEOUT_MS, new Error("late"), (limited) =>
      fetch(url, { ...request, signal: limited }),
    ).catch(() => undefined);
    await response?.body?.cancel();
    if (response?.ok) return;

    const wait = RETRY_WAITS_MS[retries];
    if (!wait || signal.aborted || (response && !RETRYABLE_STATUSES.includes(response.status)))
      throw new Error(`${url.host} ${response ? `answered HTTP ${response.status}` : "did not answer"}`);
    await delay(wait, undefined, { signal });
  }
}

function parseHeaders(text: string): Headers {
  const headers = new Headers({ "content-type": "application/json" });
  try {
    for (const pair of text.split(",").filter((each) => each.trim())) {
      const [, name = "", value = ""] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
      headers.set(name.trim(), decodeURIComponent(value.trim()));
    }
  } catch {
    throw new Error("the variable in `traces.headersVariable` must hold name=value pairs, with commas between them");
  }
  return headers;
}
