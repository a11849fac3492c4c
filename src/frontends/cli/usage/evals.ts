import type { Command } from "commander";
import { collect } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { definer } from "./define.ts";

const evals = () => import("../commands/evals.ts");
const cases = () => import("../commands/cases.ts");

const withOnly = (command: Command) =>
  command.option("--only <glob>", "only cases with such a name or label; repeatable", collect);

const withRunFlags = (command: Command) =>
  withOnly(command)
    .option("--repeat <n>", "trials of each case (default: 1)")
    .option("--concurrency <n>", "trials at once (default: `concurrency` in the settings)")
    .option("--max-cost <usd>", "cap on all trials together (default: 10)")
    .option("--resume", "go on with the last run of this kind, if it was cut short")
    .option("--logs <folder>", "keep each trial's events there");

const withReportFlags = (command: Command) =>
  withRunFlags(command)
    .option("--model <provider/id>", "the model on trial")
    .option("--attempts <n>", "in place of each case's own")
    .option("--with <file>", "a YAML file of goal options, a prompt, settings or learnings to try")
    .option("--save <file>", "write the results as JSON, to serve as a baseline")
    .option("--junit <file>", "write them as JUnit XML")
    .option("--markdown <file>", "write them as Markdown");

export function defineEvals(program: Command): void {
  const define = definer(definer(program)("eval", "measure models, prompts and settings on suites of cases"));

  withReportFlags(define("run <suite>", "run a folder of cases, or harness, tasks or own")).action(lazy(evals, "run"));
  withReportFlags(define("gate [suite]", "exit 1 on a regression; with no suite, try goald itself"))
    .option("--baseline <file or run>", "results to compare with (default: baseline.json in the suite)")
    .option("--margin <share>", "a drop in the pass rate that is let through (default: 5%)")
    .option("--cost-margin <share>", "a rise in cost that is let through (default: 50%)")
    .action(lazy(evals, "gate"));
  withRunFlags(define("compare <what...>", "two saved runs, or a suite and two models or YAML files")).action(
    lazy(evals, "compare"),
  );
  withOnly(define("check <suite>", "prove that each case fails untouched and passes with its solution")).action(
    lazy(evals, "check"),
  );
  define("capture <id>", "make a case from a finished goal")
    .option("--verify <command>", "what tells a right result (default: the goal's checks, or its new tests)")
    .option("--out <folder>", "the suite to add it to (default: the project's own)")
    .action(lazy(cases, "capture"));
  define("mine", "make cases from this repository's commits whose tests fail before and pass after")
    .option("--limit <n>", "new cases wanted (default: 20)")
    .option("--commits <n>", "commits to look at, newest first (default: 200)")
    .option("--since <duration or date>", "only commits since then, such as 90d or 2026-03-09")
    .option("--out <folder>", "the suite to add them to (default: the project's own)")
    .action(lazy(cases, "mine"));
  define("history", "list the runs that were kept")
    .option("--limit <n>", "how many (default: 50)")
    .action(lazy(evals, "history"));
}
