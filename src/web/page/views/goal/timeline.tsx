import { formatDuration } from "../../../../config/units.ts";
import type { Moment } from "../../../../operations/timeline.ts";
import type { GoalView } from "../../../../operations/view.ts";
import { get, useLoaded } from "../../api.ts";
import { dateAndTime, firstLine, withoutCommands } from "../../format.ts";
import { Fold, Panel } from "../../parts/layout.tsx";
import { TONES, type Tone } from "../../parts/marks.tsx";
import { Loaded } from "../../parts/states.tsx";
import { LongText, Prose } from "../../parts/text.tsx";
import { here, useQuery } from "../../router.ts";

/** No more events than this are on the page at once. */
const WINDOW = 300;

type Finished = Extract<Moment, { type: "tool.finished" }>;
type Step = { moment: Moment; result?: Finished };

/** While it shows the latest events, it asks only for those that are new. */
function useMoments(id: number, before: string | undefined) {
  return useLoaded<{ moments: Moment[]; before?: string }>(`${before}`, async (known) => {
    const read = (after?: number) => get<Moment[]>(`goals/${id}/events`, { after, before, limit: WINDOW });
    if (!known || known.before !== before) return { moments: await read(), before };
    if (before) return known;

    const fresh = await read(known.moments.at(-1)?.seq ?? 0);
    return { moments: fresh.length < WINDOW ? [...known.moments, ...fresh].slice(-WINDOW) : await read() };
  });
}

/** A call and its result are one step, and a start is shown only until something follows it. */
function stepsOf(moments: Moment[]): Step[] {
  const steps: Step[] = [];
  const openCalls = new Map<string, Step>();

  for (const moment of moments) {
    const step = { moment };
    if (moment.type === "tool.started") openCalls.set(moment.callId, step);

    const call = moment.type === "tool.finished" && openCalls.get(moment.callId);
    if (call) call.result = moment;
    else if (moment === moments.at(-1) || !isPassing(moment)) steps.push(step);
  }
  return steps;
}

function isPassing(moment: Moment): boolean {
  if (moment.type === "model.replied") return !moment.text.trim();
  if (moment.type === "tool.decided") return moment.verdict === "allow";
  return moment.type === "model.started" || moment.type === "check.started";
}

function toneOf({ moment, result }: Step): Tone {
  switch (moment.type) {
    case "goal.ended":
      return TONES[moment.status as GoalView["status"]];
    case "attempt.finished":
      return moment.accepted ? "good" : "bad";
    case "check.finished":
      if (moment.phase === "canary" || moment.phase === "coverage") return "muted";
      return moment.passed ? "good" : "bad";
    case "approval.requested":
    case "model.failed":
    case "warning":
      return "warn";
    default:
      return result?.failed ? "bad" : "muted";
  }
}

/** What unfolds under a step's line. */
function detailsOf({ moment, result }: Step, line: string): string[] {
  if (moment.type === "tool.started") {
    const args = Object.entries(moment.args).map(
      ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`,
    );
    return [args.join("\n"), result?.output ?? ""];
  }
  if (moment.type === "tool.finished") return [moment.output];

  const whole = wordsOf(moment);
  return [whole === line ? "" : whole, moment.type === "attempt.finished" ? moment.report : ""];
}

const wordsOf = (moment: Moment) =>
  moment.type === "model.replied" && moment.text.trim() ? moment.text.trim() : withoutCommands(moment.summary);

function StepRow({ step }: { step: Step }) {
  const { moment, result } = step;
  const line = firstLine(wordsOf(moment), 200);
  const details = detailsOf(step, line).filter(Boolean);
  const summary = (
    <span>
      {moment.type === "tool.started" ? line : <Prose text={line} />}
      {result && result.durationMs >= 1000 && <span class="soft"> {formatDuration(result.durationMs)}</span>}
    </span>
  );

  return (
    <li class={moment.type === "attempt.started" ? "milestone" : `of-${moment.type.split(".")[0]}`}>
      <time dateTime={moment.time} title={dateAndTime(moment.time)}>
        {new Date(moment.time).toTimeString().slice(0, 8)}
      </time>
      <i class={`dot ${toneOf(step)}`} />
      {details.length ? (
        <Fold summary={summary}>
          {details.map((text, index) => (
            <LongText key={index} text={text} isCode />
          ))}
        </Fold>
      ) : (
        summary
      )}
    </li>
  );
}

export function Timeline({ goal }: { goal: GoalView }) {
  const { before } = useQuery();

  return (
    <Panel title="Timeline" aside={before && <a href={here({ before: null })}>Back to the latest</a>}>
      <Loaded from={useMoments(goal.id, before)}>
        {({ moments }) => (
          <>
            {moments.length === WINDOW && <a href={here({ before: moments[0]?.seq })}>Earlier events</a>}
            {!moments.length && <p class="soft">{before ? "Nothing came before." : "Its log was cleared away."}</p>}
            <ol class="timeline">
              {stepsOf(moments).map((step) => (
                <StepRow key={step.moment.seq} step={step} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </Panel>
  );
}
