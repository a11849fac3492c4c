import { createHookRunner } from "../../agent/policy/hooks.ts";
import type { ToolGate } from "../../agent/tools/call.ts";
import { truncateMiddle } from "../../base/text.ts";
import { formatCount } from "../../base/units.ts";
import {
  type Approval,
  findOrRequestApproval,
  hashToolCall,
  markApprovalsUsed,
} from "../../state/approvals/approvals.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { countEvents } from "../../state/trace/log.ts";
import type { GoalWriter, LeasedGoal } from "./goal-writer.ts";

export const createGoalHooks = ({ id, text, project, spec }: Goal) =>
  createHookRunner(spec.settings.hooks, { id, text, project }, spec.env);

/** The `gate` port: a goal's rules, hooks, approvals and cap on tool calls. */
export function createToolGate({ goal, store }: LeasedGoal, { write, redact }: GoalWriter): ToolGate {
  const { settings, limits } = goal.spec;
  const { permissions } = settings;
  let calls = countEvents(store, goal.id, "tool.finished");

  return {
    permissions,
    hooks: createGoalHooks(goal),

    approval(proposal, reason) {
      const ask = {
        binding: hashToolCall(proposal),
        shown: redact(proposal),
        lifetimeMs: permissions.approvalLifetime,
      };
      const approval = write(() => findOrRequestApproval(store, goal.id, ask));
      if (approval.status === "pending")
        throw new Halt({
          status: "blocked",
          reason: reason ?? "approval",
          message: describeApprovalRequest(approval, reason),
        });
      return approval;
    },

    use: (ids, alongside) =>
      write(() => {
        markApprovalsUsed(store, ids);
        alongside?.();
      }),

    checkCap() {
      if (calls++ < limits.maxToolCalls) return;
      const message = `It has reached the cap of ${formatCount(limits.maxToolCalls, "tool call")}. To go on: goal retry ${goal.id} --max-tool-calls ${limits.maxToolCalls * 2}`;
      throw new Halt({ status: "failed", reason: "budget", message });
    },
  };
}

function describeApprovalRequest({ id, tool, args, why }: Approval, reason?: "plan_review"): string {
  if (reason)
    return `Its plan is ready for you. Answer with: goal approve ${id}, or goal deny ${id} ["what to change"]`;
  return `It asks to call ${tool} ${truncateMiddle(JSON.stringify(args), 300)}, as ${why}. Answer with: goal approve ${id}, or goal deny ${id} ["why"]`;
}
