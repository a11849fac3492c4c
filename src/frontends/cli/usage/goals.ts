import { type Command, Option } from "commander";
import { UserError } from "../../../base/errors.ts";
import { findNearestName } from "../../../base/suggest.ts";
import { withGoalFlags, withRetryFlags } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";

export const EXAMPLES = `
Examples:
  goal "fix type errors"                       queue a goal and follow it
  goal -d "make the tests pass"                queue it and return at once
  goal "add a --quiet flag" --max-cost 1       spend at most one dollar
  goal "format it" --run "npx prettier -w ."   use a command instead of a model
  goal cron add "0 3 * * *" "fix lint"         run a goal every night at 03:00
  goal status                                  see what is waiting for you
  goal revise 12 "keep the old name"           change the result of goal 12
  goal apply 12                                merge goal 12 into your files

Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked on you, 4 cancelled.`;

const goals = () => import("../commands/goals.ts");
const steer = () => import("../commands/steer.ts");
const approvals = () => import("../commands/approvals.ts");

export function defineGoalCommands(program: Command): void {
  defineAddCommand(program);
  defineViewCommands(program);
  defineSteeringCommands(program);
}

function defineAddCommand(program: Command): void {
  const add = subcommandsOf(program)(
    "add",
    "queue a goal and follow it",
    "This is the default command, so you can leave out `add` unless the goal is a single word. It starts the daemon " +
      "if necessary. Ctrl-C stops following, but the goal keeps running.",
    { isDefault: true },
  )
    .argument("[text...]", 'what to do, in quotes and in up to 100,000 characters; "-" reads it from stdin')
    .usage('"<what to do>" [options]')
    .option("-d, --detach", "print the goal and return at once")
    .addOption(
      new Option("--no-daemon", "run the goal in this process and leave nothing running, as in CI").conflicts("detach"),
    )
    .option("--after <id>", "wait until that goal is done, and start from its result")
    .option(
      "--issue <number or url>",
      "take the text from a GitHub issue, which its pull request then closes; a text is added as a note",
    )
    .addOption(
      new Option(
        "--suggestion <id.n>",
        "take the text from a goal's suggestion, such as 12.1; a text is added as a note",
      ).conflicts(["issue", "file", "daemon"]),
    )
    .option("--key <text>", "if this project already has a goal with this key, return it instead of queuing another")
    .addHelpText("after", EXAMPLES);

  const queueGoal = lazy<"add", [string, Record<string, unknown>]>(() => import("../commands/add.ts"), "add");
  withGoalFlags(add).action((words: string[], options: Record<string, unknown>) => {
    if (!program.args.length) return program.help();
    return queueGoal.call(add, parseGoalText(words, program), options);
  });
}

/** Refuses unquoted words. They are more often a mistyped command than a goal, and running a goal costs money. */
function parseGoalText(words: string[], program: Command): string {
  const [first = ""] = words;
  const isShorthand = program.args[0] !== "add";
  const isAsciiWord = /^[!-~]+$/.test(first);
  if (isShorthand && isAsciiWord && first !== "-") {
    const commandNames = program.commands.map((command) => command.name());
    const nearest = findNearestName(first, commandNames);
    const hint = nearest ? `Did you mean "${nearest}"?` : "See the commands with: goal --help.";
    const asGoal = words.length > 1 ? `goal "${words.join(" ")}"` : `goal add "${first}"`;
    throw new UserError(`"${first}" is not a command. ${hint} If it is a goal, type: ${asGoal}`);
  }
  if (words.length > 1) {
    throw new UserError(`Unexpected "${words[1]}". Put the whole goal in one pair of quotes; options start with --.`);
  }
  return first;
}

function defineViewCommands(program: Command): void {
  const define = subcommandsOf(program);
  define(
    "status",
    "show what needs you, is ready or is running",
    "It covers all of your projects, and includes today's spending. It never starts the daemon.",
  ).action(lazy(() => import("../commands/status.ts"), "status"));
  define("ui", "open the dashboard in a browser", "It serves the dashboard and the HTTP API until you stop it.")
    .option("--port <n>", "the port on 127.0.0.1; 0 picks a free one (default: 4625, or a free one if that is taken)")
    .option("--no-open", "print the link without opening a browser")
    .action(lazy(() => import("../commands/ui.ts"), "ui"));
  define(
    "wait <id>",
    "follow a goal until it ends",
    "It exits with the same codes as `goal add`, and restarts the daemon if that crashes.",
  ).action(lazy(goals, "wait"));
  define("show <id>", "show a goal, its evidence and its cost").action(lazy(goals, "show"));
  define("list", "list goals, newest first")
    .option("--limit <n>", "how many goals to list (default: 50)")
    .option("--status <status>", "list only queued, running, blocked, done, failed or cancelled goals")
    .option("--here", "list only this project's goals")
    .action(lazy(goals, "list"));
  define("logs <id>", "print everything that happened to a goal")
    .option("-f, --follow", "keep printing until the goal ends")
    .option("--jsonl", "print one JSON event on each line")
    .addOption(new Option("--otlp", "print OpenTelemetry spans as OTLP/JSON").conflicts("jsonl"))
    .action(lazy(() => import("../commands/logs.ts"), "logs"));
  define(
    "transcript <id>",
    "print what each model was told and said",
    "Secrets are masked, and the model's reasoning is left out.",
  )
    .option("--atif", "print it as an ATIF trajectory, which Harbor's tools read")
    .action(lazy(() => import("../commands/transcript.ts"), "transcript"));
}

function defineSteeringCommands(program: Command): void {
  const define = subcommandsOf(program);
  define(
    "note <id> <text>",
    "send an instruction to a goal's agent",
    "The agent reads it at its next step. Once the result has been accepted, it is too late to add a note.",
  ).action(lazy(steer, "note"));
  define(
    "priority <id> <n>",
    "move a goal up or down the queue",
    "It takes the same values as `--priority`, and does not interrupt running goals.",
  ).action(lazy(steer, "priority"));
  define("approve <approval>", "allow a tool call or plan that waits for you", "The goal then continues.")
    .option("--always", "also add an allow rule for this call to your settings")
    .action(lazy(approvals, "approve"));
  define(
    "deny <approval> [why]",
    "refuse a tool call or plan that waits for you",
    "The goal continues, and the model is told your reason.",
  ).action(lazy(approvals, "deny"));
  define(
    "answer <id> <text>",
    "answer a goal's question",
    "You can also use it to give a hint to a goal that is stuck. The goal then continues.",
  ).action(lazy(steer, "answer"));
  define("cancel <id>", "stop a goal and its processes").action(lazy(steer, "cancel"));
  withRetryFlags(
    define(
      "retry <id> [note]",
      "continue a blocked, failed or cancelled goal",
      "It also ends a wait for a paused provider or the daily cap. The goal uses your current settings, environment " +
        "and keys. It finishes an interrupted attempt, or else continues from its best work with fresh attempts. " +
        "What it has already spent still counts against its caps. It keeps the files that it was queued with, unless " +
        "it was blocked as `setup` before any work. To use your current files, queue a new goal.",
    ),
  ).action(lazy(steer, "retry"));
}
