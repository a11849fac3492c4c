// OTLP's JSON encoding. OpenTelemetry's own encoder needs Node 22, and brings its whole SDK.

import { digest } from "../../base/digest.ts";
import { packageVersion } from "../../base/package-files.ts";
import { toWellFormed } from "../../base/text.ts";
import { describeEventAsSpan, describeSpan, type SpanAttributes } from "./conventions.ts";
import type { LoggedEvent } from "./event.ts";
import { buildSpans, type Span, splitIntoTraces } from "./spans.ts";

export type EncodedSpan = ReturnType<typeof encodeSpan>;

/** The fields that make a goal unique across machines, which all number their goals from 1. */
interface GoalIdentity {
  id: number;
  project: string;
  createdAt: number;
}

const KIND = { internal: 1, client: 3 };
const STATUS_ERROR = 2;

/** A goal's traces, oldest first. The same log always gives the same ids. */
export function encodeTraces(
  goal: GoalIdentity,
  events: LoggedEvent[],
  { content }: { content: boolean },
): EncodedSpan[][] {
  const conversation = digest(`${goal.project} ${goal.id} ${goal.createdAt}`, 32);
  return splitIntoTraces(events).map((trace) => {
    const traceId = digest(`${conversation} ${trace[0]?.seq}`, 32);
    return buildSpans(trace).map((span) => encodeSpan(span, { traceId, conversation, content }));
  });
}

/** The body of a request to /v1/traces. */
export function createExportRequest(spans: EncodedSpan[]) {
  const resource = { attributes: encodeAttributes({ "service.name": "goald", "service.version": packageVersion() }) };
  return {
    resourceSpans: [{ resource, scopeSpans: [{ scope: { name: "goald", version: packageVersion() }, spans }] }],
  };
}

function encodeSpan(span: Span, trace: { traceId: string; conversation: string; content: boolean }) {
  const { traceId, conversation } = trace;
  const idOf = ({ first }: Span) => digest(`${traceId} ${first.seq}`, 16);
  const { name, isClient, attributes, content, error } = describeSpan(span);

  return {
    traceId,
    spanId: idOf(span),
    ...(span.parent && { parentSpanId: idOf(span.parent) }),
    name: toWellFormed(name),
    kind: isClient ? KIND.client : KIND.internal,
    startTimeUnixNano: toNanoseconds(span.first.time),
    endTimeUnixNano: toNanoseconds(span.endTime),
    attributes: encodeAttributes({
      ...attributes,
      ...(trace.content && content),
      "gen_ai.conversation.id": conversation,
      "goal.unfinished": span.last ? undefined : true,
      "error.type": error?.type,
    }),
    events: span.events.map((event) => ({
      name: event.type,
      timeUnixNano: toNanoseconds(event.time),
      attributes: encodeAttributes((trace.content && describeEventAsSpan(event).content) || {}),
    })),
    status: error ? { code: STATUS_ERROR, ...(trace.content && { message: toWellFormed(error.message) }) } : {},
  };
}

function encodeAttributes(attributes: SpanAttributes) {
  return Object.entries(attributes).flatMap(([key, value]) =>
    value === undefined || value === null || value === "" ? [] : { key, value: encodeValue(key, value) },
  );
}

function encodeValue(key: string, value: string | number | boolean) {
  if (typeof value === "string") return { stringValue: toWellFormed(value) };
  if (typeof value === "boolean") return { boolValue: value };
  // An attribute must always have the same type, so a cost is a double even when it is a whole number.
  return Number.isInteger(value) && !key.endsWith("_usd") ? { intValue: String(value) } : { doubleValue: value };
}

const toNanoseconds = (time: string) => `${Date.parse(time)}000000`;
