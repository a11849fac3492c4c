import type { Command } from "commander";
import { collect } from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";

const project = () => import("../commands/project.ts");
const state = () => import("../commands/state.ts");
const daemon = () => import("../commands/daemon.ts");

export function defineAdminCommands(program: Command): void {
  defineSetupCommands(program);
  defineStateCommands(program);
  defineDaemonCommands(program);
}

function defineSetupCommands(program: Command): void {
  const define = subcommandsOf(program);
  define(
    "doctor",
    "test that goals can run in this project",
    "It tests git, the settings, the sandbox, each check, and any fleet, MCP servers and outside agents. It also " +
      "makes one paid call to the model. It exits with 1 if something fails.",
  ).action(lazy(project, "doctor"));
  define("init", "write the detected checks to .goal/config.yaml", "It never replaces an existing file.").action(
    lazy(project, "init"),
  );
  define(
    "trust",
    "allow what this project's settings ask for",
    "It also lets goald install the project's missing dependencies, in a copy. " +
      "On a machine with no sandbox, it lets the project's commands run with your own rights. In a terminal it " +
      "asks first, unless you pass `--json`.",
  ).action(lazy(project, "trust"));
  define("teams", "list the teams and their track records").action(lazy(project, "teams"));
  define("worker", "do work for a daemon on another machine")
    .option("--connect <url>", "the fleet's postgres:// or redis:// URL (default: the `fleet` setting)")
    .option("--label <label>", "also take goals that ask for this label; repeatable", collect)
    .option("--concurrency <n>", "how many tasks to run at once (default: the `concurrency` setting)")
    .option("--name <name>", "the name that `goal status` shows (default: the host name and process id)")
    .action(lazy(() => import("../commands/worker.ts"), "worker"));
  define("skills", "list the skills that the agent can load").action(
    lazy(() => import("../commands/skills.ts"), "list"),
  );
  define("mcp", "let another agent queue and inspect goals", "It runs an MCP server on stdio until stdin closes.")
    .option("--skill", "print a SKILL.md that teaches the agent how to use the server")
    .action(lazy(() => import("../commands/mcp.ts"), "mcp"));
  subcommandsOf(define("notify", "test your notifications"))(
    "test",
    "send a test notification to each target in your settings",
    "It exits with 1 if one of them fails.",
  ).action(lazy(() => import("../commands/notify.ts"), "test"));
}

function defineStateCommands(program: Command): void {
  const define = subcommandsOf(program);
  define("gc", "delete the logs and changes of old goals", "It keeps results that you have not reviewed.")
    .option("--older-than <duration>", "such as 7d; write minutes as min (default: the `retention` setting, 30d)")
    .option("--dry-run", "list the goals without deleting anything")
    .option("--delete-uncommitted", "also delete goals that hold the last copy of your uncommitted work")
    .action(lazy(state, "gc"));
  define(
    "recover <id>",
    "restore uncommitted work from a goal's snapshot",
    "It never overwrites a file that you have edited since.",
  ).action(lazy(state, "recover"));
  define(
    "backup [folder]",
    "back up your goals, eval cases and settings",
    "By default the backup goes into `backups/` in the state folder.",
  ).action(lazy(state, "backup"));
  define("restore [folder]", "restore a backup", "It stops the daemon, and keeps the old database in `backups/`.")
    .option("--empty", "start with an empty queue instead")
    .option("--force", "accept a backup with missing or damaged files, if its database is sound")
    .action(lazy(state, "restore"));
}

function defineDaemonCommands(program: Command): void {
  const define = subcommandsOf(subcommandsOf(program)("daemon", "control the daemon, which normally starts by itself"));
  define("start", "start the daemon, unless it is running").action(lazy(daemon, "start"));
  define("stop", "stop the daemon", "Running goals continue when it next starts.").action(lazy(daemon, "stop"));
  define("restart", "stop the daemon and start it again").action(lazy(daemon, "restart"));
  define("status", "show whether the daemon is running", "It exits with 0 either way.").action(lazy(daemon, "status"));
  define("run", "run the daemon in the foreground").action(lazy(daemon, "run"));
  define("install", "have systemd or launchd start the daemon at login").action(lazy(daemon, "install"));
  define("uninstall", "stop starting the daemon at login").action(lazy(daemon, "uninstall"));
}
