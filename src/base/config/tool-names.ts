import { UserError } from "../errors.ts";
import type { Warn } from "../next-step.ts";
import { findNearestName, normalizeName } from "../suggest.ts";
import { formatRule, type PermissionRule } from "./permission-rule.ts";

/** What a rule or hook can name without a module or an MCP server. `network` and `agent_tool` exist only for rules. */
export const BUILT_IN_TOOLS = [
  ...["read_file", "list_files", "search", "write_file", "edit_file", "run_command", "fetch_url", "load_skill"],
  ...["ask_user", "remember", "delegate", "submit_plan", "submit_review", "submit_learnings", "network", "agent_tool"],
];

/** People copy rules from the settings of other coding agents. */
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
 * A rule or hook for a tool that does not exist never applies. A misspelt name is refused. Any other unknown name only
 * gets a warning, since a program that runs the daemon can add tools of its own.
 */
export function checkToolName(name: string, where: string, hasModules: boolean, warn: Warn): void {
  if (BUILT_IN_TOOLS.includes(name) || name.includes("*") || /^mcp__.+__./.test(name)) return;

  const meant = name.startsWith("mcp__")
    ? `${name.replace(/_+$/, "")}__*`
    : (OTHER_AGENTS_NAMES.get(name) ??
      (hasModules
        ? BUILT_IN_TOOLS.find((tool) => normalizeName(tool) === normalizeName(name))
        : findNearestName(name, BUILT_IN_TOOLS)));
  if (meant) throw new UserError(`${where} names "${name}", which is not a tool. Did you mean "${meant}"?`);
  if (!hasModules)
    warn(`${where} names "${name}", which is not a built-in tool. To match a command, write "run_command(${name} *)".`);
}

/** A deny or ask rule whose pattern is written as for another program would let through what it is meant to stop. */
export function checkRestriction(rule: PermissionRule, where: string, warn: Warn): void {
  const { tool, pattern = "" } = rule;
  const named = `${where} has "${formatRule(rule)}"`;

  if (/^(read|write|edit)_file$/.test(tool) && /^(\.{1,2}|~)?\/|\/$/.test(pattern)) {
    throw new UserError(
      `${named}, which would not hold. Write a file's path from the project's root, such as "${tool}(private/*)" for a folder.`,
    );
  }
  // Scripts and tasks have names with colons, so this may be meant as it stands.
  if (tool === "run_command" && pattern.endsWith(":*") && !/\brun \S+$/.test(pattern))
    warn(
      `${named}, which matches only a command with that colon. For any arguments, write "${tool}(${pattern.slice(0, -2)}*)".`,
    );
}
