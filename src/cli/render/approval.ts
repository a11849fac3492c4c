import type { Approval } from "../../approvals/approvals.ts";
import { formatRule } from "../../config/rule.ts";

// Shown as escapes, since what a terminal would hide is part of what gets approved.
const visible = (text: string) =>
  text.replace(/[^\P{Cc}\n]|\p{Cf}/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** The whole call, with nothing cut. */
export function describeCall({ id, tool, risk, args, why }: Approval): string {
  const lines = Object.entries(args).map(
    ([name, value]) => `${name}: ${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`,
  );
  return visible([`Approval ${id}: ${tool} (${risk}); ${why}`, ...lines].join("\n")).replaceAll("\n", "\n    │ ");
}

/** On one line, so that a command cannot draw choices of its own. */
export const describeRules = ({ rules }: Approval) => visible(rules.map(formatRule).join(", ")).replaceAll("\n", "\\n");
