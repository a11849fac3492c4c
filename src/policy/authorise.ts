export type Risk =
  | "read_only"
  | "internal_draft"
  | "internal_write"
  | "external_communication"
  | "financial_action"
  | "legal_or_regulated"
  | "destructive_action"
  | "privileged_action";

export type Decision = { allowed: true } | { allowed: false; why: string };

/** Reading is free, and so is a draft, which is all that work inside a workspace amounts to. */
export function authorise(tool: { name: string; risk: Risk }): Decision {
  if (tool.risk === "read_only" || tool.risk === "internal_draft") return { allowed: true };
  return { allowed: false, why: `${tool.name} is not allowed: its risk class is ${tool.risk}.` };
}
