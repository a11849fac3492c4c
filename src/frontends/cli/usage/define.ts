import type { Command, CommandOptions } from "commander";

/**
 * Returns a function that adds a subcommand to `parent`. The summary appears in the parent's list of commands. The
 * details follow it in the subcommand's own help and in the manual.
 */
export function subcommandsOf(parent: Command) {
  return (usage: string, summary: string, details = "", options?: CommandOptions): Command =>
    parent
      .command(usage, options)
      .summary(summary)
      .description(`${summary.charAt(0).toUpperCase()}${summary.slice(1)}. ${details}`.trim());
}
