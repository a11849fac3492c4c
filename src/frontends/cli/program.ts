import { type Command, Option } from "commander";
import { UserError } from "../../base/errors.ts";
import { packageVersion } from "../../base/package-files.ts";
import { findNearestName } from "../../base/suggest.ts";
import { collect, withAllowEdit, withCheckFlags, withGoalFlags, withRetryFlags } from "./flags.ts";
import { lazy } from "./lazy.ts";
import { definer } from "./usage/define.ts";
import { defineEvals } from "./usage/evals.ts";
import { defineImprove } from "./usage/improve.ts";
import { defineLearnings } from "./usage/learnings.ts";
import { defineStats } from "./usage/stats.ts";

const EXAMPLES = `
Examples:
  goal "fix type errors"                       follow it to a verified branch
  goal -d "make the tests pass"                queue it and return at once
  goal "add a --quiet flag" --max-cost 1       any goal, under a cap
  goal "format it" --run "npx prettier -w ."   no model: a command does the work
  goal cron add "0 3 * * *" "fix lint"         every night at three
  goal status                                  what needs you, and what is ready
  goal apply 12                                take goal 12 into your files

Exit codes: 0 done, 1 failed, 2 bad usage, 3 blocked on you, 4 cancelled.`;

const goals = () => import("./commands/goals.ts");
const steer = () => import("./commands/steer.ts");
const logs = () => import("./commands/logs.ts");
const review = () => import("./commands/review.ts");
const approvals = () => import("./commands/approvals.ts");
const cache = () => import("./commands/cache.ts");
const cron = () => import("./commands/cron.ts");
const daemon = () => import("./commands/daemon.ts");
const project = () => import("./commands/project.ts");
const state = () => import("./commands/state.ts");

export function defineCommands(program: Command): Command {
  program
    .name("goal")
    .usage('"<what to do>" [options]\n       goal <command> [options]')
    .description("Queue a goal, walk away, come back to a verified branch.")
    .version(packageVersion())
    .option("--json", "print one JSON value")
    .option("-C <folder>", "use the project in this folder")
    .addHelpText("after", EXAMPLES);

  defineAdd(program.commandsGroup("Goals:"));
  defineGoals(program);
  defineCron(definer(program)("cron", "repeat a goal on a schedule"));
  defineResults(program.commandsGroup("Results:"));
  defineLearnings(program.commandsGroup("Getting better:"));
  defineStats(program);
  defineCache(definer(program)("cache", "hits and savings of the three cache layers"));
  defineEvals(program);
  defineImprove(program);
  defineUpkeep(program.commandsGroup("Set-up and upkeep:"));
  defineDaemon(definer(program)("daemon", "control the daemon, which normally starts by itself"));
  return program;
}

function defineAdd(program: Command): void {
  const add = program
    .command("add", { isDefault: true })
    .description("queue a goal and follow it; the default command")
    .argument("[text...]", 'what to do, in quotes; "-" reads it from stdin')
    .usage('"<what to do>" [options]')
    .option("-d, --detach", "print the goal and return at once")
    .addOption(
      new Option("--no-daemon", "run it in this process and leave nothing running, as in CI").conflicts("detach"),
    )
    .option("--after <id>", "start from that goal's result once it is done")
    .option("--key <text>", "the same key again returns the same goal")
    .addHelpText("after", EXAMPLES);

  const queue = lazy<"add", [string, Record<string, unknown>]>(() => import("./commands/add.ts"), "add");
  withGoalFlags(add).action((words: string[], options: Record<string, unknown>) => {
    if (!program.args.length) return program.help();
    return queue.call(add, textOf(words, program), options);
  });
}

