import { type Approval, findApproval } from "../../approvals/approvals.ts";
import { type Answer, answer } from "../../operations/approve.ts";
import type { Door } from "../door.ts";
import { describeCall, describeRules } from "../render/approval.ts";
import { askLine } from "../terminal.ts";

async function reply(door: Door, id: string, given: Answer): Promise<void> {
  const approval = await answer(door.caller, id, given);
  const word = given.status === "approved" ? "Approved" : "Denied";
  await door.answer(
    approval,
    () => `${word}. Goal ${approval.goalId} goes on; follow it with: goal wait ${approval.goalId}`,
  );
}

export const approve = (door: Door, id: string, { always }: { always?: boolean }) =>
  reply(door, id, { status: "approved", always });

export const deny = (door: Door, id: string, message: string | undefined) =>
  reply(door, id, { status: "denied", message });

/** Asks the person who is following a goal. Says whether they answered; if not, the question stays open. */
export async function askHere({ caller }: Door, approval: Approval): Promise<boolean> {
  const always = approval.rules.length ? `\n  a  always, in every project: allow ${describeRules(approval)}` : "";
  const choice = (
    await askLine(
      `\n${describeCall(approval)}\n  y  this once${always}\n  n  no\nYour answer, or Enter to leave it for later:`,
    )
  ).toLowerCase();

  const status = findApproval(caller.store, approval.id)?.status;
  if (status !== "pending") {
    caller.warn(`Approval ${approval.id} ${status === "expired" ? "has expired" : `was ${status}`} in the meantime.`);
    return status !== "expired";
  }

  if (/^y(es)?$/.test(choice)) await answer(caller, approval.id, { status: "approved" });
  else if (always && /^a(lways)?$/.test(choice))
    await answer(caller, approval.id, { status: "approved", always: true });
  else if (/^no?$/.test(choice))
    await answer(caller, approval.id, { status: "denied", message: await askLine("Why not? The model is told:") });
  else return false;
  return true;
}
