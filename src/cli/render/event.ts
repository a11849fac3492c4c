import { formatDuration } from "../../config/units.ts";
import { formatMessage } from "../../frontends/next-steps.ts";
import type { Event, LoggedEvent } from "../../trace/event.ts";
import { narrate } from "../../trace/narrate.ts";
import { type Colours, indented, oneLine, plain } from "../terminal.ts";
import { describeSpending } from "./usage.ts";

export function describeEvent(event: Event): string {
  switch (event.type) {
    case "model.replied":
      return `${narrate(event)} (${describeSpending(event.usage)} · ${formatDuration(event.durationMs)})${event.text.trim() && `: ${event.text.trim()}`}`;
    case "tool.started":
      return oneLine(narrate(event), event.tool.length + 201);
    case "tool.finished":
      return `${event.failed ? "✗" : "→"} ${oneLine(event.output, 200)}`;
    default:
      return formatMessage(narrate(event), "nextSteps" in event ? event.nextSteps : []);
  }
}

export function renderLogLine(event: LoggedEvent, { dim }: Colours): string {
  const time = new Date(event.time).toTimeString().slice(0, 8);
  const margin = event.type.startsWith("tool.") ? "   " : " ";
  return `${dim(time)}${margin}${indented(plain(describeEvent(event)), " ".repeat(11))}`;
}