/** Loose words are more often a mistyped command or option than a goal, and a goal costs money. */
function textOf(words: string[], program: Command): string {
  const [first = ""] = words;
  const isShorthand = program.args[0] !== "add";
  if (isShorthand && /^[!-~]+$/.test(first) && first !== "-") {
    const nearest = findNearestName(
      first,
      program.commands.map((command) => command.name()),
    );
    const hint = nearest ? `Did you mean "${nearest}"?` : "See the commands with: goal --help.";
    const asGoal = words.length > 1 ? `goal "${words.join(" ")}"` : `goal add "${first}"`;
    throw new UserError(`"${first}" is not a command. ${hint} If it is a goal, type: ${asGoal}`);
  }
  if (words.length > 1) {
    throw new UserError(`Unexpected "${words[1]}". Put the whole goal in one pair of quotes; options start with --.`);
  }
  return first;
}

function defineGoals(program: Command): void {
  const define = definer(program);
  define("status", "what needs you, what is ready, what runs").action(lazy(state, "status"));
  define("ui", "the same in a browser, with diffs, trends and learnings")
    .option("--port <n>", "on 127.0.0.1; 0 takes any (default: 4625, or any if that is taken)")
    .option("--no-open", "only print the link")
    .action(lazy(() => import("./commands/ui.ts"), "ui"));
  define("wait <id>", "follow a goal to its end").action(lazy(goals, "wait"));
  define("show <id>", "show a goal and its evidence").action(lazy(goals, "show"));
  define("list", "list goals, newest first")
    .option("--limit <n>", "how many (default: 50)")
    .option("--status <status>", "only queued, running, blocked, done, failed or cancelled ones")
    .option("--here", "only this project's")
    .action(lazy(goals, "list"));
  define("logs <id>", "print what happened")
    .option("-f, --follow", "go on until the goal ends")
    .option("--jsonl", "one JSON event on each line")
    .addOption(new Option("--otlp", "OpenTelemetry spans, as OTLP/JSON").conflicts("jsonl"))
    .action(lazy(logs, "logs"));
  define("note <id> <text>", "tell a goal's worker something, at its next step").action(lazy(steer, "note"));
  define("priority <id> <n>", "move a goal up or down the queue").action(lazy(steer, "priority"));
  define("approve <approval>", "let a goal make the call that it asked about")
    .option("--always", "and add an allow rule for it to your settings")
    .action(lazy(approvals, "approve"));
  define("deny <approval> [why]", "refuse it; the model is told why").action(lazy(approvals, "deny"));
  define("answer <id> <text>", "answer a goal's question").action(lazy(steer, "answer"));
  define("cancel <id>", "stop a goal").action(lazy(steer, "cancel"));
  withRetryFlags(
    define("retry <id> [note]", "queue a blocked, failed or cancelled goal again, or lift a pause"),
  ).action(lazy(steer, "retry"));
}

function defineResults(program: Command): void {
  const define = definer(program);
  define("diff <id>", "print a goal's own change").option("--stat", "only the files").action(lazy(goals, "diff"));
  define("apply <id>", "merge it into your files, after checking the two together")
    .option("--partial", "take the best work of a goal that is not done")
    .option("--no-verify", "skip the checks")
    .action(lazy(review, "apply"));
  define("pr <id>", "push it, without your own work, and open a pull request")
    .option("--base <branch>", "the branch to merge into (default: the one that the goal started from)")
    .option("--remote <name>", "where to push (default: the remote that the branch follows, or origin)")
    .option("--draft", "open it as a draft")
    .action(lazy(() => import("./commands/pr.ts"), "pr"));
  define("undo <id>", "take an applied change out again").action(lazy(review, "undo"));
  define("discard <id> [why]", "turn a result down and delete its branch").action(lazy(review, "discard"));
  withAllowEdit(withCheckFlags(define("check", "run the checks and the guard on your own change")))
    .argument("[purpose]", "what the change is meant to do, such as a pull request's title")
    .option("--base <ref>", "where it began (default: HEAD if you have uncommitted work, else the main branch)")
    .action(lazy(review, "check"));
}

