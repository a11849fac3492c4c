import { formatRule } from "../../../base/config/permission-rule.ts";
import { escapeInvisible } from "../../../base/escape-invisible.ts";
import type { Approval } from "../../../state/approvals/approvals.ts";

/** Shows every argument of the tool call in full, because the user approves exactly what they see. */
export function describeApproval({ id, tool, risk, args, why }: Approval): string {
  const lines = Object.entries(args).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`,
  );
  return escapeInvisible([`Approval ${id}: ${tool} (${risk}); ${why}`, ...lines].join("\n")).replaceAll(
    "\n",
    "\n    │ ",
  );
}

/** Newlines are escaped, so that a command inside a rule cannot imitate the prompt's choices. */
export const describeRules = ({ rules }: Approval) =>
  escapeInvisible(rules.map(formatRule).join(", ")).replaceAll("\n", "\\n");
