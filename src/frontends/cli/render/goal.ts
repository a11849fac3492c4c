import { basename } from "node:path";
import { formatDuration, formatNumber } from "../../../base/units.ts";
import type { GoalView } from "../../../operations/views/goal-view.ts";
import { awaitsApproval } from "../../../state/queue/goal.ts";
import type { PullRequest } from "../../../state/queue/pull-requests.ts";
import { describeCheckRecord, describeReceipt } from "../../../state/queue/receipt.ts";
import { formatMessage } from "../../next-steps.ts";
import { type Colours, indent, sanitise } from "../terminal.ts";
import { describeApproval } from "./approval.ts";
import { drawPlan } from "./plan.ts";
import { renderTable } from "./table.ts";
import { describeLimits, describeUsage } from "./usage.ts";

const STATUS_COLOURS = {
  queued: "dim",
  running: "cyan",
  blocked: "yellow",
  done: "green",
  failed: "red",
  cancelled: "dim",
} as const;

function describeState({ status, reason, evidence, review }: GoalView): string {
  return [status, evidence ?? reason?.replaceAll("_", " "), review].filter(Boolean).join(", ");
}

export function renderGoal(goal: GoalView, colours: Colours, stat = ""): string {
  const { bold, dim } = colours;
  const isWaiting = goal.status === "queued" || goal.status === "running";
  const title = `${bold(`Goal ${goal.id}`)} ${colours[STATUS_COLOURS[goal.status]](describeState(goal))}: ${indent(sanitise(goal.text), "  ")}`;

  const files = stat.split("\n").flatMap((line) => line.trim() || []);
  const section = (heading: string, lines: string[]) =>
    lines.length ? [heading, ...lines.map((line) => `  ${line}`)] : [];
  const { metric } = goal;
  const unfinished = [
    ...section("Checks:", goal.checks.map(describeCheckRecord)),
    ...(metric ? [`Number: ${formatNumber(metric.before)} → ${formatNumber(metric.after)} (${metric.command})`] : []),
    ...section("Best work so far:", files),
  ];
  const body = [
    ...section("Plan:", drawPlan(goal.subtasks)),
    ...(goal.receipt ? [...describeReceipt(goal.receipt, files), `Tree: ${goal.receipt.tree}`] : unfinished),
    ...(goal.pullRequest ? [`Pull request: ${describePullRequest(goal.id, goal.pullRequest)}`] : []),
    ...(goal.startedAt && goal.status !== "queued" ? [`Used: ${describeUsage(goal)}`] : []),
    ...goal.approvals.filter(({ status }) => status === "pending" && awaitsApproval(goal)).map(describeApproval),
    ...(isWaiting ? [`Limits: ${describeLimits(goal)}${goal.priority ? ` · priority ${goal.priority}` : ""}`] : []),
  ];
  const next = [
    goal.answer ?? (!goal.review && formatMessage(goal.message, goal.nextSteps)),
    ...nextCommands(goal),
  ].flatMap((line) => (line ? sanitise(line) : []));
  const labelled = body.map((line) => `  ${indent(sanitise(line), "      ").replace(/^[A-Z][\w ]+:/, dim)}`);
  return [title, ...labelled, "", ...next].join("\n").trimEnd();
}

function describePullRequest(id: number, { status, url, error }: PullRequest): string {
  if (url) return status === "open" ? url : `${url} (${status})`;
  if (!error) return "the daemon is about to open it";
  return `not opened. ${error}\n${status === "pending" ? "The daemon tries again. To do so now" : "To try again"}: goal pr ${id}`;
}

function nextCommands({ id, status, reason, changed, review, nextSteps }: GoalView): string[] {
  if (review) return review === "applied" ? [`To take it out of your files: goal undo ${id}`] : [];
  if (reason === "rate_limit") return [`To ask the provider again now: goal retry ${id}`];
  if (status === "queued" || status === "running") return [`Follow it with: goal wait ${id}`];
  if (status === "done") return changed ? [`See it with \`goal diff ${id}\`, and take it with: goal apply ${id}`] : [];

  const best = changed
    ? [`See the best work so far with \`goal diff ${id}\`, and take it with: goal apply ${id} --partial`]
    : [];
  if (reason !== "attempts" && reason !== "refused") return best;

  const needsNewGoal = nextSteps.some(({ action }) => action === "addGoal");
  const retry = needsNewGoal ? [] : [`To go on, with or without a hint: goal retry ${id} "<a hint>"`];
  return [...best, `See what was tried with: goal logs ${id}`, ...retry];
}

export function renderList(goals: GoalView[], colours: Colours): string {
  if (!goals.length) return 'No goals. Start one with: goal "fix type errors"';

  const age = ({ createdAt }: GoalView) =>
    /^\d+[a-z]/.exec(formatDuration(Math.max(1000, Date.now() - Date.parse(createdAt ?? ""))))?.[0] ?? "";
  const rows = goals.map((goal) => [
    String(goal.id),
    describeState(goal),
    age(goal),
    basename(goal.project),
    goal.text,
  ]);
  const paint = (cell: string, column: number, row: number) =>
    column === 1 ? colours[STATUS_COLOURS[goals[row]?.status ?? "queued"]](cell) : cell;
  return renderTable(["ID", "STATUS", "AGE", "PROJECT", "GOAL"], rows, colours, paint);
}

export function renderPatch(patch: string, { bold, cyan, green, red }: Colours): string {
  const paint = (line: string) => {
    if (/^(diff |index |--- |\+\+\+ )/.test(line)) return bold(line);
    if (line.startsWith("@@")) return cyan(line);
    if (line.startsWith("+")) return green(line);
    return line.startsWith("-") ? red(line) : line;
  };
  return sanitise(patch).trimEnd().split("\n").map(paint).join("\n");
}
