import { UserError } from "../errors.ts";
import type { Warn } from "../next-step.ts";
import { findNearestName, normalizeName } from "../suggest.ts";
import { formatRule, type PermissionRule } from "./permission-rule.ts";

/** The tools that exist without a module or an MCP server. `network` and `agent_tool` exist only as names for rules. */
export const BUILT_IN_TOOLS = [
  ...["read_file", "list_files", "search", "write_file", "edit_file", "run_command", "fetch_url", "load_skill"],
  ...[
    "run_checks",
    "rewrite",
    "ask_user",
    "remember",
    "suggest_goal",
    "delegate",
    "submit_plan",
    "submit_review",
    "submit_learnings",
    "network",
    "agent_tool",
  ],
];

/** The names that other coding agents use for these tools. People copy rules from those agents' settings. */
const OTHER_AGENTS_NAMES = new Map([
  ["Bash", "run_command"],
  ["Shell", "run_command"],
  ["Read", "read_file"],
  ["Write", "write_file"],
  ["Edit", "edit_file"],
  ["Grep", "search"],
  ["Glob", "list_files"],
  ["WebFetch", "fetch_url"],
]);

/**
 * Checks a tool name in a rule or hook, which would never apply if the tool does not exist. A misspelt name is an
 * error. Any other unknown name is only a warning, because a program that embeds the daemon can add its own tools.
 */
export function checkToolName(name: string, where: string, hasModules: boolean, warn: Warn): void {
  if (BUILT_IN_TOOLS.includes(name) || name.includes("*") || /^mcp__.+__./.test(name)) return;

  const suggestion = name.startsWith("mcp__")
    ? `${name.replace(/_+$/, "")}__*`
    : (OTHER_AGENTS_NAMES.get(name) ??
      (hasModules
        ? BUILT_IN_TOOLS.find((tool) => normalizeName(tool) === normalizeName(name))
        : findNearestName(name, BUILT_IN_TOOLS)));
  if (suggestion) throw new UserError(`${where} names "${name}", which is not a tool. Did you mean "${suggestion}"?`);
  if (!hasModules)
    warn(`${where} names "${name}", which is not a built-in tool. To match a command, write "run_command(${name} *)".`);
}

/** Checks a deny or ask rule for another program's pattern syntax. Such a rule would allow what it is meant to stop. */
export function checkRestriction(rule: PermissionRule, where: string, warn: Warn): void {
  const { tool, pattern = "" } = rule;
  const named = `${where} has "${formatRule(rule)}"`;

  if (/^(read|write|edit)_file$/.test(tool) && /^(\.{1,2}|~)?\/|\/$/.test(pattern)) {
    throw new UserError(
      `${named}, which would not hold. Write a file's path from the project's root, such as "${tool}(private/*)" for a folder.`,
    );
  }
  // Scripts and tasks can have colons in their names, so this may be intended and is only a warning.
  if (tool === "run_command" && pattern.endsWith(":*") && !/\brun \S+$/.test(pattern))
    warn(
      `${named}, which matches only a command with that colon. For any arguments, write "${tool}(${pattern.slice(0, -2)}*)".`,
    );
}
