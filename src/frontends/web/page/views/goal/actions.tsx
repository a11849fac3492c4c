import { formatCount } from "../../../../../base/units.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { isActive, isPostponed } from "../../../../../state/queue/goal.ts";
import { post } from "../../api.ts";
import { ActionButton, Checkbox, DialogButton, Field, type FormValues } from "../../components/forms.tsx";
import { showToast } from "../../components/toasts.tsx";
import { queueAndOpen } from "./words.tsx";

const CAP_LABELS = {
  maxSteps: "Cap on model calls",
  maxToolCalls: "Cap on tool calls",
  maxTokens: "Cap on tokens",
  timeout: "Time limit",
};

/** The buttons for a goal in its current status. The server checks each action again. */
export function Actions({ goal }: { goal: GoalView }) {
  const { id, status, reason, review, changed } = goal;
  const isAsking = goal.approvals.some((each) => each.status === "pending") || reason === "question";
  const isDone = status === "done";
  const isEnded = !isActive(goal) && status !== "blocked";
  const mayRetry = isPostponed(goal) || (!isActive(goal) && !isDone && !isAsking);
  const mayApply = changed && !isActive(goal) && !isAsking && !review;
  const mayRevise = isDone && (changed || goal.answer) && review !== "discarded" && !goal.revisedBy;

  // A goal that stopped at a cap suggests a higher one.
  const { maxCost, ...otherCaps } = goal.nextSteps.find(({ action }) => action === "retry")?.options ?? {};

  const act = (verb: string, news: string) => (body?: FormValues) =>
    post(`goals/${id}/${verb}`, body).then(() => showToast(news));

  async function apply({ skip }: FormValues): Promise<void> {
    const { files } = await post<{ files: string[] }>(`goals/${id}/apply`, { partial: !isDone, verify: !skip });
    showToast(files.length ? `Applied to ${formatCount(files.length, "file")}.` : "Your files were that way already.");
  }

  return (
    <div class="buttons">
      {!isEnded && (
        <DialogButton
          label="Add a note"
          title="Tell the agent something"
          submitLabel="Send note"
          submit={act("note", "Noted.")}
        >
          <Field label="It is read at the agent's next step" name="text" rows={3} required />
        </DialogButton>
      )}
      {!isEnded && <ActionButton label="Cancel goal" act={act("cancel", "Cancelled.")} />}
      {isEnded && !review && (changed || status === "failed") && (
        <DialogButton
          label="Discard"
          title="Discard this result"
          submitLabel="Discard result"
          submit={act("discard", "Discarded.")}
        >
          <p>Its branch is deleted, and the diff stays readable.</p>
          <Field label="Why? Later goals can learn from it (optional)" name="why" rows={2} />
        </DialogButton>
      )}
      {mayRevise && (
        <DialogButton
          label="Revise"
          title="Have this result changed"
          submitLabel="Queue revision"
          submit={(values) => queueAndOpen(`goals/${id}/revise`, values)}
        >
          <Field label="What should change?" name="text" rows={3} required />
        </DialogButton>
      )}
      {mayApply && isDone && (
        <DialogButton
          label="Refresh"
          title="Move it onto today's files"
          submitLabel="Queue refresh"
          submit={() => queueAndOpen(`goals/${id}/refresh`)}
        >
          <p>
            The change is merged with your files as they are now, and verified again. A model is needed only if that
            fails.
          </p>
        </DialogButton>
      )}
      {mayApply && (
        <DialogButton
          label={isDone ? "Apply" : "Apply best work"}
          title={isDone ? "Apply this change" : "Apply work that is not done"}
          submitLabel="Apply to my files"
          busyLabel="Checking and applying…"
          isPrimary={isDone}
          submit={apply}
        >
          <p>
            The change is checked together with today's files in <code>{goal.project}</code>, and then merged into them.
            Nothing is staged or committed, and you can undo it.
          </p>
          <Checkbox label="Skip the checks" name="skip" />
        </DialogButton>
      )}
      {review === "applied" && <ActionButton label="Undo apply" act={act("undo", "Taken out of your files.")} />}
      {mayRetry && (
        <DialogButton
          label="Retry"
          title="Go on from its best work"
          submitLabel="Queue again"
          isPrimary
          submit={act("retry", "Queued again.")}
        >
          <Field label="A hint (optional)" name="note" rows={3} />
          <div class="options">
            <Field
              label="Cost cap, in dollars"
              name="maxCost"
              defaultValue={maxCost?.toString()}
              placeholder={String(goal.limits.maxCostUsd)}
            />
            {Object.entries(CAP_LABELS).map(
              ([name, label]) =>
                name in otherCaps && (
                  <Field key={name} label={label} name={name} defaultValue={String(otherCaps[name])} />
                ),
            )}
            <Field label="Model" name="model" placeholder={goal.model ?? "provider/id"} />
          </div>
        </DialogButton>
      )}
    </div>
  );
}
