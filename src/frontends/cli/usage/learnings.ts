import type { Command } from "commander";
import { collect } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";

const learnings = () => import("../commands/learnings.ts");
const rules = () => import("../commands/rules.ts");
const cache = () => import("../commands/cache.ts");

export function defineLearningCommands(program: Command): void {
  const define = subcommandsOf(program);
  defineLearningsSubcommands(define("learnings", "see and change what goald remembers"));

  const rulesCommand = define("rules", "list the rewrites that this project's goals have learned").action(
    lazy(rules, "list"),
  );
  subcommandsOf(rulesCommand)("forget <id>", "delete a rule", "A later goal can learn it again.").action(
    lazy(rules, "forget"),
  );

  define("stats", "show success rates and costs over time", "The chart has up to 40 rows. CSV and JSON have them all.")
    .option("--since <duration or date>", "count only goals that ended since then, such as 30d or 2026-03-09T14:30")
    .option("--here", "count only this project's goals")
    .option("--period <period>", "day, week or month (default: days up to 15 days, weeks up to 16 weeks, then months)")
    .option("--by <grouping>", "show a row for each project, team, tag, model or rung instead of each period")
    .option("--csv", "print the rows as CSV")
    .action(lazy(() => import("../commands/stats.ts"), "stats"));

  const cacheCommand = define("cache", "show the hits and savings of the caches").action(lazy(cache, "show"));
  subcommandsOf(cacheCommand)(
    "clear [layer]",
    "empty the caches",
    "Name `exact`, `pattern` or `learned` to empty only that layer. Otherwise the saved results of checks go too.",
  ).action(lazy(cache, "clear"));
}

const withRecallFlags = (command: Command) =>
  command
    .option("--tag <tag>", "recall it for goals with this tag; repeatable, up to 16", collect)
    .option(
      "--trigger <text>",
      "recall it when this error code, path or command appears; repeatable, up to 16",
      collect,
    )
    .option("--scope <scope>", "which goals can recall it: project, team or everywhere")
    .option("--team <name>", "let this team recall it, in every project");

function defineLearningsSubcommands(parent: Command): void {
  const define = subcommandsOf(parent);
  define(
    "list [query...]",
    "list or search this project's learnings and the shared ones",
    "This is the default subcommand, so you can leave out `list`.",
    { isDefault: true },
  )
    .option("--all", "include the learnings of every project")
    .option("--limit <n>", "how many learnings to list (default: 50)")
    .action(lazy(learnings, "list"));
  define("show <id>", "show a learning's source, record and versions").action(lazy(learnings, "show"));
  withRecallFlags(define("add <text...>", "add a learning", "It belongs to this project unless you give a scope."))
    .option("--pin", "recall it for every goal")
    .action(lazy(learnings, "add"));
  withRecallFlags(
    define("edit <id> [text...]", "change a learning's text, tags, triggers or scope", '`--tag ""` clears the tags.'),
  ).action(lazy(learnings, "edit"));
  define("pin <id>", "recall a learning for every goal").action(lazy(learnings, "pin"));
  define("unpin <id>", "recall a learning only when it is relevant").action(lazy(learnings, "unpin"));
  define("rollback <id>", "restore a learning's previous version", "Repeat it to go further back.").action(
    lazy(learnings, "rollBack"),
  );
  define("forget <id>", "delete a learning, and keep goals from learning it again").action(lazy(learnings, "forget"));
  define("export [file]", "write this project's learnings to MEMORY.md or another file").action(
    lazy(learnings, "exportFile"),
  );
  define("import [file]", "read new and edited learnings from MEMORY.md or another file").action(
    lazy(learnings, "importFile"),
  );
}
