import {
  escapeWildcards,
  formatRule,
  matchesWildcard,
  type PermissionRule,
  type Risk,
} from "../../base/config/permission-rule.ts";
import type { Permissions } from "../../base/config/settings.ts";
import { isSecretFile } from "../../workspace/snapshot/secret-files.ts";

/** Something that a call acts on: a path, a URL, or one simple command of a shell script. */
export interface ActionTarget {
  /** The text that an allow rule has to match. */
  text: string;
  /** Other spellings of the same target. A deny or ask rule applies if it matches `text` or any of these. */
  spellings?: string[];
}

/** What a tool call would do. */
export interface ToolAction {
  tool: string;
  risk: Risk;
  targets: ActionTarget[];
  /** Some targets cannot be known in advance, such as a command whose name is in a variable. */
  isOpaque?: boolean;
  /** The command asks for network access. Rules refer to this as the tool `network`. */
  needsNetwork?: boolean;
  /** The user has not given this MCP tool a risk class, so it needs approval in every mode. */
  isUnrated?: boolean;
  /** The secret files among the targets. */
  secretFiles?: string[];
}

export interface PolicyDecision {
  verdict: "allow" | "ask" | "deny";
  why: string;
}

/** The risk classes that run without approval in each mode. */
const ALLOWED_BY_MODE: Record<Permissions["mode"], Risk[]> = {
  "read-only": ["read_only"],
  ask: ["read_only"],
  default: ["read_only", "internal_draft"],
  auto: ["read_only", "internal_draft", "internal_write", "external_communication"],
};

export const mayRunUnasked = (risk: Risk) => ALLOWED_BY_MODE.auto.includes(risk);

/**
 * Decides whether a call may run. Deny rules come first, then ask rules, then allow rules, and then the mode's default.
 * The read-only mode is the exception: it denies writes whatever the rules say.
 */
export function authorise(action: ToolAction, permissions: Permissions): PolicyDecision {
  const { tool, risk, targets, isOpaque, needsNetwork } = action;
  const { mode } = permissions;
  const rulesFor = (rules: PermissionRule[], ...names: string[]) =>
    rules.filter((rule) => names.some((name) => matchesWildcard(rule.tool, name)));
  const names = needsNetwork ? [tool, "network"] : [tool];

  const findRestriction = (verdict: "deny" | "ask"): PolicyDecision | undefined => {
    const rules = rulesFor(permissions[verdict], ...names);
    const texts = targets.flatMap(({ text, spellings = [] }) => [text, ...spellings]);
    const rule = rules.find(
      ({ pattern }) => pattern === undefined || texts.some((text) => matchesWildcard(pattern, text)),
    );
    if (rule) return { verdict, why: `the ${verdict} rule ${formatRule(rule)} covers it` };
    return isOpaque && rules.length
      ? { verdict, why: `${verdict} rules apply, and what it runs is not written out plainly` }
      : undefined;
  };

  const denial = findRestriction("deny");
  const secret = action.secretFiles?.find((path) => !isSecretFileAllowed(path, permissions));
  if (denial) return denial;
  if (secret) return { verdict: "deny", why: `${secret} may hold secrets, so it is off limits` };
  if (mode === "read-only" && risk !== "read_only") return { verdict: "deny", why: "the mode is read-only" };

  const askRule = findRestriction("ask");
  if (askRule) return askRule;

  const allowRules = rulesFor(permissions.allow, needsNetwork ? "network" : tool);
  const covers = ({ text }: ActionTarget) => allowRules.some(({ pattern = "*" }) => matchesWildcard(pattern, text));
  if (
    allowRules.some(({ pattern }) => pattern === undefined) ||
    (!isOpaque && targets.length && targets.every(covers))
  ) {
    return { verdict: "allow", why: "an allow rule covers it" };
  }

  if (needsNetwork) return { verdict: "ask", why: "it wants the network" };
  if (action.isUnrated) return { verdict: "ask", why: "your settings give this tool no risk class" };
  if (ALLOWED_BY_MODE[mode].includes(risk)) return { verdict: "allow", why: `the ${mode} mode allows ${risk}` };
  return { verdict: "ask", why: `the ${mode} mode needs your approval for ${risk}` };
}

/** Whether an allow rule names this secret file. A broad rule such as `write_file(src/*)` does not count. */
export function isSecretFileAllowed(path: string, { allow }: Permissions): boolean {
  // A pattern names a secret file if it still looks like one when its wildcards are filled in, as `*.pem` does.
  return allow.some(
    ({ pattern }) =>
      pattern === path ||
      (pattern &&
        matchesWildcard(pattern, path) &&
        ["", "x"].some((fill) => isSecretFile(pattern.replaceAll("*", fill)))),
  );
}

/** The narrowest allow rules that would permit this action. Empty if no allow rule could. */
export function suggestAllowRules(action: ToolAction, permissions: Permissions): PermissionRule[] {
  const tool = action.needsNetwork ? "network" : action.tool;
  // A saved rule is trimmed when it is read back, so test it in that form.
  const rules = action.targets.length
    ? action.targets.map(({ text }) => ({ tool, pattern: escapeWildcards(text).trim() }))
    : [{ tool, pattern: undefined }];
  const isEnough = authorise(action, { ...permissions, allow: [...permissions.allow, ...rules] }).verdict === "allow";
  // For a command without targets, the only possible rule would allow every command, so none is suggested.
  return isEnough && (action.targets.length || action.tool !== "run_command") ? rules : [];
}
