import type { LoggedEvent } from "./event.ts";

type EventOf<Type extends LoggedEvent["type"]> = Extract<LoggedEvent, { type: Type }>;

/** A stretch of the log. */
export interface Span {
  /** The event that began it, whose number is its identity. */
  first: LoggedEvent;
  /** The event that completed it. There is none if it is still going, or the goal left its worker first. */
  last?: LoggedEvent;
  endTime: string;
  parent?: Span;
  /** What happened during it and has no span of its own. */
  events: LoggedEvent[];
}

/** A blocked goal is only waiting. */
const isFinal = (event: LoggedEvent): event is EventOf<"goal.ended"> & { status: "done" | "failed" | "cancelled" } =>
  event.type === "goal.ended" && event.status !== "blocked";

/** Cuts a goal's log after each end. A retry is a trace of its own, so that no span changes once it has been sent. */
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

/** Pairs the events of one trace. The first span is the goal's. */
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
      // A check whose result was known has no start.
      if (!open.has(key)) begin(key, event);
      end(key, event.time, event);
    } else {
      (open.get(key ?? "") ?? open.get("attempt") ?? root).events.push(event);
    }
  }
  return spans;
}

/** Nothing goes on across a change of the goal's status. */
const STATUS_EVENTS: LoggedEvent["type"][] = ["goal.queued", "goal.started", "goal.waiting", "goal.ended"];

/** What the events of one span have in common. */
function getSpanKey(event: LoggedEvent): string | undefined {
  if ("callId" in event) return `tool ${event.callId}`;
  if (event.type === "check.started" || event.type === "check.finished") return `check ${event.name} ${event.phase}`;
  return /^(attempt|model)(?=\.)/.exec(event.type)?.[0];
}