function defineCron(command: Command): void {
  const define = definer(command);
  const ZONE = ["--tz <zone>", "a time zone such as Europe/Paris (default: this machine's)"] as const;

  withGoalFlags(define("add <expression> [text]", 'add a schedule, such as "0 9 * * mon-fri"'))
    .option(...ZONE)
    .option("--missed <policy>", "after sleep or downtime, run once or skip (default: once)")
    .action(lazy(cron, "add"));
  define("list", "list the schedules").action(lazy(cron, "list"));
  define("history <id>", "what became of each slot")
    .option("--limit <n>", "how many (default: 50)")
    .action(lazy(cron, "history"));
  define("run <id>", "queue its goal now").action(lazy(cron, "run"));
  define("pause <id>", "stop it for now").action(lazy(cron, "pause"));
  define("resume <id>", "go on from the next slot").action(lazy(cron, "resume"));
  define("rm <id>", "remove it").action(lazy(cron, "remove"));
  define("sync", "take schedules from this project's goals/ folder").action(lazy(cron, "sync"));
  define("next <expression>", "show when an expression is due")
    .option(...ZONE)
    .option("--from <iso>", "after this time (default: now)")
    .option("-n, --limit <n>", "how many (default: 5)")
    .action(lazy(cron, "next"));
}

function defineCache(command: Command): void {
  command.action(lazy(cache, "show"));
  definer(command)("clear [layer]", "empty it, or only exact, pattern or learned").action(lazy(cache, "clear"));
}

function defineUpkeep(program: Command): void {
  const define = definer(program);
  define("doctor", "try git, the sandbox, the checks, the model and all else that is set up").action(
    lazy(project, "doctor"),
  );
  define("init", "write .goal/config.yaml with the detected checks").action(lazy(project, "init"));
  define("trust", "allow what this project's settings ask for").action(lazy(project, "trust"));
  define("teams", "list the teams and their records").action(lazy(project, "teams"));
  define("worker", "run attempts and checks for a daemon on another machine")
    .option("--connect <url>", "the fleet's postgres:// or redis:// URL (default: `fleet` in the settings)")
    .option("--label <label>", "also take goals that ask for this label; repeatable", collect)
    .option("--concurrency <n>", "tasks at once (default: `concurrency` in the settings)")
    .option("--name <name>", "what `status` calls it")
    .action(lazy(() => import("./commands/worker.ts"), "worker"));
  define("skills", "list the skills that workers are offered").action(
    lazy(() => import("./commands/skills.ts"), "list"),
  );
  define("mcp", "let another agent submit and inspect goals, over MCP on stdio")
    .option("--skill", "print the SKILL.md that teaches it how")
    .action(lazy(() => import("./commands/mcp.ts"), "mcp"));
  definer(define("notify", "notices of goals that need you, are ready or have failed"))(
    "test",
    "send one to each target in your settings",
  ).action(lazy(() => import("./commands/notify.ts"), "test"));
  define("gc", "free what old goals hold")
    .option("--older-than <duration>", "instead of `retention` in the settings (default: 30d)")
    .option("--dry-run", "only say what would go")
    .option("--delete-uncommitted", "also free goals that hold the last copy of your uncommitted work")
    .action(lazy(state, "gc"));
  define("recover <id>", "get back uncommitted work of yours that only a goal still has").action(
    lazy(state, "recover"),
  );
  define("backup [folder]", "copy the queue, its history, your eval cases and your settings").action(
    lazy(state, "backup"),
  );
  define("restore [folder]", "go back to a backup")
    .option("--empty", "start afresh instead")
    .option("--force", "take what is left of an incomplete backup")
    .action(lazy(state, "restore"));
}

function defineDaemon(command: Command): void {
  const define = definer(command);
  define("start", "start it, unless it is running").action(lazy(daemon, "start"));
  define("stop", "stop it; running goals go on with the next one").action(lazy(daemon, "stop"));
  define("restart", "stop it and start it").action(lazy(daemon, "restart"));
  define("status", "say whether it is running").action(lazy(daemon, "status"));
  define("run", "run it in the foreground").action(lazy(daemon, "run"));
  define("install", "have systemd or launchd start it when you log in").action(lazy(daemon, "install"));
  define("uninstall", "take that back").action(lazy(daemon, "uninstall"));
}
