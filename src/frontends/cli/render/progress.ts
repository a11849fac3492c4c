import { formatDuration } from "../../../base/units.ts";
import { problemNoun } from "../../../checks/problem-noun.ts";
import { type Event, isExtraRun } from "../../../state/trace/event.ts";
import { coloursFor, isInteractiveOutput, truncateLine } from "../terminal.ts";
import { describeEvent } from "./event.ts";
import { describeSpending } from "./usage.ts";

const MILESTONES = [
  "setup.started",
  "check.finished",
  "attempt.started",
  "attempt.placed",
  "attempt.finished",
  "metric.measured",
  "cache.rejected",
  "memory.recalled",
  "memory.learned",
  "memory.examples",
  "rule.applied",
  "model.failed",
  "goal.waiting",
  "warning",
];
const ACTIVITIES = [
  "goal.queued",
  "goal.waiting",
  "goal.started",
  "setup.started",
  "command.started",
  "check.started",
  "attempt.started",
  "model.started",
  "tool.started",
];
const SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 120;

/**
 * Shows live progress on stderr. Milestones are printed as lines that stay. A terminal also gets one line, redrawn in
 * place, for the current activity.
 */
export class Progress {
  private readonly stream = process.stderr;
  private timer: NodeJS.Timeout | undefined;
  private readonly problemHistory = new Map<string, { noun: string; counts: number[] }>();
  private readonly usage = { inputTokens: 0, outputTokens: 0, costUsd: 0 as number | null, estimated: false };
  private activity = "";
  private since: number | undefined;

  show(event: Event & { time: string }): void {
    if (isInteractiveOutput(this.stream)) this.timer ??= setInterval(() => this.draw(), FRAME_MS).unref();
    this.updateTotals(event);
    if (ACTIVITIES.includes(event.type)) this.activity = describeEvent(event);

    // Without a terminal there is no activity line, so tool calls are printed to show that work goes on.
    const isReuse = event.type === "cache.hit" && event.layer !== "exact";
    const isExtra = event.type === "check.finished" && isExtraRun(event.phase);
    if ((MILESTONES.includes(event.type) && !isExtra) || isReuse || (!this.timer && event.type === "tool.started")) {
      const totals = event.type === "attempt.finished" && !this.timer ? this.totals(Date.parse(event.time)) : [];
      // A warning ends with what to do about it, so it is not cut to the terminal's width.
      const line = truncateLine(describeEvent(event), this.timer && event.type !== "warning" ? this.columns - 2 : 300);
      this.clear();
      this.stream.write(
        `  ${event.type === "tool.started" ? "  " : ""}${line}${totals.length ? ` [${totals.join(" · ")}]` : ""}\n`,
      );
    }
  }

  stop(): void {
    clearInterval(this.timer);
    this.clear();
    this.timer = undefined;
  }

  private get columns(): number {
    return this.stream.columns || 80;
  }

  private updateTotals(event: Event & { time: string }): void {
    if (event.type === "goal.started") this.since = Date.parse(event.time);

    if (event.type === "check.finished" && event.aimed && (event.passed || event.problems)) {
      const history = this.problemHistory.get(event.name) ?? { noun: `${problemNoun(event.kind)}s`, counts: [] };
      if (event.phase === "start") history.counts = [];
      if (history.counts.at(-1) !== event.problems) history.counts.push(event.problems);
      this.problemHistory.set(event.name, history);
    }
    if (event.type === "model.replied") {
      const { usage } = this;
      usage.inputTokens += event.usage.inputTokens;
      usage.outputTokens += event.usage.outputTokens;
      usage.estimated ||= event.usage.estimated;
      usage.costUsd =
        usage.costUsd === null || event.usage.costUsd === null ? null : usage.costUsd + event.usage.costUsd;
    }
  }

  private totals(now: number): string[] {
    const histories = [...this.problemHistory.values()].filter(({ counts }) => counts.some(Boolean));
    return [
      ...histories.map(({ noun, counts }) => `${noun} ${counts.slice(-5).join(" → ")}`),
      ...(this.usage.inputTokens ? [describeSpending(this.usage)] : []),
      ...(this.since ? [formatDuration(Math.max(1000, now - this.since))] : []),
    ];
  }

  private draw(): void {
    if (!this.activity) return;
    const { cyan, dim } = coloursFor(this.stream);
    const totals = truncateLine(this.totals(Date.now()).join(" · "), this.columns - 20);
    const frame = SPINNER[Math.floor(Date.now() / FRAME_MS) % SPINNER.length];
    this.stream.write(
      `\r\x1b[2K${cyan(frame)} ${truncateLine(this.activity, this.columns - totals.length - 5)}  ${dim(totals)}`,
    );
  }

  private clear(): void {
    if (this.timer) this.stream.write("\r\x1b[2K");
  }
}
