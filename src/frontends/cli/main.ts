import { Command, CommanderError } from "commander";
import { errorMessage, nextStepsOf, UserError } from "../../base/errors.ts";
import { findPaths } from "../../base/paths.ts";
import { Halt } from "../../state/queue/ending.ts";
import { explainStoreFault } from "../../state/store/faults.ts";
import { formatMessage } from "../next-steps.ts";
import { DASH_HINT, refuseDashedText } from "./dashed-text.ts";
import { defineCommands } from "./program.ts";
import { coloursFor, sanitise } from "./terminal.ts";

const isJson = process.argv.includes("--json");
let help = "";

// `goal diff 12 | head` closes the pipe early, which is no error.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => process.exit(error.code === "EPIPE" ? process.exitCode : 1));
}

const program = new Command()
  .exitOverride()
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({
    writeOut(text) {
      help += text;
    },
    outputError() {},
  });

// With nothing left to wait for, Node would exit as if the command had succeeded.
const failIfUnfinished = () => fail(new Error("The command stopped before its end."));
process.once("beforeExit", failIfUnfinished);
run().finally(() => process.off("beforeExit", failIfUnfinished));

async function run(): Promise<void> {
  try {
    const args = process.argv.slice(2);
    refuseDashedText(defineCommands(program, args), args);
    await program.parseAsync();
  } catch (error) {
    if (!(error instanceof CommanderError) || error.exitCode !== 0) return fail(error);

    const name = error.code === "commander.version" ? "version" : "help";
    console.log(isJson ? JSON.stringify({ [name]: help.trim() }) : help.trim());
  }
}

function fail(error: unknown): void {
  const isUsage = error instanceof UserError || error instanceof CommanderError;
  const explained = explainStoreFault(error, findPaths(process.env).state);
  let message = formatMessage(errorMessage(explained), nextStepsOf(explained));
  if (error instanceof CommanderError) {
    const cause =
      error.code === "commander.help"
        ? "a subcommand is missing"
        : message
            .replace(/^error: /, "")
            .replace("\n", " ")
            .replace(/\.$/, "");
    const hint =
      error.code === "commander.excessArguments" ? " Put text with spaces, or a cron expression, in quotes." : "";
    message = `${cause}.${hint} Add --help to see the usage.`;
    if (error.code === "commander.unknownOption" && !message.includes("Did you mean")) message += ` ${DASH_HINT}`;
  }

  if (isJson) console.log(JSON.stringify({ error: message }));
  console.error(`${coloursFor(process.stderr).red("error:")} ${sanitise(message)}`);
  if (!isUsage && process.env.GOAL_DEBUG) console.error(error);
  // 2 means bad usage, and 3 that the work is blocked on the user.
  process.exitCode = isUsage ? 2 : error instanceof Halt ? 3 : 1;
}
