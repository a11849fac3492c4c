import type { LoggedEvent } from "./event.ts";

type EventOf<Type extends LoggedEvent["type"]> = Extract<LoggedEvent, { type: Type }>;

/** A period of a goal's event log, such as one attempt, model call or tool call. */
export interface Span {
  /** The event that began the span. Its sequence number identifies the span. */
  first: LoggedEvent;
  /** The event that completed the span. Missing if the span is still open, or if the goal stopped running first. */
  last?: LoggedEvent;
  endTime: string;
  parent?: Span;
  /** The events during the span that have no span of their own. */
  events: LoggedEvent[];
}

/** A blocked goal can still continue, so its `goal.ended` event is not final. */
const isFinal = (event: LoggedEvent): event is EventOf<"goal.ended"> & { status: "done" | "failed" | "cancelled" } =>
  event.type === "goal.ended" && event.status !== "blocked";

/** Splits a goal's log after each final end. A retry gets a new trace, so that no span changes after it was sent. */
export function splitIntoTraces(events: LoggedEvent[]): LoggedEvent[][] {
  const traces: LoggedEvent[][] = [];
  let current: LoggedEvent[] | undefined;
  for (const event of events) {
    if (!current && event.type === "goal.queued") {
      current = [];
      traces.push(current);
    }
    current?.push(event);
    if (isFinal(event)) current = undefined;
  }
  return traces;
}

/** Pairs the start and finish events of one trace into spans. The first span covers the whole goal. */
export function buildSpans(events: LoggedEvent[]): Span[] {
  const [first, ...rest] = events;
  if (!first) return [];

  const root: Span = { first, last: rest.find(isFinal), endTime: events.at(-1)?.time ?? first.time, events: [] };
  const spans = [root];
  const open = new Map<string, Span>();

  function begin(key: string, event: LoggedEvent): void {
    const span = { first: event, endTime: root.endTime, parent: open.get("attempt") ?? root, events: [] };
    spans.push(span);
    open.set(key, span);
  }

  function end(key: string, time: string, last?: LoggedEvent): void {
    const span = open.get(key);
    if (span) Object.assign(span, { endTime: time, last });
    open.delete(key);
  }

  for (const event of rest) {
    const key = getSpanKey(event);
    if (STATUS_EVENTS.includes(event.type)) {
      for (const each of open.keys()) end(each, event.time, each === "wait" ? event : undefined);
      if (event.type === "goal.waiting" || (event.type === "goal.ended" && !isFinal(event))) begin("wait", event);
      else if (event.type !== "goal.ended") root.events.push(event);
    } else if (key && event.type.endsWith(".started")) {
      end(key, event.time);
      begin(key, event);
    } else if (key && /\.(finished|replied|failed)$/.test(event.type)) {
      // A cached check result has no start event.
      if (!open.has(key)) begin(key, event);
      end(key, event.time, event);
    } else {
      (open.get(key ?? "") ?? open.get("attempt") ?? root).events.push(event);
    }
  }
  return spans;
}

/** These events change the goal's status, which closes every open span. */
const STATUS_EVENTS: LoggedEvent["type"][] = ["goal.queued", "goal.started", "goal.waiting", "goal.ended"];

/** The key that the events of one span share. */
function getSpanKey(event: LoggedEvent): string | undefined {
  if ("callId" in event) return `tool ${event.callId}`;
  if (event.type === "check.started" || event.type === "check.finished")
    return `check ${event.name} ${event.phase} ${event.repeat}`;
  return /^(attempt|model)(?=\.)/.exec(event.type)?.[0];
}
