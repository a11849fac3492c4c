import { type ApprovalDecision, decideApproval, requireApproval } from "../../../operations/goals/approve.ts";
import type { Approval } from "../../../state/approvals/approvals.ts";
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

/** Asks the user who is following a goal to decide an approval. Returns false if it is left undecided. */
export async function promptForApproval({ app, caller }: CommandContext, approval: Approval): Promise<boolean> {
  const always = approval.rules.length ? `\n  a  always, in every project: allow ${describeRules(approval)}` : "";
  const choice = (
    await askLine(
      `\n${describeApproval(approval)}\n  y  this once${always}\n  n  no\nYour answer, or Enter to leave it for later:`,
    )
  ).toLowerCase();

  const { status } = requireApproval(app.store, approval.id);
  if (status !== "pending") {
    caller.warn(`Approval ${approval.id} ${status === "expired" ? "has expired" : `was ${status}`} in the meantime.`);
    return status !== "expired";
  }

  const decision = await readDecision(choice, Boolean(always));
  if (decision) await decideApproval(app, caller, approval.id, decision);
  return decision !== undefined;
}

async function readDecision(choice: string, offersAlways: boolean): Promise<ApprovalDecision | undefined> {
  if (/^y(es)?$/.test(choice)) return { status: "approved" };
  if (offersAlways && /^a(lways)?$/.test(choice)) return { status: "approved", always: true };
  if (/^no?$/.test(choice)) return { status: "denied", message: await askLine("Why not? The model is told:") };
  return undefined;
}
