import { formatDuration } from "../../../base/units.ts";
import type { Event, LoggedEvent } from "../../../state/trace/event.ts";
import { narrateEvent } from "../../../state/trace/narrate.ts";
import { formatMessage } from "../../next-steps.ts";
import { type Colours, indent, sanitise, truncateLine } from "../terminal.ts";
import { describeFailure } from "./attempts.ts";
import { describeSpending } from "./usage.ts";

export function describeEvent(event: Event): string {
  switch (event.type) {
    case "model.replied":
      return `${narrateEvent(event)} (${describeSpending(event.usage)} · ${formatDuration(event.durationMs)})${event.text.trim() && `: ${event.text.trim()}`}`;
    case "tool.started":
      return truncateLine(narrateEvent(event), event.tool.length + 201);
    case "tool.finished":
      return `${event.failed ? "✗" : "→"} ${truncateLine(event.output, 200)}`;
    default:
      return formatMessage(narrateEvent(event), "nextSteps" in event ? event.nextSteps : []);
  }
}

export function renderLogLine(event: LoggedEvent, { dim }: Colours): string {
  const time = new Date(event.time).toTimeString().slice(0, 8);
  const margin = event.type.startsWith("tool.") ? "   " : " ";
  const failures = event.type === "attempt.finished" ? (event.failures ?? []) : [];
  const text = [describeEvent(event), ...failures.flatMap(describeFailure)].join("\n");
  return `${dim(time)}${margin}${indent(sanitise(text), " ".repeat(11))}`;
}
