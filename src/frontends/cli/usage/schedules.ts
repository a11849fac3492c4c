import type { Command } from "commander";
import { collect, withGoalFlags, withGoalOptionFlags } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";

const cron = () => import("../commands/cron.ts");

export const withTimeZoneFlag = (command: Command) =>
  command.option("--tz <zone>", "the schedule's time zone, such as Europe/Paris (default: this machine's)");

const withScheduleFlags = (command: Command) =>
  withTimeZoneFlag(command)
    .option("--missed <policy>", "what to do about runs missed during downtime: once or skip (default: once)")
    .option("--issues <label>", "queue each open GitHub issue with this label, once; a text is added to each as a note")
    .option("--max-open <n>", "with --issues, how many goals may be unfinished or unreviewed at once (default: 3)");

export function defineScheduleCommands(program: Command): void {
  const define = subcommandsOf(subcommandsOf(program)("cron", "repeat a goal on a schedule"));

  const add = define(
    "add <expression> [text]",
    "add a schedule",
    'Put the cron expression in quotes, as in `"0 9 * * mon-fri"`. Each run starts from the tip of the current branch, or ' +
      "from its upstream if the branch is only behind that. A goal whose check cannot run is refused.",
  );
  withScheduleFlags(withGoalFlags(add)).action(lazy(cron, "add"));
  const edit = define(
    "edit <id>",
    "change a schedule",
    "Each option replaces the one that the schedule has, and the others stay. If the model changes, the schedule " +
      "also takes this shell's environment and keys.",
  )
    .option("--expression <expression>", "when it runs")
    .option("--text <text>", "what it does")
    .option(
      "--unset <option>",
      "take away until, check, run, executor, model or a cap such as max-cost; repeatable",
      collect,
    );
  withScheduleFlags(withGoalOptionFlags(edit))
    .option("--no-pr", "stop opening pull requests")
    .option("--no-until-merged", "stop revising new pull requests")
    .option("--no-network", "take back --network")
    .action(lazy(cron, "edit"));
  define("list", "list the schedules of all projects").action(lazy(cron, "list"));
  define("history <id>", "show what happened each time that a schedule was due")
    .option("--limit <n>", "how many entries to show (default: 50)")
    .action(lazy(cron, "history"));
  define(
    "run <id>",
    "queue a schedule's goal now",
    "It uses the schedule's model and environment, and runs even if you have not reviewed the last result.",
  ).action(lazy(cron, "run"));
  define("pause <id>", "pause a schedule").action(lazy(cron, "pause"));
  define(
    "resume <id>",
    "resume a paused schedule",
    "Runs that were due during the pause are not made up. The schedule takes this shell's model, environment and " +
      "keys, unless that would leave it with no model.",
  ).action(lazy(cron, "resume"));
  define("rm <id>", "remove a schedule and its history", "Its goals are kept.")
    .alias("remove")
    .action(lazy(cron, "remove"));
  define(
    "sync",
    "update the schedules to match the project's goals/ folder",
    "Run `goal trust` first. Schedules from `goal cron add` are left alone.",
  ).action(lazy(cron, "sync"));
  withTimeZoneFlag(define("next <expression>", "show when a cron expression is next due"))
    .option("--from <iso>", "start at this time, which is read in the --tz zone if it has no offset (default: now)")
    .option("-n, --limit <n>", "how many times to show, up to 1,000 (default: 5)")
    .action(lazy(cron, "next"));
}
