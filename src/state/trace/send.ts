import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";

const EXPORTERS = { "http/json": JsonExporter, "http/protobuf": ProtobufExporter };

export interface Collector {
  endpoint: string;
  protocol: keyof typeof EXPORTERS;
  /** `name=value,name=value`, as in OTEL_EXPORTER_OTLP_HEADERS. */
  headers: string;
}

// With 8 kB of content in each span, a request stays far below the 4 MB that many collectors take.
const SPANS_PER_REQUEST = 200;

/** Sends spans over OTLP/HTTP. Its errors contain neither headers nor the collector's response, which may be secret. */
export async function sendSpans(collector: Collector, spans: ReadableSpan[], signal: AbortSignal): Promise<void> {
  const url = new URL(collector.endpoint);
  url.pathname = url.pathname.replace(/(\/v1\/traces)?\/?$/, "/v1/traces");
  // The exporter cannot be aborted, but its sockets can.
  const httpAgentOptions = { keepAlive: false, signal };
  const options = { url: url.href, headers: parseHeaders(collector.headers), httpAgentOptions };
  const exporter = withoutOtelVariables(() => new EXPORTERS[collector.protocol](options));

  for (let from = 0; from < spans.length; from += SPANS_PER_REQUEST) {
    const batch = spans.slice(from, from + SPANS_PER_REQUEST);
    const { error } = await new Promise<{ error?: Error }>((resolve) => exporter.export(batch, resolve));
    if (error) throw new Error(`${url.host} ${describeFailure(error)}`);
  }
}

/** A new exporter reads OTEL_* variables. Their headers can hold the key of another program's collector. */
function withoutOtelVariables<Result>(create: () => Result): Result {
  const variables = Object.entries(process.env).filter(([name]) => name.startsWith("OTEL_"));
  for (const [name] of variables) delete process.env[name];
  try {
    return create();
  } finally {
    Object.assign(process.env, Object.fromEntries(variables));
  }
}

function describeFailure({ name, code }: Error & { code?: unknown }): string {
  if (name !== "OTLPExporterError") return `did not answer${code ? ` (${code})` : ""}`;
  if (code === 415) return "answered HTTP 415, so it needs the other `traces.protocol`";
  return code ? `answered HTTP ${code}` : "kept answering that it is unavailable";
}

function parseHeaders(text: string): Record<string, string> {
  const headers = new Headers();
  try {
    for (const pair of text.split(",").filter((each) => each.trim())) {
      const [, name = "", value = ""] = /^([^=]+)=(.*)$/.exec(pair) ?? [];
      headers.set(name.trim(), decodeURIComponent(value.trim()));
    }
  } catch {
    throw new Error("the variable in `traces.headersVariable` must hold name=value pairs, with commas between them");
  }
  return Object.fromEntries(headers);
}
