import type { Command } from "commander";
import { collect } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { definer } from "./define.ts";

const learnings = () => import("../commands/learnings.ts");

const withWordingFlags = (command: Command) =>
  command
    .option("--tag <tag>", "recall it for work with this tag; repeatable", collect)
    .option("--trigger <text>", "recall it at this error code, path or command; repeatable", collect)
    .option("--scope <scope>", "whom it reaches: project, team or everywhere")
    .option("--team <name>", "it reaches this team, in every project");

export function defineLearnings(program: Command): void {
  const parent = definer(program)("learnings", "see and change what goals remember");
  const define = definer(parent);

  parent
    .command("list [query...]", { isDefault: true })
    .description("list them, or those with these words; the default command")
    .option("--all", "of every project")
    .option("--limit <n>", "how many (default: 50)")
    .action(lazy(learnings, "list"));
  define("show <id>", "its source, record and history").action(lazy(learnings, "show"));
  withWordingFlags(define("add <text...>", "add one, for this project unless you give a scope"))
    .option("--pin", "recall it for every goal")
    .action(lazy(learnings, "add"));
  withWordingFlags(define("edit <id> [text...]", "replace its text, tags, triggers or scope")).action(
    lazy(learnings, "edit"),
  );
  define("pin <id>", "recall it for every goal").action(lazy(learnings, "pin"));
  define("unpin <id>", "recall it only when it is relevant").action(lazy(learnings, "unpin"));
  define("rollback <id>", "go back to the version before").action(lazy(learnings, "rollBack"));
  define("forget <id>", "remove it, and keep goals from learning it again").action(lazy(learnings, "forget"));
  define("export [file]", "write this project's learnings into MEMORY.md").action(lazy(learnings, "exportFile"));
  define("import [file]", "take in what was added or changed in MEMORY.md").action(lazy(learnings, "importFile"));
}
