// Turns a goal's log into OpenTelemetry's finished spans. No tracer makes them, because their ids come from the log.
import { JsonTraceSerializer } from "@opentelemetry/otlp-transformer";
import { resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { digest } from "../../base/digest.ts";
import { packageVersion } from "../../base/package-files.ts";
import { toWellFormed } from "../../base/text.ts";
import { describeEventAsSpan, describeSpan, type SpanAttributes } from "./conventions.ts";
import type { LoggedEvent } from "./event.ts";
import { buildSpans, type Span, splitIntoTraces } from "./spans.ts";

/** The fields that make a goal unique across machines, which all number their goals from 1. */
interface GoalIdentity {
  id: number;
  project: string;
  createdAt: number;
}

const KIND = { internal: 0, client: 2 };
const STATUS = { unset: 0, error: 2 };
const SAMPLED = 1;

const resource = resourceFromAttributes({ "service.name": "goald", "service.version": packageVersion() });

/** A goal's traces, oldest first. The same log always gives the same ids. */
export function buildTraces(
  goal: GoalIdentity,
  events: LoggedEvent[],
  { content }: { content: boolean },
): ReadableSpan[][] {
  const conversation = digest(`${goal.project} ${goal.id} ${goal.createdAt}`, 32);
  return splitIntoTraces(events).map((trace) => {
    const traceId = digest(`${conversation} ${trace[0]?.seq}`, 32);
    return buildSpans(trace).map((span) => toReadableSpan(span, { traceId, conversation, content }));
  });
}

/** The JSON body of a request to /v1/traces. */
export const createExportRequest = (spans: ReadableSpan[]): object =>
  JSON.parse(new TextDecoder().decode(JsonTraceSerializer.serializeRequest(spans)));

function toReadableSpan(span: Span, trace: { traceId: string; conversation: string; content: boolean }): ReadableSpan {
  const { traceId, conversation } = trace;
  const contextOf = ({ first }: Span) => ({
    traceId,
    spanId: digest(`${traceId} ${first.seq}`, 16),
    traceFlags: SAMPLED,
  });
  const { name, isClient, attributes, content, error } = describeSpan(span);
  const [start, end] = [Date.parse(span.first.time), Date.parse(span.endTime)];

  return {
    spanContext: () => contextOf(span),
    parentSpanContext: span.parent && contextOf(span.parent),
    name: toWellFormed(name),
    kind: isClient ? KIND.client : KIND.internal,
    startTime: toHrTime(start),
    endTime: toHrTime(end),
    duration: toHrTime(end - start),
    attributes: cleanAttributes({
      ...attributes,
      ...(trace.content && content),
      "gen_ai.conversation.id": conversation,
      "goal.unfinished": span.last ? undefined : true,
      "error.type": error?.type,
    }),
    events: span.events.map((event) => ({
      name: event.type,
      time: toHrTime(Date.parse(event.time)),
      attributes: cleanAttributes((trace.content && describeEventAsSpan(event).content) || {}),
    })),
    status: error
      ? { code: STATUS.error, ...(trace.content && { message: toWellFormed(error.message) }) }
      : { code: STATUS.unset },
    resource,
    instrumentationScope: { name: "goald", version: packageVersion() },
    ended: true,
    links: [],
    droppedAttributesCount: 0,
    droppedEventsCount: 0,
    droppedLinksCount: 0,
  };
}

const cleanAttributes = (attributes: SpanAttributes): ReadableSpan["attributes"] =>
  Object.fromEntries(
    Object.entries(attributes)
      .filter(([, value]) => value !== undefined && value !== null && value !== "")
      .map(([key, value]) => [key, typeof value === "string" ? toWellFormed(value) : (value ?? undefined)]),
  );

const toHrTime = (ms: number): [seconds: number, nanoseconds: number] => [Math.floor(ms / 1000), (ms % 1000) * 1e6];
