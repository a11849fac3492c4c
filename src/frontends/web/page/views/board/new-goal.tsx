import { useState } from "preact/hooks";
import type { Board } from "../../../../../operations/views/board.ts";
import { Checkbox, Field, Form, type FormValues, readDraft } from "../../components/forms.tsx";
import { ProjectField } from "../../components/project-field.tsx";
import { queueAndOpen } from "../goal/words.tsx";

const DRAFT = "new goal";

const queue = (values: FormValues) => queueAndOpen("goals", { ...values, project: values.project?.trim() });

function countOptions(): number {
  const { text, project, ...options } = readDraft(DRAFT);
  return Object.values(options).filter((value) => value?.trim()).length;
}

export function NewGoalForm({ board }: { board: Board }) {
  const [isOpen, setOpen] = useState(() => countOptions() > 0);
  const count = isOpen ? 0 : countOptions();

  const beside = (
    <>
      <ProjectField board={board} />
      <button type="button" class="quiet" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        {count ? `Options (${count} set)` : "Options"}
      </button>
    </>
  );

  return (
    <section class="card new-goal" aria-label="New goal">
      <Form submitLabel="Queue goal" busyLabel="Queuing…" submit={queue} extraControls={beside} draft={DRAFT}>
        <textarea name="text" rows={1} required aria-label="What should be done?" placeholder="What should be done?" />
        <Options isOpen={isOpen} />
      </Form>
    </section>
  );
}

/** Folded options are only hidden, so that they are still sent. */
function Options({ isOpen }: { isOpen: boolean }) {
  return (
    <div class="options" hidden={!isOpen}>
      <Field label="Done when this passes" name="until" placeholder="npm test" />
      <Field label="Work by command, with no model" name="run" placeholder="npx prettier -w ." />
      <Field label="Model" name="model" placeholder="provider/id" />
      <Field label="Cost cap, in dollars" name="maxCost" placeholder="From your settings" />
      <Field label="Priority" name="priority" placeholder="low, normal, high or urgent" />
      <Field label="Plan" name="plan" placeholder="auto, always, never or review" />
      <Checkbox label="Leave out uncommitted work" name="clean" />
    </div>
  );
}
