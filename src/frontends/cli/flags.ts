import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";

export const collect = (value: string, previous: string[] = []) => [...previous, value];

/** For a flag that looks repeatable, and whose first value would be dropped without a word. */
const allowOnce = (flag: string, advice: string) => (value: string, previous: string | undefined) => {
  if (previous !== undefined) throw new UserError(`${flag} can be given only once. ${advice}`);
  return value;
};

export const parseIfGiven = <Value>(flag: string | undefined, parse: (flag: string) => Value) =>
  flag === undefined ? undefined : parse(flag);

/** What a change is judged by. */
export function withCheckFlags(command: Command): Command {
  return command
    .option("--until <command>", "the goal is met when this passes; repeatable", collect)
    .option("--check <command>", "must pass at the end; repeatable", collect)
    .option("--no-cache", "reuse nothing from earlier runs");
}

export const withAllowEdit = (command: Command) =>
  command.option("--allow-edit <glob>", "lift the guard for these files; repeatable", collect);

/** What can also be changed when a goal is queued again. */
export function withRetryFlags(command: Command): Command {
  return withAllowEdit(command)
    .option("--model <provider/id>", "such as anthropic/claude-sonnet-5-5 or ollama/qwen3")
    .option("--mode <mode>", "what tools may do unasked: read-only, ask, default or auto")
    .option("--review", "also review a replay, and work that no model wrote")
    .option("--no-review", "accept a model's change that no reviewer has read")
    .option("--attempts <n>", "attempts that bring no progress (default: 3)")
    .option("--max-steps <n>", "cap on model calls (default: 200)")
    .option("--max-tool-calls <n>", "cap on tool calls (default: 1000)")
    .option("--max-tokens <n>", "cap on tokens (default: 5M)")
    .option("--max-cost <usd>", "cap on cost (default: 5)")
    .option("--timeout <duration>", "cap on running time, such as 30m (default: 1h)");
}

/** What a single goal and a schedule's goals have in common. */
export function withGoalFlags(command: Command): Command {
  command
    .option(
      "-f, --file <path or name>",
      "a goal file, such as type-errors or goals/mine.md",
      allowOnce("--file", "Queue one goal for each file."),
    )
    .option("-p, --priority <n>", "a whole number, or low, normal, high, urgent")
    .option(
      "--run <command>",
      "do the work with this command and no model",
      allowOnce("--run", "Join the commands with &&."),
    )
    .option("--executor <name>", "do the work with an outside agent, or an executor from one of your modules")
    .option("--team <name>", "who does the work; see goal teams")
    .option("--tag <tag>", "choose the team by its tags; repeatable", collect)
    .option("--label <label>", "in a fleet, only on a worker with this label")
    .option("--plan <when>", "split it into subtasks: auto, always, never or review")
    .option("--network", "let the work's commands use the network")
    .option("--require <level>", "less evidence is not done: proven or checked")
    .option("--no-memory", "neither recall nor write learnings")
    .option("--pr", "open a pull request once it is done")
    .option("--clean", "start from HEAD, leaving out uncommitted work");
  return withRetryFlags(withCheckFlags(command));
}
