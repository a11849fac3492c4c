import { basename } from "node:path";
import { formatCount, formatDuration, formatNumber } from "../../../base/units.ts";
import type { AttemptView } from "../../../operations/views/attempts.ts";
import type { GoalState, GoalView } from "../../../operations/views/goal-view.ts";
import { awaitsApproval } from "../../../state/queue/goal.ts";
import { describeCheckRecord, describeReceipt } from "../../../state/queue/receipt.ts";
import { formatMessage } from "../../next-steps.ts";
import { type Colours, indent, sanitise } from "../terminal.ts";
import { describeApproval } from "./approval.ts";
import { describeRejections } from "./attempts.ts";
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

export function describeState({ status, reason, evidence, review, interrupted }: GoalState): string {
  // This reason also stands for an outage.
  const why = reason === "rate_limit" ? "provider paused" : reason?.replaceAll("_", " ");
  return [interrupted ? "interrupted" : status, evidence ?? why, review].filter(Boolean).join(", ");
}

export function renderGoal(goal: GoalView, colours: Colours, stat: string, attempts: AttemptView[]): string {
  const { bold, dim } = colours;
  const isWaiting = goal.status === "queued" || goal.status === "running";
  const title = `${bold(`Goal ${goal.id}`)} ${colours[STATUS_COLOURS[goal.status]](describeState(goal))}: ${indent(sanitise(goal.text), "  ")}`;

  const files = stat.split("\n").flatMap((line) => line.trim() || []);
  const section = (heading: string, lines: string[]) =>
    lines.length ? [heading, ...lines.map((line) => `  ${line}`)] : [];
  const { metric } = goal;
  const unfinished = [
    ...section("Checks:", goal.checks.map(describeCheckRecord)),
    ...section("Rejected:", describeRejections(attempts)),
    ...(metric ? [`Number: ${formatNumber(metric.before)} → ${formatNumber(metric.after)} (${metric.command})`] : []),
    ...section("Best work so far:", files),
  ];
  const body = [
    ...(goal.revises ? [`Revises: goal ${goal.revises}`] : []),
    ...(goal.run ? [`Command: ${goal.run}`] : []),
    ...(goal.discardReason ? [`Discarded because: ${goal.discardReason}`] : []),
    ...(goal.issue ? [`Issue: ${goal.issue}`] : []),
    ...(goal.title && goal.title !== goal.text && !goal.summary?.startsWith(goal.title)
      ? [`Title: ${goal.title}`]
      : []),
    // Each line is marked, so that the model's text cannot pass for a part of the receipt.
    ...section("In the model's words:", goal.summary?.split(/\r?\n/).map((line) => `│ ${line}`.trimEnd()) ?? []),
    ...section("Plan:", drawPlan(goal.subtasks)),
    ...(goal.receipt ? [...describeReceipt(goal.receipt, files), `Tree: ${goal.receipt.tree}`] : unfinished),
    ...(goal.pullRequest ? [`Pull request: ${describePullRequest(goal.id, goal.pullRequest)}`] : []),
    ...section(
      "Suggested next:",
      goal.openSuggestions.flatMap(({ number, text }) => [text, `  → goal --suggestion ${goal.id}.${number}`]),
    ),
    ...(goal.startedAt && goal.status !== "queued" ? [`Used: ${describeUsage(goal)}`] : []),
    ...goal.approvals.filter(({ status }) => status === "pending" && awaitsApproval(goal)).map(describeApproval),
    ...(isWaiting ? [`Limits: ${describeLimits(goal)}${goal.priority ? ` · priority ${goal.priority}` : ""}`] : []),
  ];
  const next = [
    goal.answer ?? (!goal.review && formatMessage(goal.message, goal.nextSteps)),
    ...nextCommands(goal),
  ].flatMap((line) => (line ? sanitise(line) : []));
  const labelled = body.map((line) => `  ${indent(sanitise(line), "      ").replace(/^[A-Z][\w ']+:/, dim)}`);
  return [title, ...labelled, "", ...next].join("\n").trimEnd();
}

type PullRequestView = NonNullable<GoalView["pullRequest"]>;

export function describeFollowing({ untilMerged }: PullRequestView): string | undefined {
  if (!untilMerged || untilMerged.needsYou) return undefined;
  return `goald follows it until it is merged, with ${formatCount(untilMerged.roundsLeft, "round")} of revisions left.`;
}

function describePullRequest(id: number, pullRequest: PullRequestView): string {
  const { status, url, branch, error, goalId } = pullRequest;
  if (!branch) {
    if (!error) return "the daemon is about to push this goal";
    return `not pushed. ${error}\n${status === "pending" ? "The daemon tries again. To do so now" : "To try again"}: goal pr ${id}`;
  }
  const state =
    status === "pushed"
      ? `for you to open, from the branch ${branch}${url ? `: ${url}` : ""}`
      : `${url}${status === "open" ? "" : ` (${status})`}`;
  const lines = [
    state,
    goalId < id && `This revision is not in it. To push it: goal pr ${id}`,
    describeFollowing(pullRequest),
    error && `The daemon could not look at it. ${error}`,
  ];
  return lines.filter(Boolean).join("\n");
}

function nextCommands(goal: GoalView): string[] {
  const { id, status, reason, changed, review, revisedBy, nextSteps, run, interrupted } = goal;
  if (review === "revised" && revisedBy)
    return [`Goal ${revisedBy} stands for this one. See it with: goal show ${revisedBy}`];
  if (review) return review === "applied" ? [`To take it out of your files: goal undo ${id}`] : [];
  if (reason === "rate_limit") return [`To ask the provider again now: goal retry ${id}`];
  if (interrupted) return [`The process that ran it has stopped. To go on: goal wait ${id}`];
  if (status === "queued" || status === "running") return [`Follow it with: goal wait ${id}`];
  if (status === "done")
    return changed
      ? [
          `To have it changed: goal revise ${id} "<what to change>"`,
          `See it with \`goal diff ${id}\`, and take it with: goal apply ${id}`,
        ]
      : [];

  const best = changed
    ? [`See the best work so far with \`goal diff ${id}\`, and take it with: goal apply ${id} --partial`]
    : [];
  if (reason !== "attempts" && reason !== "refused") return best;

  const needsNewGoal = nextSteps.some(({ action }) => action === "addGoal");
  const again = run
    ? `To run it again: goal retry ${id}`
    : `To go on, with or without a hint: goal retry ${id} "<a hint>"`;
  const retry = needsNewGoal ? [] : [again];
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
