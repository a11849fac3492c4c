import { type Approval, bindingOf, seekApproval, useApprovals } from "../approvals/approvals.ts";
import { counted } from "../config/units.ts";
import { hookRunner } from "../policy/hooks.ts";
import { Halt } from "../queue/ending.ts";
import type { Goal } from "../queue/goal.ts";
import { clip } from "../sandbox/output.ts";
import type { Authority } from "../tools/call.ts";
import { countEvents } from "../trace/log.ts";
import type { Assignment, Records } from "./records.ts";

export const hooksOf = ({ id, text, project, spec }: Goal) =>
  hookRunner(spec.settings.hooks, { id, text, project }, spec.env);

/** The `authority` port: a goal's rules, hooks, approvals and cap on tool calls. */
export function authorityOf({ goal, store }: Assignment, { write, redact }: Records): Authority {
  const { settings, limits } = goal.spec;
  const { permissions } = settings;
  let calls = countEvents(store, goal.id, "tool.finished");

  return {
    permissions,
    hooks: hooksOf(goal),

    approval(proposal, reason) {
      const ask = { binding: bindingOf(proposal), shown: redact(proposal), lifetimeMs: permissions.approvalLifetime };
      const approval = write(() => seekApproval(store, goal.id, ask));
      if (approval.status === "pending")
        throw new Halt({ status: "blocked", reason: reason ?? "approval", message: question(approval, reason) });
      return approval;
    },

    use: (ids, alongside) =>
      write(() => {
        useApprovals(store, ids);
        alongside?.();
      }),

    checkCap() {
      if (calls++ < limits.maxToolCalls) return;
      const message = `It has reached the cap of ${counted(limits.maxToolCalls, "tool call")}. To go on: goal retry ${goal.id} --max-tool-calls ${limits.maxToolCalls * 2}`;
      throw new Halt({ status: "failed", reason: "budget", message });
    },
  };
}

function question({ id, tool, args, why }: Approval, reason?: "plan_review"): string {
  if (reason)
    return `Its plan is ready for you. Answer with: goal approve ${id}, or goal deny ${id} ["what to change"]`;
  return `It asks to call ${tool} ${clip(JSON.stringify(args), 300)}, as ${why}. Answer with: goal approve ${id}, or goal deny ${id} ["why"]`;
}
