import { type Command, Option } from "commander";
import { collect } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";
import { withTimeZoneFlag } from "./schedules.ts";

const evals = () => import("../commands/evals.ts");
const cases = () => import("../commands/cases.ts");

export function defineEvalCommands(program: Command): void {
  const define = subcommandsOf(program);
  defineEvalSubcommands(define("eval", "measure models, prompts and settings on test cases"));

  const improve = define(
    "improve [suite]",
    "propose learnings and test whether they help",
    "The default suite is `own`. It exits with 0 whatever the verdicts are, and with 3 if faults stopped it. Only " +
      "one run can be in progress at a time.",
  )
    .option("--max-cost <usd>", "cap on the whole run, which also counts towards `dailyCost` (default: 2)")
    .option("--max-trials <n>", "cap on trials; each comparison takes two (default: 40)")
    .option("--model <provider/id>", "the model that proposes learnings and runs the trials")
    .option("--dry-run", "show what would be read and tried, without calling a model")
    .addOption(new Option("--schedule <expression>", 'run it on a schedule, such as "@weekly"').conflicts("dryRun"));
  withTimeZoneFlag(improve).action(lazy(() => import("../commands/improve.ts"), "run"));
}

const withOnlyFlag = (command: Command) =>
  command.option("--only <glob>", "use only the cases whose name or label matches; repeatable", collect);

const withRunFlags = (command: Command) =>
  withOnlyFlag(command)
    .option("--repeat <n>", "how many trials to run of each case, up to 100 (default: 1)")
    .option("--concurrency <n>", "how many trials to run at once (default: the `concurrency` setting; 3 for harness)")
    .option("--max-cost <usd>", "cap on all trials together, including those before a --resume (default: 10)")
    .option("--resume", "continue the last run of this suite, model and variant, if it was cut short")
    .option("--logs <folder>", "save each trial's events in this folder");

const withReportFlags = (command: Command) =>
  withRunFlags(command)
    .option("--model <provider/id>", "the model to evaluate")
    .option("--attempts <n>", "override each case's number of attempts")
    .option("--with <file>", "a YAML file of goal options, a prompt, settings or learnings to try")
    .option("--save <file>", "save the results as a JSON baseline; an incomplete or worse run does not replace one")
    .option("--junit <file>", "write the results as JUnit XML")
    .option("--markdown <file>", "write the results as Markdown");

function defineEvalSubcommands(parent: Command): void {
  const define = subcommandsOf(parent);
  withReportFlags(
    define(
      "run <suite>",
      "run a suite of cases",
      "The suite is a folder, or one of `own`, `tasks` and `harness`. It exits with 3 if no trial could be counted.",
    ),
  )
    .option("--predictions <file>", "write each case's patch as the JSON Lines that SWE-bench's own harness reads")
    .action(lazy(evals, "run"));
  define(
    "show <run> [case]",
    "show a run's cases, or why one of them ended as it did",
    "Of several trials, it shows the first that did not pass.",
  )
    .option("--trial <n>", "show this trial of the case")
    .option("--transcript", "print what each model was told and said")
    .addOption(new Option("--atif", "print the transcript as an ATIF trajectory").implies({ transcript: true }))
    .action(lazy(evals, "show"));
  withReportFlags(
    define(
      "gate [suite]",
      "run a suite, and fail if it is worse than a baseline",
      "It exits with 1 on a regression, and with 3 if it cannot decide. The default suite, `harness`, tests goald itself.",
    ),
  )
    .option("--baseline <file or run>", "the results to compare with (default: baseline.json in the suite)")
    .option("--margin <share>", "how far the pass rate may drop (default: 5%)")
    .option("--cost-margin <share>", "how far the cost may rise (default: 50%)")
    .action(lazy(evals, "gate"));
  withRunFlags(
    define(
      "compare <what...>",
      "compare two models, variants or saved runs",
      "Give a suite followed by two models or YAML variants, or give two saved files or run ids. It exits with 3 if " +
        "the two have no counted case in common.",
    ),
  ).action(lazy(evals, "compare"));
  withOnlyFlag(
    define(
      "check <suite>",
      "confirm that each case fails as it stands and passes with its solution",
      "It exits with 1 if a case does not.",
    ),
  ).action(lazy(evals, "check"));
  define("capture <id>", "make a case from a goal that has ended")
    .option("--verify <command>", "the case's hidden check (default: the goal's checks, or its new tests)")
    .option("--out <folder>", "the suite to add to (default: the project's `own` suite)")
    .action(lazy(cases, "capture"));
  define(
    "mine",
    "make cases from this repository's commits",
    "It takes commits whose tests fail on the parent and pass on the commit. Ctrl-C keeps the finished cases, and " +
      "the next run skips them.",
  )
    .option("--limit <n>", "how many new cases to make (default: 20)")
    .option("--commits <n>", "how many commits to look at, newest first, up to 100,000 (default: 200)")
    .option("--since <duration or date>", "look only at commits since then, such as 90d or 2026-03-09")
    .option("--out <folder>", "the suite to add to (default: the project's `own` suite)")
    .action(lazy(cases, "mine"));
  define(
    "import <file>",
    "make cases from SWE-bench instances",
    "The file holds JSON Lines or a JSON array. It exits with 1 if an instance could not be imported.",
  )
    .requiredOption(
      "--repos <folder>",
      "where the repositories are, as <folder>/<owner>/<name>; missing ones are cloned",
    )
    .requiredOption("--to <suite>", "the folder to add the cases to")
    .option("--only <glob>", "import only the instances whose id matches; repeatable", collect)
    .action(lazy(cases, "importCases"));
  define("history", "list earlier runs and their verdicts")
    .option("--limit <n>", "how many runs to list (default: 50)")
    .action(lazy(evals, "history"));
}
