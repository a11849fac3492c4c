import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";

export const collect = (value: string, previous: string[] = []) => [...previous, value];

/** Refuses a repeated flag. Commander would silently keep only the last value. */
const allowOnce = (flag: string, advice: string) => (value: string, previous: string | undefined) => {
  if (previous !== undefined) throw new UserError(`${flag} can be given only once. ${advice}`);
  return value;
};

export const parseIfGiven = <Value>(flag: string | undefined, parse: (flag: string) => Value) =>
  flag === undefined ? undefined : parse(flag);

/** The flags that say which checks a change must pass. */
export function withCheckFlags(command: Command): Command {
  return command
    .option(
      "--until <command>",
      "work until this command passes, and do nothing if it already does; repeatable",
      collect,
    )
    .option("--check <command>", "a command that must pass on the result; repeatable", collect)
    .option("--no-cache", "do not use or fill the caches, and run every check afresh");
}

export const withAllowEdit = (command: Command) =>
  command.option(
    "--allow-edit <glob>",
    "exempt these files from the guard, such as tests that must change; repeatable",
    collect,
  );

/** The flags that `goal retry` accepts, as well as `goal add`. */
export function withRetryFlags(command: Command): Command {
  return withAllowEdit(command)
    .option("--model <provider/id>", "the model, such as anthropic/claude-sonnet-5-5 or ollama/qwen3")
    .option("--mode <mode>", "what the agent may do without asking: read-only, ask, default or auto")
    .option("--review", "have the reviewer also read replayed changes and work that no model wrote")
    .option("--no-review", "skip the reviewer")
    .option("--attempts <n>", "cap on attempts that make no progress (default: 3)")
    .option("--max-steps <n>", "cap on model calls (default: 200)")
    .option("--max-tool-calls <n>", "cap on tool calls (default: 1000)")
    .option("--max-tokens <n>", "cap on tokens (default: 5M)")
    .option("--max-cost <usd>", "cap on cost, in dollars (default: 5)")
    .option("--timeout <duration>", "cap on running time, such as 30m (default: 1h)");
}

/** The flags that `goal add` and `goal cron add` share. */
export const withGoalFlags = (command: Command) =>
  withGoalOptionFlags(
    command.option(
      "-f, --file <path or name>",
      "a goal file, such as type-errors or goals/mine.md; options override it, and a text is appended to it",
      allowOnce("--file", "Queue one goal for each file."),
    ),
  );

export function withGoalOptionFlags(command: Command): Command {
  command
    .option(
      "-p, --priority <n>",
      "a whole number, or low (-10), normal (0), high (10) or urgent (20); higher runs first",
    )
    .option(
      "--run <command>",
      "do the work with this command instead of a model",
      allowOnce("--run", "Join the commands with &&."),
    )
    .option(
      "--minimize <command>",
      "lower the last number that this command prints",
      allowOnce("--minimize", "A goal has one number."),
    )
    .option(
      "--maximize <command>",
      "raise the last number that this command prints",
      allowOnce("--maximize", "A goal has one number."),
    )
    .option("--target <n>", "the number to reach; without it, the goal improves the number as far as it can")
    .option("--executor <name>", "do the work with an outside agent, or an executor from one of your modules")
    .option("--team <name>", "the team that does the work; `goal teams` lists them")
    .option("--tag <tag>", "choose the team by its tags; repeatable", collect)
    .option("--label <label>", "in a fleet, run only on a worker with this label")
    .option("--plan <when>", "when to split the goal into subtasks: auto, always, never or review (default: auto)")
    .option(
      "--network",
      "let --run and the agent's commands use the network without approval; checks have their own setting",
    )
    .option("--require <level>", "the weakest evidence to accept: proven or checked")
    .option("--no-memory", "neither recall nor write learnings")
    .option("--clean", "start from HEAD, leaving out uncommitted work");
  return withRetryFlags(withCheckFlags(withPullRequestFlags(command)));
}

export const withFollowFlags = (command: Command) =>
  command
    .option("--until-merged", "revise the pull request after failed checks, review comments and conflicts")
    .option("--rounds <n>", "how many such revisions to make before asking you (default: 2)");

export const withPullRequestFlags = (command: Command) =>
  withFollowFlags(command.option("--pr", "open a pull request once the goal is done"));
