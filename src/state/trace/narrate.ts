import { formatCount, formatDuration, formatNounList, formatNumber } from "../../base/units.ts";
import { problemNoun } from "../../checks/problem-noun.ts";
import type { Event } from "./event.ts";

type AttemptEvent = { attempt: number; executor: string; subtask?: string };

const REUSED = { exact: "Reusing a reply", pattern: "Reusing the plan", learned: "Replaying the change" };
const CHECKED = {
  start: "the start",
  confirm: "the start again",
  canary: "that a planted error is noticed",
  repeat: "that the pass repeats",
  coverage: "that an error planted in the change is noticed",
  change: "the change",
  reverted: "whether a part of the change is missed",
  narrowed: "only the tests that matter",
  counted: "which statements the tests run",
  fault: "that a planted fault is caught",
  measure: "the number",
};
const WHEN = {
  start: " at the start",
  confirm: " at the start, again",
  canary: " with a planted error",
  change: "",
  repeat: " again",
  coverage: " with a planted error",
  reverted: " without a part of the change",
  narrowed: " with fewer files",
  counted: " with counters",
  fault: " with a planted fault",
};

export function attemptName({ attempt, executor, subtask }: AttemptEvent): string {
  const numbered = attempt ? `Attempt ${attempt}` : "Fixers";
  const name = executor === "plan" ? "Plan" : numbered;
  return subtask ? `Subtask ${subtask}, ${name.toLowerCase()}` : name;
}

/** Describes an event in a sentence. The text is not escaped, so each front end must make it safe to show. */
export function narrateEvent(event: Event): string {
  switch (event.type) {
    case "goal.queued":
      return "Queued";
    case "goal.started":
      return "Started";
    case "goal.ended":
      return `Ended as ${event.status}${event.reason ? ` (${event.reason})` : ""}: ${event.message}`;
    case "goal.reviewed":
      return `The change was ${event.action}`;
    case "goal.published":
      return `Pull request: ${event.url}`;
    case "goal.waiting":
      return `Waiting. ${event.message}`;
    case "goal.noted":
      return `Note: ${event.text}`;
    case "warning":
      return `Warning: ${event.message}`;
    case "setup.started":
      return `Setting up: ${event.command}`;
    case "command.started":
      return `Running: ${event.command}`;
    case "check.started":
      return `Checking ${CHECKED[event.phase]}: ${event.command}`;
    case "check.finished": {
      const failure = event.problems ? formatCount(event.problems, problemNoun(event.kind)) : "does not pass";
      const took = event.cached ? "known" : formatDuration(event.durationMs);
      if (event.phase === "measure") return `Measured once (${took})`;
      return `${event.name}${WHEN[event.phase]}: ${event.passed ? "passes" : failure} (${took})`;
    }
    case "metric.measured":
      return `It measures ${formatNumber(event.after)}, against ${formatNumber(event.before)} ${event.isBetter ? "at the start" : "before this attempt"}`;
    case "attempt.started":
      return `${attemptName(event)} ${event.resumed ? "goes on" : "started"}${event.model ? ` with ${event.model}` : ""}`;
    case "attempt.finished":
      if (event.accepted) return `${attemptName(event)} accepted`;
      return `${attemptName(event)} ${event.attempt ? "rejected" : "were not enough"}: ${event.why}`;
    case "attempt.placed":
      return `It runs on ${event.worker}`;
    case "cache.hit":
      return `${REUSED[event.layer]} of goal ${event.sourceGoalId}`;
    case "cache.rejected":
      return `The replay was dropped: ${event.why}`;
    case "memory.recalled":
      return `Recalled ${formatNounList("learning", event.learningIds)}`;
    case "memory.learned":
      return `Learned (${event.learningId}): ${event.text}`;
    case "memory.examples":
      return `Showed as examples: ${event.sources.join(", ")}`;
    case "rule.found":
      return `Found a rule for ${event.rule.code}: ${describeRule(event.rule)}`;
    case "rule.retired":
      return `Retired a rule, because its work was rejected: ${describeRule(event.rule)}`;
    case "rule.applied":
      return `A rule mended ${formatCount(event.sites.length, "finding")}: ${describeRule(event.rule)}`;
    case "model.started":
      return `Waiting for the ${event.role} (${event.model})`;
    case "model.replied":
      return `The ${event.role} replied`;
    case "context.compacted":
      return event.how === "cut"
        ? "Tool output was cut to fit the window"
        : "Earlier steps were summarised to fit the window";
    case "model.failed":
      return `No answer from ${event.model}: ${event.why}`;
    case "tool.started":
      return `${event.tool} ${event.args.command ?? event.args.pattern ?? event.args.path ?? event.args.url ?? ""}`.trim();
    case "tool.decided":
      return `${event.verdict}: ${event.why}`;
    case "approval.requested":
      return `Approval ${event.approvalId} is needed for ${event.tool}`;
    case "approval.answered":
      return `Approval ${event.approvalId} was ${event.status}${event.message ? `: ${event.message}` : ""}`;
    case "tool.finished":
      return `${event.tool} ${event.failed ? "failed" : "finished"}`;
  }
}

export const describeRule = ({ pattern, replacement }: { pattern: string; replacement: string }) =>
  [pattern, replacement].map((code) => `\`${code.replace(/\s+/g, " ")}\``).join(" → ");
