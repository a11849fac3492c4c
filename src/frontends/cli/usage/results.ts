import type { Command } from "commander";
import {
  collect,
  withAllowEdit,
  withCheckFlags,
  withFollowFlags,
  withPullRequestFlags,
  withRetryFlags,
} from "../flags.ts";
import { lazy } from "../lazy.ts";
import { subcommandsOf } from "./define.ts";

const review = () => import("../commands/review.ts");
const revisions = () => import("../commands/revise.ts");

export function defineResultCommands(program: Command): void {
  const define = subcommandsOf(program);
  define("diff <id>", "print a goal's change as a patch", "If the goal is not done, it prints its best work so far.")
    .option("--stat", "list only the changed files")
    .action(lazy(() => import("../commands/goals.ts"), "diff"));
  define(
    "apply <id>",
    "merge a goal's change into your files",
    "It changes all of the files or none, and does not stage or commit. If your files have changed since the goal " +
      "was queued, it runs the checks first, and exits with 1 if they get worse.",
  )
    .option("--partial", "apply the best work of a goal that is not done")
    .option("--no-verify", "skip the checks")
    .action(lazy(review, "apply"));
  const revise = define(
    "revise <id> <text>",
    "queue a goal that changes a result",
    "The new goal starts from that result, has its options, and stands for both: it has one diff, one apply and one " +
      "pull request. It works after `goal apply` too. It follows and exits like `goal add`.",
  )
    .option("-d, --detach", "print the goal and return at once")
    .option("-p, --priority <n>", "the priority (default: that of the earlier goal)")
    .option("--run <command>", "make the revision with this command instead of a model")
    .option("--check <command>", "one more command that must pass on the result; repeatable", collect);
  withRetryFlags(withPullRequestFlags(revise)).action(lazy(revisions, "revise"));
  const refresh = define(
    "refresh <id>",
    "move a result onto today's files, and verify it again",
    "This queues a goal that takes the place of the earlier one. It needs a model only for a conflict, or if the " +
      "checks no longer pass. It follows and exits like `goal add`.",
  )
    .option("-d, --detach", "print the goal and return at once")
    .option("--base <branch>", "move it onto this branch of the remote instead, as a pull request needs");
  withRetryFlags(refresh).action(lazy(revisions, "refresh"));

  const pr = define(
    "pr <id>",
    "open a pull request for a goal's change",
    "It leaves out your uncommitted work and unpushed commits. A revision is added to the pull request that is open. " +
      "Without `gh`, or on another host than GitHub, it pushes the branch and prints where to open it. It exits with 1 " +
      "if it refuses the change or if git or `gh` fails, and with 2 if the login, the remote or the base branch is missing.",
  )
    .option(
      "--base <branch>",
      "the branch to merge into (default: the goal's starting branch, else the remote's default)",
    )
    .option("--remote <name>", "where to push (default: the branch's remote, else origin, else the only remote)")
    .option("--title <text>", "the title of the pull request and its commit (default: the goal's title)")
    .option("--draft", "open the pull request as a draft");
  withFollowFlags(pr).action(lazy(() => import("../commands/pr.ts"), "pr"));
  define(
    "undo <id>",
    "remove an applied change from your files",
    "It keeps your later edits, and removes the goal's work from the caches.",
  ).action(lazy(review, "undo"));
  define(
    "discard <id> [why]",
    "reject a result and delete its branch",
    "The branch stays if you have checked it out or committed to it, and `goal diff` still works. goald learns from " +
      "your reason, removes the goal's work from the caches, and forgets what only this goal taught.",
  ).action(lazy(review, "discard"));

  const check = define(
    "check",
    "run the checks and the guard on your own change",
    "It needs no model and no daemon. It exits with 1 if it finds a problem, and with 3 if a check cannot run.",
  );
  withAllowEdit(withCheckFlags(check))
    .argument("[purpose]", "what the change is meant to do, which tells the guard what you removed on purpose")
    .option("--base <ref>", "where the change began (default: HEAD if you have uncommitted work, else the main branch)")
    .action(lazy(review, "check"));
}
