import { useState } from "preact/hooks";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { post } from "../../api.ts";
import { Checkbox, Field, Form, type FormValues } from "../../components/forms.tsx";
import { navigate } from "../../router.ts";

async function queue(values: FormValues): Promise<void> {
  const { id } = await post<GoalView>("goals", { ...values, project: values.project?.trim() });
  navigate(`/goals/${id}`);
}

export function NewGoalForm({ projects }: { projects: string[] }) {
  // The default project is chosen once. The list's order changes as goals run, and the field must not change while the
  // user types.
  const [project] = useState(projects[0]);
  const [hasOptions, setOptions] = useState(false);

  const beside = (
    <>
      <Field
        label="Project"
        name="project"
        list="projects"
        defaultValue={project}
        placeholder="A project's full path"
        required
      />
      <button type="button" class="quiet" aria-expanded={hasOptions} onClick={() => setOptions(!hasOptions)}>
        Options
      </button>
    </>
  );

  return (
    <section class="card new-goal" aria-label="New goal">
      <Form submitLabel="Queue goal" busyLabel="Queuing…" submit={queue} extraControls={beside}>
        <textarea name="text" rows={1} required aria-label="What should be done?" placeholder="What should be done?" />
        {hasOptions && <Options />}
      </Form>
      <datalist id="projects">
        {projects.map((path) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </section>
  );
}

function Options() {
  return (
    <div class="options">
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
