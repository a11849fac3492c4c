import type { readScheduleHistory, ScheduleView } from "../../../../../operations/schedules/read.ts";
import type { Board } from "../../../../../operations/views/board.ts";
import { post, useApi } from "../../api.ts";
import { ActionButton, DialogButton } from "../../components/forms.tsx";
import { Badge, GoalBadge } from "../../components/indicators.tsx";
import { Collapsible, PageHeading, Table } from "../../components/layout.tsx";
import { PagedList } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { Prose, RelativeTime } from "../../components/text.tsx";
import { showToast } from "../../components/toasts.tsx";
import { baseName, firstLine, formatDateTime } from "../../format.ts";
import { connectionState } from "../../live.ts";
import { AddScheduleButton, EditScheduleButton } from "./schedule-form.tsx";

const TONES = { ran: "muted", skipped: "warn", missed: "muted", queued: "muted", running: "busy" } as const;
const SLOTS_SHOWN = 20;
const SCHEDULES_UNFOLDED = 3;

export function SchedulesView() {
  const { data: board } = useApi<Board>("board");
  const isStopped = connectionState.useValue() === "idle";
  const empty = (
    <Empty title="No schedules">
      Add one above, or in a project with <code>goal cron add "0 3 * * *" "fix lint"</code>.
    </Empty>
  );

  return (
    <>
      <PageHeading title="Schedules" aside={board && <AddScheduleButton board={board} />}>
        Goals that repeat, and how each run ended
      </PageHeading>
      <PagedList<ScheduleView> path="schedules" empty={empty}>
        {(schedules) => (
          <>
            {isStopped && schedules.some(({ paused }) => !paused) && (
              <p class="callout warn">
                The daemon is stopped, so no schedule runs. Start it with <code>goal daemon start</code>.
              </p>
            )}
            {schedules.map((schedule, index) => (
              <Schedule
                key={schedule.id}
                schedule={schedule}
                isStopped={isStopped}
                isOpen={index < SCHEDULES_UNFOLDED}
              />
            ))}
          </>
        )}
      </PagedList>
    </>
  );
}

function Schedule({ schedule, isOpen, isStopped }: { schedule: ScheduleView; isOpen: boolean; isStopped: boolean }) {
  const { id, text, project, expression, timezone, paused, pausedWhy, nextRunAt, run, file } = schedule;
  const state = paused ? "paused" : isStopped ? "not running" : "active";
  const act = (verb: string) => post(`schedules/${id}/${verb}`);

  return (
    <section class="card panel">
      <header>
        <div>
          <h2>{firstLine(text)}</h2>
          <div class="standing">
            <Badge tone={state === "active" ? "good" : "warn"} text={state} />
            <p class="meta">
              <span>#{id}</span>
              <span title={project}>{baseName(project)}</span>
              <span>
                <code>{expression}</code> {timezone}
              </span>
              {nextRunAt && (
                <span>
                  {isStopped ? "due" : "next"} {formatDateTime(nextRunAt, timezone)}, <RelativeTime time={nextRunAt} />
                </span>
              )}
            </p>
          </div>
        </div>
        <div class="buttons">
          <ActionButton label={paused ? "Resume" : "Pause"} act={() => act(paused ? "resume" : "pause")} />
          <ActionButton label="Run now" act={() => act("run").then(() => showToast("Queued."))} />
          {!file && <EditScheduleButton schedule={schedule} />}
          <DialogButton
            label="Remove"
            title={`Remove schedule ${id}`}
            submitLabel="Remove schedule"
            submit={() => act("remove")}
          >
            <p>Its history is deleted, and its goals are kept.</p>
            {file && (
              <p>
                <Prose text={`\`goal cron sync\` adds it again while ${file} has a schedule.`} />
              </p>
            )}
          </DialogButton>
        </div>
      </header>
      {run && <div class="code">{run}</div>}
      {file && (
        <p class="soft">
          To change it, edit <code>{file}</code>.
        </p>
      )}
      {pausedWhy && <p class="callout warn">It paused itself, as {pausedWhy}.</p>}
      <Collapsible name={`history ${id}`} summary="History" isOpen={isOpen}>
        <History id={id} timezone={timezone} />
      </Collapsible>
    </section>
  );
}

function History({ id, timezone }: { id: number; timezone: string }) {
  const loading = useApi<ReturnType<typeof readScheduleHistory>>(`schedules/${id}/history`, { limit: SLOTS_SHOWN });

  return (
    <Loaded from={loading}>
      {(slots) => {
        const rows = slots.map(({ dueAt, outcome, message, goalId, goal }) => [
          <time key="time">{formatDateTime(dueAt, timezone)}</time>,
          goal ? <GoalBadge key="outcome" goal={goal} /> : <Badge key="outcome" tone={TONES[outcome]} text={outcome} />,
          goalId && <a href={`/goals/${goalId}`}>#{goalId}</a>,
          message,
        ]);
        if (!rows.length) return <p class="soft">It has not been due yet.</p>;
        return (
          <Table label={`The latest runs of schedule ${id}`} columns={["Due", "Outcome", "Goal", "Why"]} rows={rows} />
        );
      }}
    </Loaded>
  );
}
