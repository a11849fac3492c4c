import type { ToolGate } from "../../agent/tools/call.ts";
import { nextStep } from "../../base/next-step.ts";
import { truncateMiddle } from "../../base/text.ts";
import { formatCount } from "../../base/units.ts";
import {
  type Approval,
  findOrRequestApproval,
  hashToolCall,
  markApprovalsUsed,
} from "../../state/approvals/approvals.ts";
import { Halt } from "../../state/queue/ending.ts";
import { listGoalsSharingCaps } from "../../state/queue/revisions.ts";
import { countEvents } from "../../state/trace/log.ts";
import { createGoalHooks } from "../goal-hooks.ts";
import type { LeasedGoal } from "../leased-goal.ts";
import type { GoalWriter } from "./goal-writer.ts";

/** Creates the `gate` port, which holds a goal's permission rules, hooks, approvals and cap on tool calls. */
export function createToolGate({ store, goal, paths }: LeasedGoal, { write, redact }: GoalWriter): ToolGate {
  const { settings, limits } = goal.spec;
  const { permissions } = settings;
  let calls = [goal, ...listGoalsSharingCaps(store, goal)].reduce(
    (sum, { id }) => sum + countEvents(store, id, "tool.finished"),
    0,
  );

  return {
    permissions,
    hooks: createGoalHooks(goal, paths),

    approval(proposal, reason) {
      const request = {
        binding: hashToolCall(proposal),
        shown: redact(proposal),
        lifetimeMs: permissions.approvalLifetime,
      };
      const approval = write(() => findOrRequestApproval(store, goal.id, request));
      if (approval.status === "pending") throw approvalHalt(approval, reason ?? "approval");
      return approval;
    },

    useApprovals: (ids, alongside) =>
      write(() => {
        markApprovalsUsed(store, ids);
        alongside?.();
      }),

    countCall() {
      if (calls++ < limits.maxToolCalls) return;
      throw new Halt({
        status: "failed",
        reason: "budget",
        message: `It has reached the cap of ${formatCount(limits.maxToolCalls, "tool call")}.`,
        nextSteps: [nextStep("To go on", "retry", goal.id, { maxToolCalls: limits.maxToolCalls * 2 })],
      });
    },
  };
}

function approvalHalt({ id, tool, args, why }: Approval, reason: "approval" | "plan_review"): Halt {
  const message =
    reason === "plan_review"
      ? "Its plan is ready for you."
      : `It asks to call ${tool} ${truncateMiddle(JSON.stringify(args), 300)}, as ${why}.`;
  const nextSteps = [nextStep("To approve it", "approve", id), nextStep("To deny it", "deny", id)];
  return new Halt({ status: "blocked", reason, message, nextSteps });
}
