import type { Command } from "commander";
import { version } from "../config/package-files.ts";
import { nearestName } from "../config/suggest.ts";
import { UserError } from "../config/user-error.ts";
import type { Door } from "./door.ts";

const EXAMPLES = `
Examples:
  goal "fix type errors"                       follow it to a verified branch
  goal -d "make the tests pass"                queue it and return at once
  goal "add a --quiet flag" --max-cost 1       any goal, under a cap
  goal "format" --run "npx prettier -w ."      no model: a command does the work
  goal diff 12                                 see what goal 12 changed
  goal apply 12                                take it into your files

Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked on you, 4 cancelled.`;

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

/** An action whose code is loaded only when it runs, so that every command starts quickly. */
function lazy<Name extends string, Args extends unknown[]>(
  load: () => Promise<Record<NoInfer<Name>, (door: Door, ...args: Args) => Promise<void>>>,
  name: Name,
) {
  return async function (this: Command, ...args: Args) {
    const [{ openDoor }, actions] = await Promise.all([import("./door.ts"), load()]);
    await actions[name](openDoor(this), ...args);
  };
}

const goals = () => import("./commands/goals.ts");
const review = () => import("./commands/review.ts");
const daemon = () => import("./commands/daemon.ts");
const project = () => import("./commands/project.ts");

export function defineCommands(program: Command): Command {
  program
    .name("goal")
    .usage('"<what to do>" [options]\n       goal <command> [options]')
    .description("Queue a goal, walk away, come back to a verified branch.")
    .version(version())
    .option("--json", "print one JSON value")
    .option("-C <folder>", "use the project in this folder")
    .addHelpText("after", EXAMPLES);

  program.commandsGroup("Goals:");
  defineAdd(program);
  program.command("wait <id>").description("follow a goal to its end").action(lazy(goals, "wait"));
  program.command("show <id>").description("show a goal and its evidence").action(lazy(goals, "show"));
  program
    .command("list")
    .description("list goals, newest first")
    .option("--limit <n>", "how many (default: 50)")
    .option("--status <status>", "only queued, running, blocked, done, failed or cancelled ones")
    .option("--here", "only this project's")
    .action(lazy(goals, "list"));
  program
    .command("diff <id>")
    .description("print a goal's own change")
    .option("--stat", "only the files")
    .action(lazy(goals, "diff"));
  program
    .command("logs <id>")
    .description("print what happened")
    .option("-f, --follow", "go on until the goal ends")
    .action(lazy(goals, "logs"));
  program.command("cancel <id>").description("stop a goal").action(lazy(goals, "cancel"));
  withRetryOptions(program.command("retry <id> [note]").description("queue a blocked or failed goal again")).action(
    lazy(goals, "retry"),
  );

  defineReview(program.commandsGroup("Results:"));

  program.commandsGroup("Set-up:");
  program
    .command("doctor")
    .description("try git, the sandbox, the checks and the model")
    .action(lazy(project, "doctor"));
  program.command("init").description("write .goal/config.yaml with the detected checks").action(lazy(project, "init"));
  program.command("trust").description("allow what this project's settings ask for").action(lazy(project, "trust"));
  defineDaemon(program.command("daemon").description("control the daemon, which normally starts by itself"));
  return program;
}

function defineAdd(program: Command): void {
  const add = program
    .command("add", { isDefault: true })
    .description("queue a goal and follow it; the default command")
    .argument("[text...]", 'what to do, in quotes; "-" reads it from stdin')
    .usage('"<what to do>" [options]')
    .option("-d, --detach", "print the goal and return at once")
    .option("-p, --priority <n>", "a whole number, or low, normal, high, urgent")
    .option("--until <command>", "the goal is met when this passes; repeatable", collect)
    .option("--check <command>", "must pass at the end; repeatable", collect)
    .option("--run <command>", "do the work with this command and no model")
    .option("--require <level>", "less evidence is not done: proven or checked")
    .option("--review", "ask the reviewer even when the checks prove the goal")
    .option("--clean", "start from HEAD, leaving out uncommitted work")
    .option("--no-cache", "reuse nothing from earlier goals")
    .addHelpText("after", EXAMPLES);

  const queue = lazy<"add", [string, Record<string, unknown>]>(() => import("./commands/add.ts"), "add");
  withRetryOptions(add).action((words: string[], options: Record<string, unknown>) => {
    if (!program.args.length) return program.help();
    return queue.call(add, textOf(words, program), options);
  });
}

/** Loose words are more often a mistyped command or option than a goal, and a goal costs money. */
function textOf(words: string[], program: Command): string {
  const [first = ""] = words;
  const isShorthand = program.args[0] !== "add";
  if (isShorthand && /^[!-~]+$/.test(first) && first !== "-") {
    const nearest = nearestName(
      first,
      program.commands.map((command) => command.name()),
    );
    const hint = nearest ? `Did you mean "${nearest}"?` : "See the commands with: goal --help.";
    const asGoal = words.length > 1 ? `goal "${words.join(" ")}"` : `goal add "${first}"`;
    throw new UserError(`"${first}" is not a command. ${hint} If it is a goal, type: ${asGoal}`);
  }
  if (words.length > 1)
    throw new UserError(`Unexpected "${words[1]}". Put the whole goal in one pair of quotes; options start with --.`);
  return first;
}

/** The options that can also be changed when a goal is queued again. */
function withRetryOptions(command: Command): Command {
  return command
    .option("--model <provider/id>", "such as anthropic/claude-sonnet-5-5 or ollama/qwen3")
    .option("--allow-edit <glob>", "lift the guard for these files; repeatable", collect)
    .option("--attempts <n>", "attempts that bring no progress (default: 3)")
    .option("--max-steps <n>", "cap on model calls (default: 200)")
    .option("--max-tokens <n>", "cap on tokens (default: 5M)")
    .option("--max-cost <usd>", "cap on cost (default: 5)")
    .option("--timeout <duration>", "cap on running time, such as 30m (default: 1h)");
}

function defineDaemon(command: Command): void {
  command.command("start").description("start it, unless it is running").action(lazy(daemon, "start"));
  command.command("stop").description("stop it; running goals go on with the next one").action(lazy(daemon, "stop"));
  command.command("restart").description("stop it and start it").action(lazy(daemon, "restart"));
  command.command("status").description("say whether it is running").action(lazy(daemon, "status"));
  command.command("run").description("run it in the foreground").action(lazy(daemon, "run"));
}

function defineReview(program: Command): void {
  program
    .command("apply <id>")
    .description("merge a goal's change into your files, after checking the two together")
    .option("--partial", "take the best work of a goal that is not done")
    .option("--no-verify", "skip the checks")
    .action(lazy(review, "apply"));
  program.command("undo <id>").description("take an applied change out again").action(lazy(review, "undo"));
  program
    .command("discard <id> [why]")
    .description("turn a result down and delete its branch")
    .action(lazy(review, "discard"));
  program
    .command("check")
    .description("run the checks and the guard on your own change, with no model")
    .argument("[purpose]", "what the change is meant to do, such as a pull request's title")
    .option("--base <ref>", "where it began (default: HEAD if you have uncommitted work, else the main branch)")
    .option("--until <command>", "a check that the change is meant to fix; repeatable", collect)
    .option("--check <command>", "must pass; repeatable", collect)
    .option("--allow-edit <glob>", "lift the guard for these files; repeatable", collect)
    .option("--no-cache", "run the checks on the base afresh")
    .action(lazy(review, "check"));
}
