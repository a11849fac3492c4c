import { basename } from "node:path";
import { formatCount, formatDollars, formatTime } from "../../../base/units.ts";
import type { GoalView } from "../../../operations/views/goal-view.ts";
import type { Overview } from "../../../operations/views/status.ts";
import { awaitsApproval } from "../../../state/queue/goal.ts";
import { formatCommand } from "../../next-steps.ts";
import { type Colours, sanitise, truncateLine } from "../terminal.ts";
import { describeSpending, describeUsage } from "./usage.ts";

const MAX_ITEMS_SHOWN = 5;
const MAX_QUOTE_LENGTH = 300;

interface Item {
  title: string;
  /** The model's own words. */
  quote?: string;
  detail: string;
  command: string;
}

/** A summary has the form of a commit message, and its subject is usually the title. */
function withoutTitle({ summary, title }: GoalView): string | undefined {
  const [subject = "", ...rest] = summary?.split("\n\n") ?? [];
  const isTitle = title?.toLowerCase().includes(subject.toLowerCase());
  return (isTitle ? rest.join("\n\n") : summary) || undefined;
}

const item = (goal: GoalView, detail: string, command: string): Item => ({
  title: `Goal ${goal.id} in ${basename(goal.project)}: ${goal.title ?? goal.text}`,
  quote: goal.status === "done" || goal.status === "failed" ? (goal.answer ?? withoutTitle(goal)) : undefined,
  detail,
  command,
});

/** The commands for a goal's next steps. A question or request may be cut here, so the goal is shown first. */
function nextCommands({ id, reason, nextSteps }: GoalView): string {
  const isAsking = reason === "question" || reason === "no_progress";
  const steps = nextSteps.filter(({ action }) => action !== "addGoal");
  return steps.length && !isAsking ? sanitise(steps.map(formatCommand).join(", then ")) : `goal show ${id}`;
}

function waitingCommand(goal: GoalView): string {
  if (goal.nextSteps.length && goal.reason !== "after") return nextCommands(goal);
  return `goal ${goal.reason === "rate_limit" ? "retry" : "wait"} ${goal.id}`;
}

function blockedItem(goal: GoalView): Item {
  if (goal.status === "done")
    return { ...item(goal, goal.message, goal.nextSteps.map(formatCommand).join(" or ")), quote: undefined };

  const open = awaitsApproval(goal) && goal.approvals.findLast(({ status }) => status === "pending");
  if (!open) return item(goal, goal.message, nextCommands(goal));

  // This line may cut the tool call short, so the user is told to read it in full before approving.
  const commands = `goal show ${goal.id}, then goal approve ${open.id} or goal deny ${open.id}`;
  const values = Object.values(open.args).map((value) => JSON.stringify(value));
  return item(goal, `${open.tool} ${values.join(" ")}`, commands);
}

function readyItem(goal: GoalView): Item {
  const { id, evidence, pullRequest, openSuggestions: suggestions } = goal;
  const detail = `${evidence}${suggestions.length ? `, with ${formatCount(suggestions.length, "suggestion")} in goal show ${id}` : ""}`;
  if (pullRequest?.error)
    return item(
      goal,
      `${pullRequest.branch ? "its pull request is not followed" : "not pushed"}: ${pullRequest.error}`,
      `goal pr ${id}`,
    );
  if (pullRequest && pullRequest.goalId < id)
    return item(goal, `${detail}, not in the pull request`, `goal diff ${id}, then goal pr ${id}`);
  if (pullRequest?.url) return item(goal, detail, `${sanitise(pullRequest.url)}, or goal discard ${id}`);
  return item(goal, detail, `goal diff ${id}, then goal apply ${id} or goal discard ${id}`);
}

