import { UserError } from "../errors.ts";

export const RISKS = [
  ...["read_only", "internal_draft", "internal_write", "external_communication"],
  ...["financial_action", "legal_or_regulated", "destructive_action", "privileged_action"],
] as const;
export type Risk = (typeof RISKS)[number];

export const PERMISSION_MODES = ["read-only", "ask", "default", "auto"] as const;
export type PermissionMode = (typeof PERMISSION_MODES)[number];

/** A rule is written as `tool` or `tool(pattern)`. In both parts `*` matches anything, and `\*` matches a star. */
export interface PermissionRule {
  tool: string;
  pattern: string | undefined;
}

export function parseRule(text: unknown): PermissionRule {
  const [, tool, pattern] = /^([\w*-]+)\s*(?:\((.*)\))?$/s.exec(typeof text === "string" ? text.trim() : "") ?? [];
  if (!tool)
    throw new UserError(`${JSON.stringify(text)} is not a rule, such as fetch_url or "run_command(git push*)"`);
  return { tool, pattern: pattern?.trim() };
}

/**
 * Parses one or more rules, separated by commas, semicolons or line breaks. Separators inside parentheses are literal.
 */
export function parseRules(text: unknown): PermissionRule[] {
  if (typeof text !== "string") return [parseRule(text)];

  const items = [""];
  let depth = 0;
  let hasClosed = false;
  for (const character of text) {
    const isSeparator = depth === 0 && (/[,;\n]/.test(character) || (hasClosed && /\s/.test(character)));
    if (isSeparator) items.push("");
    else items[items.length - 1] += character;
    depth += character === "(" ? 1 : character === ")" ? -1 : 0;
    hasClosed = character === ")";
  }

  // A pattern may hold an unbalanced parenthesis. The split above is then wrong, so the text counts as one rule.
  const rules = items.filter((item) => item.trim());
  if (depth === 0 && rules.length > 1) return rules.map(parseRule);
  if (depth !== 0 && /\)\s*[,;]\s*[\w*-]+\(/.test(text))
    throw new UserError(`${JSON.stringify(text)} looks like several rules. Put each on a line of its own, after "- "`);
  return [parseRule(rules.length === 1 ? rules[0] : text)];
}

/** Whether the rule still parses as one rule once it is written out. A rule made from a model's command may not. */
export function isRuleWritable(rule: PermissionRule): boolean {
  try {
    return parseRules(formatRule(rule)).length === 1;
  } catch {
    return false;
  }
}

export const formatRule = ({ tool, pattern }: PermissionRule) => (pattern === undefined ? tool : `${tool}(${pattern})`);

export const escapeWildcards = (text: string) => text.replace(/[\\*]/g, "\\$&");

/**
 * Matches text against a pattern with `*` wildcards. It uses no regular expression, so many stars cannot make it slow.
 */
export function matchesWildcard(pattern: string, text: string): boolean {
  const pieces = [""];
  for (const [token = "", escaped] of pattern.matchAll(/\\([\\*])|./gs)) {
    if (token === "*") pieces.push("");
    else pieces[pieces.length - 1] += escaped ?? token;
  }

  const [first = "", ...middle] = pieces;
  const last = middle.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;

  let at = first.length;
  for (const piece of middle) {
    at = text.indexOf(piece, at);
    if (at < 0) return false;
    at += piece.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}
