import type { Command } from "commander";
import { packageVersion } from "../../base/package-files.ts";
import { defineAdminCommands } from "./usage/admin.ts";
import { defineEvalCommands } from "./usage/evals.ts";
import { defineGoalCommands, EXAMPLES } from "./usage/goals.ts";
import { defineLearningCommands } from "./usage/learnings.ts";
import { defineResultCommands } from "./usage/results.ts";
import { defineScheduleCommands } from "./usage/schedules.ts";

/** Adds every command to `program`. `npm run docs` generates the manual's commands page from these definitions. */
export function defineCommands(program: Command): Command {
  program
    .name("goal")
    .usage('"<what to do>" [options]\n       goal <command> [options]')
    .description("Queue a goal, walk away, come back to a verified branch.")
    .version(packageVersion())
    .option("--json", "print exactly one JSON value on stdout; progress and warnings go to stderr")
    .option("-C <folder>", "use the git repository around this folder, or the folder itself if there is none")
    .addHelpText("after", EXAMPLES);

  defineGoalCommands(program.commandsGroup("Goals:"));
  defineScheduleCommands(program);
  defineResultCommands(program.commandsGroup("Results:"));
  defineLearningCommands(program.commandsGroup("Learning and measuring:"));
  defineEvalCommands(program);
  defineAdminCommands(program.commandsGroup("Setup and maintenance:"));
  return program;
}
