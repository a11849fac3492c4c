import type { PlannedSubtask } from "../../../../../agent/tools/submit-plan.ts";
import { escapeInvisible } from "../../../../../base/escape-invisible.ts";
import type { Approval } from "../../../../../state/approvals/approvals.ts";
import { post } from "../../api.ts";
import { ActionButton, DialogButton, Field } from "../../components/forms.tsx";
import { Graph } from "./plan.tsx";

/** Shows all of a plan's text, because the user approves exactly what they see. */
export function PlanReview({ approval: { id, args } }: { approval: Approval }) {
  const subtasks = args.subtasks as PlannedSubtask[];

  return (
    <section class="card attention" aria-label="Plan to review">
      <h2>Its plan is ready for you</h2>
      <Graph subtasks={subtasks.map((each) => ({ ...each, dependsOn: each.depends_on }))} />
      <ol class="stack">
        {subtasks.map(({ id, title, instructions, check }) => (
          <li key={id}>
            <h3>
              {escapeInvisible(title)} <span class="soft">{escapeInvisible(id)}</span>
            </h3>
            <p class="lines">{escapeInvisible(instructions)}</p>
            {check && (
              <p class="lines soft">
                Done when this passes: <code>{escapeInvisible(check)}</code>
              </p>
            )}
          </li>
        ))}
      </ol>
      <div class="buttons">
        <ActionButton label="Approve the plan" isPrimary act={() => post(`approvals/${id}/approve`)} />
        <DialogButton
          label="Ask for another"
          title="Turn this plan down"
          submitLabel="Ask for another plan"
          submit={(body) => post(`approvals/${id}/deny`, body)}
          draft={`approval ${id}`}
        >
          <Field label="What should be different? (optional)" name="why" rows={3} />
        </DialogButton>
      </div>
    </section>
  );
}
