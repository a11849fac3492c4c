import { formatDuration } from "../../../../../base/units.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import type { TimelineEvent } from "../../../../../operations/views/timeline.ts";
import { isExtraRun } from "../../../../../state/trace/event.ts";
import { get, useLoaded } from "../../api.ts";
import { TONES, type Tone } from "../../components/indicators.tsx";
import { Collapsible, Panel } from "../../components/layout.tsx";
import { Loaded } from "../../components/states.tsx";
import { LongText, Prose } from "../../components/text.tsx";
import { firstLine, formatArguments, formatDateTime } from "../../format.ts";
import { currentUrl, useQuery } from "../../router.ts";

const MAX_EVENTS_SHOWN = 300;

type Finished = Extract<TimelineEvent, { type: "tool.finished" }>;
type TimelineItem = { event: TimelineEvent; result?: Finished };

/** Loads a page of events. For the latest page, it requests only the events that are new. */
function useEvents(id: number, before: string | undefined) {
  return useLoaded<{ events: TimelineEvent[]; before?: string }>(`${before}`, async (known) => {
    const read = (after?: number) =>
      get<TimelineEvent[]>(`goals/${id}/events`, { after, before, limit: MAX_EVENTS_SHOWN });
    if (!known || known.before !== before) return { events: await read(), before };
    if (before) return known;

    const fresh = await read(known.events.at(-1)?.seq ?? 0);
    return {
      events: fresh.length < MAX_EVENTS_SHOWN ? [...known.events, ...fresh].slice(-MAX_EVENTS_SHOWN) : await read(),
    };
  });
}

/** Pairs each tool call with its result. An event such as "check started" is shown only while it is the latest. */
function groupEvents(events: TimelineEvent[]): TimelineItem[] {
  const items: TimelineItem[] = [];
  const openCalls = new Map<string, TimelineItem>();

  for (const event of events) {
    const item = { event };
    if (event.type === "tool.started") openCalls.set(event.callId, item);

    const call = event.type === "tool.finished" && openCalls.get(event.callId);
    if (call) call.result = event;
    else if (event === events.at(-1) || !isTransient(event)) items.push(item);
  }
  return items;
}

function isTransient(event: TimelineEvent): boolean {
  if (event.type === "model.replied") return !event.text.trim();
  if (event.type === "tool.decided") return event.verdict === "allow";
  return event.type === "model.started" || event.type === "check.started";
}

function toneOf({ event, result }: TimelineItem): Tone {
  switch (event.type) {
    case "goal.ended":
      return TONES[event.status as GoalView["status"]];
    case "attempt.finished":
      return event.accepted ? "good" : "bad";
    case "check.finished":
      if (isExtraRun(event.phase)) return "muted";
      return event.passed ? "good" : "bad";
    case "approval.requested":
    case "model.failed":
    case "warning":
      return "warn";
    default:
      return result?.failed ? "bad" : "muted";
  }
}

/** The texts that appear when a row is expanded. */
function detailsOf({ event, result }: TimelineItem, line: string): string[] {
  if (event.type === "tool.started") return [formatArguments(event.args), result?.output ?? ""];
  if (event.type === "tool.finished") return [event.output];

  const whole = eventText(event);
  return [whole === line ? "" : whole, event.type === "attempt.finished" ? event.report : ""];
}

const eventText = (event: TimelineEvent) =>
  event.type === "model.replied" && event.text.trim() ? event.text.trim() : event.summary;

function TimelineRow({ item }: { item: TimelineItem }) {
  const { event, result } = item;
  const line = firstLine(eventText(event), 200);
  const details = detailsOf(item, line).filter(Boolean);
  const summary = (
    <span>
      {event.type === "tool.started" ? line : <Prose text={line} />}
      {result && result.durationMs >= 1000 && <span class="soft"> {formatDuration(result.durationMs)}</span>}
    </span>
  );

  return (
    <li class={event.type === "attempt.started" && !event.resumed ? "milestone" : `of-${event.type.split(".")[0]}`}>
      <time dateTime={event.time} title={formatDateTime(event.time)}>
        {new Date(event.time).toTimeString().slice(0, 8)}
      </time>
      <i class={`dot ${toneOf(item)}`} />
      {details.length ? (
        <Collapsible name={`event ${event.seq}`} summary={summary}>
          {details.map((text, index) => (
            <LongText key={index} text={text} isCode />
          ))}
        </Collapsible>
      ) : (
        summary
      )}
    </li>
  );
}

export function Timeline({ goal }: { goal: GoalView }) {
  const { before } = useQuery();

  return (
    <Panel title="Timeline" aside={before && <a href={currentUrl({ before: null })}>Back to the latest</a>}>
      <Loaded from={useEvents(goal.id, before)}>
        {({ events }) => (
          <>
            {events.length === MAX_EVENTS_SHOWN && <a href={currentUrl({ before: events[0]?.seq })}>Earlier events</a>}
            {!events.length && <p class="soft">{before ? "Nothing came before." : "Its log was cleared away."}</p>}
            <ol class="timeline">
              {groupEvents(events).map((item) => (
                <TimelineRow key={item.event.seq} item={item} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
