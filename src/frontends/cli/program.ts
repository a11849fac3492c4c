import type { Command } from "commander";
import { packageVersion } from "../../base/package-files.ts";
import { defineAdminCommands } from "./usage/admin.ts";
import { defineEvalCommands } from "./usage/evals.ts";
import { defineGoalCommands, EXAMPLES } from "./usage/goals.ts";
import { defineLearningCommands } from "./usage/learnings.ts";
import { defineResultCommands } from "./usage/results.ts";
import { defineScheduleCommands } from "./usage/schedules.ts";

/**
 * Adds the commands to `program`. `npm run docs` generates the manual's commands page from these definitions. Defining
 * all of them takes milliseconds, so the rest are left out if `args` run one of the first group.
 */
export function defineCommands(program: Command, args: string[] = []): Command {
  program
    .name("goal")
    .usage('"<what to do>" [options]\n       goal <command> [options]')
    .description("Queue a goal, walk away, come back to a verified branch.")
    .version(packageVersion())
    .option("--json", "print exactly one JSON value on stdout; progress and warnings go to stderr")
    .option("-C <folder>", "use the git repository around this folder, or the folder itself if there is none")
    .addHelpText("after", EXAMPLES);

  defineGoalCommands(program.commandsGroup("Goals:"));
  if (runsDefinedCommand(program, args)) return program;

  defineScheduleCommands(program);
  defineResultCommands(program.commandsGroup("Results:"));
  defineLearningCommands(program.commandsGroup("Learning and measuring:"));
  defineEvalCommands(program);
  defineAdminCommands(program.commandsGroup("Setup and maintenance:"));
  return program;
}

function runsDefinedCommand(program: Command, args: string[]): boolean {
  if (args.some((arg) => arg === "--help" || arg === "-h")) return false;
  const first = args.find((arg) => arg !== "-d" && arg !== "--detach") ?? "";
  const isGoalText = /^[^-].*\s/.test(first);
  return isGoalText || program.commands.some((command) => command.name() === args[0]);
}
