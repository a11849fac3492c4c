import type { readScheduleHistory, ScheduleView } from "../../../../operations/schedules/read.ts";
import { post, useApi } from "../api.ts";
import { ActionButton } from "../components/forms.tsx";
import { Badge } from "../components/indicators.tsx";
import { Collapsible, PageHeading, Table } from "../components/layout.tsx";
import { PAGE_SIZE, Pager, usePage } from "../components/navigation.tsx";
import { Empty, Loaded } from "../components/states.tsx";
import { RelativeTime } from "../components/text.tsx";
import { showToast } from "../components/toasts.tsx";
import { baseName, firstLine, formatDateTime } from "../format.ts";

const TONES = { ran: "good", skipped: "warn", missed: "muted", queued: "muted", running: "busy" } as const;
const SLOTS_SHOWN = 20;
const SCHEDULES_UNFOLDED = 3;

export function SchedulesView() {
  return (
    <>
      <PageHeading title="Schedules">Goals that repeat, and what became of each slot</PageHeading>
      <Loaded from={usePage<ScheduleView>("schedules")}>
        {(schedules) => (
          <>
            {schedules.slice(0, PAGE_SIZE).map((schedule, index) => (
              <Schedule key={schedule.id} schedule={schedule} isOpen={index < SCHEDULES_UNFOLDED} />
            ))}
            {!schedules.length && (
              <Empty title="No schedules">
                Add one in a project, as in <code>goal cron add "0 3 * * *" "fix lint"</code>.
              </Empty>
            )}
            <Pager items={schedules} />
          </>
        )}
      </Loaded>
    </>
  );
}

function Schedule({ schedule, isOpen }: { schedule: ScheduleView; isOpen: boolean }) {
  const { id, text, project, expression, timezone, paused, pausedWhy, nextRunAt } = schedule;
  const act = (verb: string) => post(`schedules/${id}/${verb}`);

  return (
    <section class="card panel">
      <header>
        <div>
          <h2>{firstLine(text)}</h2>
          <div class="standing">
            <Badge tone={paused ? "warn" : "good"} text={paused ? "paused" : "active"} />
            <p class="meta">
              <span>#{id}</span>
              <span title={project}>{baseName(project)}</span>
              <span>
                <code>{expression}</code> {timezone}
              </span>
              {nextRunAt && (
                <span>
                  next <RelativeTime time={nextRunAt} />
                </span>
              )}
            </p>
          </div>
        </div>
        <div class="buttons">
          <ActionButton label={paused ? "Resume" : "Pause"} act={() => act(paused ? "resume" : "pause")} />
          <ActionButton label="Run now" act={() => act("run").then(() => showToast("Queued."))} />
        </div>
      </header>
      {pausedWhy && <p class="callout warn">It paused itself, as {pausedWhy}.</p>}
      <Collapsible summary="History" isOpen={isOpen}>
        <History id={id} />
      </Collapsible>
    </section>
  );
}

function History({ id }: { id: number }) {
  const loading = useApi<ReturnType<typeof readScheduleHistory>>(`schedules/${id}/history`, { limit: SLOTS_SHOWN });

  return (
    <Loaded from={loading}>
      {(slots) => {
        const rows = slots.map(({ dueAt, outcome, message, goalId }) => [
          <time key="time">{formatDateTime(dueAt)}</time>,
          <Badge key="outcome" tone={TONES[outcome]} text={outcome} />,
          goalId && <a href={`/goals/${goalId}`}>#{goalId}</a>,
          message,
        ]);
        if (!rows.length) return <p class="soft">No slot has come yet.</p>;
        return (
          <Table
            label={`The latest slots of schedule ${id}`}
            columns={["Slot", "Outcome", "Goal", "Why"]}
            rows={rows}
          />
        );
      }}
    </Loaded>
  );
}