export function renderStatus(overview: Overview, colours: Colours): string {
  const { needsYou, ready, answered, failed, running, waiting, totals, schedules, daemon } = overview;
  const troubled = schedules
    .filter((each) => each.message)
    .map(({ id, text, message: detail, nextRunAt, goalId }) => ({
      title: `Schedule ${id}: ${text}`,
      detail: detail ?? "",
      command: goalId ? `goal show ${goalId}` : `goal cron ${nextRunAt ? "history" : "resume"} ${id}`,
    }));
  const causesFirst = needsYou.toSorted(
    (a, b) => Number(a.reason === "dependency") - Number(b.reason === "dependency"),
  );
  const why = (goal: GoalView) => goal.message || `It waits for ${daemon.running ? "a free slot" : "the daemon"}.`;

  const sections = [
    section(colours.yellow("Needs you"), totals.needsYou + troubled.length, "blocked", [
      ...troubled,
      ...causesFirst.map(blockedItem),
    ]),
    section(colours.green("Ready to review"), totals.ready, "done", ready.map(readyItem)),
    section(
      colours.green("Answered"),
      totals.answered,
      "done",
      answered.map((goal) => item(goal, "to read all of it", `goal show ${goal.id}`)),
    ),
    section(
      colours.red("Failed"),
      totals.failed,
      "failed",
      failed.map((goal) => item(goal, goal.message, `${nextCommands(goal)}, or goal discard ${goal.id}`)),
    ),
    section(
      colours.cyan("Running"),
      totals.running,
      "running",
      running.map((goal) => item(goal, daemon.running ? describeUsage(goal) : "interrupted", `goal wait ${goal.id}`)),
    ),
    section(
      "Waiting",
      totals.waiting,
      "queued",
      waiting.map((goal) => item(goal, why(goal), waitingCommand(goal))),
    ),
  ].filter(Boolean);
  return [
    ...(sections.length ? sections : ['Nothing is open. Start with: goal "fix type errors"']),
    footer(overview).join("\n"),
  ].join("\n\n");

  function section(heading: string, total: number, status: string, items: Item[]): string {
    const columns = process.stdout.columns ?? 120;
    const lines = items
      .slice(0, MAX_ITEMS_SHOWN)
      .flatMap(({ title, quote, detail, command }) => [
        `  ${truncateLine(title, columns - 2)}`,
        ...(quote ? [`    The model says: ${truncateLine(quote.replace(/\s+/g, " "), MAX_QUOTE_LENGTH)}`] : []),
        `    ${colours.dim(truncateLine(detail, Math.max(20, columns - command.length - 8)))} → ${command}`,
      ]);
    if (total > MAX_ITEMS_SHOWN) lines.push(`  and ${total - MAX_ITEMS_SHOWN} more → goal list --status ${status}`);
    return total ? [`${colours.bold(heading)} (${total})`, ...lines].join("\n") : "";
  }
}

function footer({ today, daemon, diskFull, pauses, schedules, totals, noticeTroubles, workers }: Overview): string[] {
  const known =
    today.costUsd === null && today.knownCostUsd > 0 ? `, at least ${formatDollars(today.knownCostUsd)}` : "";
  const [next] = schedules.flatMap(({ nextRunAt }) => nextRunAt ?? []).sort();
  const isNeeded = next || totals.running + totals.waiting > 0;

  return [
    `Today: ${today.modelCalls || today.inputTokens ? `${formatCount(today.modelCalls, "model call")} · ${describeSpending(today)}${known}` : "nothing spent"}`,
    ...pauses.map(
      ({ provider, resumeAt }) => `${truncateLine(provider, 60)} is paused until ${formatTime(Date.parse(resumeAt))}.`,
    ),
    ...workers.map(({ name, labels, busy, concurrency, draining }) =>
      truncateLine(
        `Worker ${[name, ...labels].join(", ")}: ${busy} of ${concurrency} busy${draining ? ", draining" : ""}`,
        120,
      ),
    ),
    ...(next ? [`Next scheduled run: ${formatTime(Date.parse(next))} → goal cron list`] : []),
    ...noticeTroubles.map(({ target, error, waiting, givenUp }) => {
      const fates = [waiting && `${waiting} to be tried again`, givenUp && `${givenUp} given up`].filter(Boolean);
      return `Notices do not reach ${target}: ${sanitise(error)} (${fates.join(", ")}) → goal notify test`;
    }),
    ...(diskFull ? ["The disk is full, so nothing runs. Make room → goal gc"] : []),
    daemon.running
      ? `The daemon is running as process ${daemon.pid}.`
      : `The daemon is not running${isNeeded ? " → goal daemon start" : "."}`,
  ];
}
