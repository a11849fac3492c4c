import type { ScheduleView } from "../../../../../operations/schedules/read.ts";
import type { Board } from "../../../../../operations/views/board.ts";
import { post } from "../../api.ts";
import { DialogButton, Field, type FormValues, Select } from "../../components/forms.tsx";
import { ProjectField } from "../../components/project-field.tsx";

const OPTIONS = [
  { label: "Done when this passes", name: "until", rows: 1, placeholder: "npm test" },
  { label: "Work by command, with no model", name: "run", rows: 1, placeholder: "npx prettier -w ." },
  { label: "Model", name: "model", placeholder: "provider/id" },
  { label: "Cost cap of each run, in dollars", name: "maxCost", placeholder: "From your settings" },
];
const MISSED = { once: "Make up one run", skip: "Skip it" };

export function AddScheduleButton({ board }: { board: Board }) {
  const values = { tz: Intl.DateTimeFormat().resolvedOptions().timeZone };
  const add = (given: FormValues) => post("schedules", { ...given, project: given.project?.trim() });

  return (
    <DialogButton
      label="Add a schedule"
      title="Add a schedule"
      submitLabel="Add schedule"
      busyLabel="Trying its checks…"
      isPrimary
      submit={add}
      draft="new schedule"
    >
      <GoalFields values={values} />
      <TimeFields values={values} />
      <ProjectField board={board} />
    </DialogButton>
  );
}

export function EditScheduleButton({ schedule }: { schedule: ScheduleView }) {
  const { id, text, expression, timezone: tz, missed, until, run, model, maxCostUsd, issues, improve } = schedule;
  const values: FormValues = {
    ...{ text, expression, tz, missed },
    until: until.length === 1 ? until[0] : undefined,
    run: run ?? undefined,
    model: model ?? undefined,
    maxCost: maxCostUsd?.toString(),
  };
  const hasOwnGoal = !issues && !improve;

  /** Only changes are sent, because a command is shown with its passwords masked. */
  async function save(given: FormValues): Promise<void> {
    const changes = Object.entries(given).filter(([name, value]) => value !== values[name]);
    const unset = hasOwnGoal ? Object.keys(values).filter((name) => values[name] && !given[name]) : [];
    if (changes.length || unset.length) await post(`schedules/${id}/edit`, { ...Object.fromEntries(changes), unset });
  }

  return (
    <DialogButton label="Edit" title={`Edit schedule ${id}`} submitLabel="Save" busyLabel="Saving…" submit={save}>
      {hasOwnGoal && <GoalFields values={values} hasOneCheck={until.length < 2} />}
      <TimeFields values={values} />
      <p class="soft">
        <code>goal cron edit</code> has more options.
      </p>
    </DialogButton>
  );
}

/** A command gets a text area, because a one-line field would drop its line breaks. */
function GoalFields({ values, hasOneCheck = true }: { values: FormValues; hasOneCheck?: boolean }) {
  return (
    <>
      <Field label="What should be done?" name="text" rows={2} defaultValue={values.text} required />
      <div class="options">
        {OPTIONS.filter(({ name }) => hasOneCheck || name !== "until").map((field) => (
          <Field key={field.name} {...field} defaultValue={values[field.name]} />
        ))}
      </div>
    </>
  );
}

function TimeFields({ values }: { values: FormValues }) {
  return (
    <div class="options">
      <Field
        label="When, as a cron expression"
        name="expression"
        placeholder="0 3 * * * is daily at 03:00"
        defaultValue={values.expression}
        required
      />
      <Field label="Time zone" name="tz" defaultValue={values.tz} required />
      <Select label="If a run is missed" name="missed" choices={MISSED} chosen={values.missed} />
    </div>
  );
}
