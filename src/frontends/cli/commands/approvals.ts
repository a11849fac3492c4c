import { type ApprovalDecision, decideApproval } from "../../../operations/goals/approve.ts";
import { type Approval, findApproval } from "../../../state/approvals/approvals.ts";
import type { CommandContext } from "../context.ts";
import { describeApproval, describeRules } from "../render/approval.ts";
import { askLine } from "../terminal.ts";

async function decide(context: CommandContext, id: string, given: ApprovalDecision): Promise<void> {
  const approval = await decideApproval(context.app, context.caller, id, given);
  const word = given.status === "approved" ? "Approved" : "Denied";
  await context.print(
    approval,
    () => `${word}. Goal ${approval.goalId} goes on; follow it with: goal wait ${approval.goalId}`,
  );
}

export const approve = (context: CommandContext, id: string, { always }: { always?: boolean }) =>
  decide(context, id, { status: "approved", always });

export const deny = (context: CommandContext, id: string, message: string | undefined) =>
  decide(context, id, { status: "denied", message });

/** Asks the person who is following a goal. Says whether they answered; if not, the question stays open. */
export async function promptForApproval({ app, caller }: CommandContext, approval: Approval): Promise<boolean> {
  const always = approval.rules.length ? `\n  a  always, in every project: allow ${describeRules(approval)}` : "";
  const choice = (
    await askLine(
      `\n${describeApproval(approval)}\n  y  this once${always}\n  n  no\nYour answer, or Enter to leave it for later:`,
    )
  ).toLowerCase();

  const status = findApproval(app.store, approval.id)?.status;
  if (status !== "pending") {
    caller.warn(`Approval ${approval.id} ${status === "expired" ? "has expired" : `was ${status}`} in the meantime.`);
    return status !== "expired";
  }

  if (/^y(es)?$/.test(choice)) await decideApproval(app, caller, approval.id, { status: "approved" });
  else if (always && /^a(lways)?$/.test(choice))
    await decideApproval(app, caller, approval.id, { status: "approved", always: true });
  else if (/^no?$/.test(choice))
    await decideApproval(app, caller, approval.id, {
      status: "denied",
      message: await askLine("Why not? The model is told:"),
    });
  else return false;
  return true;
}
