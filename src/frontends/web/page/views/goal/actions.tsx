import { formatCount } from "../../../../../base/units.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import { isActive, isPostponed } from "../../../../../state/queue/goal.ts";
import { post } from "../../api.ts";
import { ActionButton, Checkbox, DialogButton, Field, type FormValues } from "../../components/forms.tsx";
import { showToast } from "../../components/toasts.tsx";
import { CommentReminder, queueRevision } from "./comments.tsx";
import { queueAndOpen } from "./words.tsx";

const CAP_LABELS = {
  maxSteps: "Cap on model calls",
  maxToolCalls: "Cap on tool calls",
  maxTokens: "Cap on tokens",
  timeout: "Time limit",
};

export const mayRevise = ({ status, changed, answer, review, revisedBy }: GoalView) =>
  status === "done" && Boolean(changed || answer) && review !== "discarded" && !revisedBy;

/** The buttons for a goal in its current status. The server checks each action again. */
export function Actions({ goal }: { goal: GoalView }) {
  const { id, status, reason, review, changed } = goal;
  const isAsking = goal.approvals.some((each) => each.status === "pending") || reason === "question";
  const isDone = status === "done";
  const isEnded = !isActive(goal) && status !== "blocked";
  const mayRetry = isPostponed(goal) || (!isActive(goal) && !isDone && !isAsking);
  const mayApply = changed && !isActive(goal) && !isAsking && !review;

  // A note or an answer that was not sent in time shows up again as the revision or the hint.
  const draft = `goal ${id}`;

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
      <NoteButton goal={goal} draft={draft} isEnded={isEnded} />
      {!isEnded && <ActionButton label="Cancel goal" act={act("cancel", "Cancelled.")} />}
      {isEnded && !review && (changed || status === "failed") && (
        <DialogButton
          label="Discard"
          title="Discard this result"
          submitLabel="Discard result"
          submit={act("discard", "Discarded.")}
          draft={`discard ${id}`}
        >
          <p>Its branch is deleted, and the diff stays readable.</p>
          <Field label="Why? Later goals can learn from it (optional)" name="why" rows={2} />
        </DialogButton>
      )}
      {mayRevise(goal) && (
        <DialogButton
          label="Revise"
          title="Have this result changed"
          submitLabel="Queue revision"
          submit={({ text }) => queueRevision(id, text)}
          draft={draft}
        >
          <Field label="What should change?" name="text" rows={3} required />
          <CommentReminder id={id} />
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
          title={goal.run ? "Run its command again" : "Go on from its best work"}
          submitLabel="Queue again"
          isPrimary
          submit={({ text, ...options }) => act("retry", "Queued again.")({ ...options, note: text })}
          draft={draft}
        >
          {goal.run ? <div class="code">{goal.run}</div> : <Field label="A hint (optional)" name="text" rows={3} />}
          <div class="options">
            {(!goal.run || maxCost) && (
              <Field
                label="Cost cap, in dollars"
                name="maxCost"
                defaultValue={maxCost?.toString()}
                placeholder={String(goal.limits.maxCostUsd)}
              />
            )}
            {Object.entries(CAP_LABELS).map(
              ([name, label]) =>
                name in otherCaps && (
                  <Field key={name} label={label} name={name} defaultValue={String(otherCaps[name])} />
                ),
            )}
            {!goal.run && <Field label="Model" name="model" placeholder={goal.model ?? "provider/id"} />}
          </div>
        </DialogButton>
      )}
    </div>
  );
}

/** If the goal ends while a note is being typed, the dialog stays open, and offers what can still be done with the text. */
function NoteButton({ goal, draft, isEnded }: { goal: GoalView; draft: string; isEnded: boolean }) {
  const { id, status, run } = goal;
  const asNote = {
    title: "Tell the agent something",
    submitLabel: "Send note",
    submit: (values: FormValues) => post(`goals/${id}/note`, values).then(() => showToast("Noted.")),
  };
  const asRevision = {
    title: "The goal is done, so a note is too late",
    submitLabel: "Queue it as a revision",
    submit: (values: FormValues) => queueAndOpen(`goals/${id}/revise`, values),
  };
  const asHint = {
    title: "The goal has ended, so a note is too late",
    submitLabel: "Retry with it as a hint",
    submit: ({ text }: FormValues) => post(`goals/${id}/retry`, { note: text }),
  };
  const late = status === "done" ? asRevision : asHint;

  return (
    <DialogButton label="Add a note" isHidden={isEnded || Boolean(run)} draft={draft} {...(isEnded ? late : asNote)}>
      <Field label={isEnded ? "Your text" : "It is read at the agent's next step"} name="text" rows={3} required />
    </DialogButton>
  );
}
