import { formatRule } from "../../../base/config/permission-rule.ts";
import type { Approval } from "../../../state/approvals/approvals.ts";
import { escapeInvisible } from "../../../state/approvals/escape-invisible.ts";

/** The whole call, with nothing cut. */
export function describeApproval({ id, tool, risk, args, why }: Approval): string {
  const lines = Object.entries(args).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`,
  );
  return escapeInvisible([`Approval ${id}: ${tool} (${risk}); ${why}`, ...lines].join("\n")).replaceAll(
    "\n",
    "\n    │ ",
  );
}

/** On one line, so that a command cannot draw choices of its own. */
export const describeRules = ({ rules }: Approval) =>
  escapeInvisible(rules.map(formatRule).join(", ")).replaceAll("\n", "\\n");
