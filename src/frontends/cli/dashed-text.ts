import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";

export const DASH_HINT = 'To give text that starts with a dash, put it last, after --, as in: goal -- "-v is ignored"';

/**
 * Refuses goal text that starts with a dash. Commander would parse "-v is ignored" as options, and "-V is wrong" would
 * print the version and succeed.
 */
export function refuseDashedText(program: Command, args: string[]): void {
  const end = args.indexOf("--");
  const text = args
    .slice(0, end < 0 ? undefined : end)
    .find((arg, index) => /^-(\S?|-[^\s=]*)\s/.test(arg) && !takesValue(program, args[index - 1]));
  if (text) throw new UserError(`${JSON.stringify(text.slice(0, 60))} would be read as an option. ${DASH_HINT}`);
}

const takesValue = (command: Command, flag: string | undefined): boolean =>
  flag !== undefined &&
  (command.options.some(({ required, short, long }) => required && (flag === short || flag === long)) ||
    command.commands.some((subcommand) => takesValue(subcommand, flag)));
