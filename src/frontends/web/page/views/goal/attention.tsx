import { formatRule } from "../../../../../base/config/permission-rule.ts";
import { escapeInvisible } from "../../../../../base/escape-invisible.ts";
import type { Approval } from "../../../../../state/approvals/approvals.ts";
import { awaitsApproval } from "../../../../../state/queue/goal.ts";
import { formatCommand, type PublicGoal } from "../../../../next-steps.ts";
import { needsTerminal } from "../../../next-steps.ts";
import { post } from "../../api.ts";
import { ActionButton, DialogButton, Field, Form } from "../../components/forms.tsx";
import { Badge, TONES } from "../../components/indicators.tsx";
import { Prose } from "../../components/text.tsx";
import { humanise } from "../../format.ts";
import { PlanReview } from "./plan-review.tsx";

/** Shows the goal's approval request or question, or else the message that explains its status. */
export function Attention({ goal }: { goal: PublicGoal }) {
  const { id, status, reason, explanation, nextSteps } = goal;
  const approval = awaitsApproval(goal) && goal.approvals.find((each) => each.status === "pending");
  if (approval && reason === "plan_review") return <PlanReview key={approval.id} approval={approval} />;
  if (approval) return <ApprovalRequest key={approval.id} approval={approval} />;

  if (goal.interrupted)
    return (
      <p class="callout warn">
        <Prose text="The process that ran this goal has stopped. It goes on from where it was after `goal daemon start`." />
      </p>
    );
  if (goal.discardReason) return <p class="callout muted">It was discarded, with the reason: {goal.discardReason}</p>;

  if (reason === "question" || reason === "no_progress") {
    return (
      <section class="card attention">
        <h2>{reason === "question" ? "It has a question" : "It is stuck"}</h2>
        <p class="lines">
          <Prose text={explanation.replace(/^It asks: /, "")} />
        </p>
        <Form submitLabel="Send answer" submit={(body) => post(`goals/${id}/answer`, body)} draft={`goal ${id}`}>
          <Field label="Your answer" name="text" rows={2} required />
        </Form>
      </section>
    );
  }

  if (!explanation || goal.review || goal.branch) return null;
  const commands = nextSteps.filter(needsTerminal).map((step) => `${step.purpose}: \`${formatCommand(step)}\``);
  return (
    <p class={`callout ${TONES[status]}`}>
      <Prose text={[explanation, ...commands].join("\n")} />
      {goal.after && reason === "dependency" && <a href={`/goals/${goal.after}`}> Go to goal {goal.after}</a>}
    </p>
  );
}

function ApprovalRequest({ approval: { id, tool, risk, why, args, rules } }: { approval: Approval }) {
  const approve = (always = false) => post(`approvals/${id}/approve`, { always });
  const call = <CallArguments value={args} />;

  return (
    <section class="card attention" aria-label="Approval">
      <h2>
        It asks to call <code>{escapeInvisible(tool)}</code> <Badge tone="warn" text={humanise(risk)} />
      </h2>
      <p class="soft">You are asked because {escapeInvisible(why)}.</p>
      {call}
      <div class="buttons">
        <ActionButton label="Approve once" isPrimary act={approve} />
        {rules.length > 0 && (
          <DialogButton
            label="Always allow"
            title="Allow this in every project"
            submitLabel="Add rule and approve"
            submit={() => approve(true)}
          >
            <p>This is added to your settings, and such calls are then made without asking:</p>
            <div class="code">{escapeInvisible(rules.map(formatRule).join("\n"))}</div>
          </DialogButton>
        )}
        <DialogButton
          label="Deny"
          title={`Deny this call of ${tool}`}
          submitLabel="Deny call"
          submit={(body) => post(`approvals/${id}/deny`, body)}
          draft={`approval ${id}`}
        >
          {call}
          <Field label="Why? The model is told (optional)" name="why" rows={2} />
        </DialogButton>
      </div>
    </section>
  );
}

/** Every argument, with nothing cut, folded or hidden. */
function CallArguments({ value }: { value: unknown }) {
  const entries = value && typeof value === "object" ? Object.entries(value) : [];
  if (!entries.length)
    return <div class="code">{escapeInvisible(typeof value === "string" ? value : JSON.stringify(value))}</div>;

  return (
    <dl class="call">
      {entries.map(([name, inner], index) => (
        <div key={name}>
          <dt>{Array.isArray(value) ? index + 1 : escapeInvisible(name)}</dt>
          <dd>
            <CallArguments value={inner} />
          </dd>
        </div>
      ))}
    </dl>
  );
}
