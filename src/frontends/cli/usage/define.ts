import type { Command } from "commander";

/** Defines subcommands of one parent. */
export const definer = (parent: Command) => (usage: string, description: string) =>
  parent.command(usage).description(description);
