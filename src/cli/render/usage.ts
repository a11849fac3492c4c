import { counted, formatCost, formatDollars, formatDuration } from "../../config/units.ts";
import type { GoalView } from "../../operations/view.ts";

export function compact(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${Number((count / 1e3).toFixed(1))}k` : `${Number((count / 1e6).toFixed(2))}M`;
}

export function describeSpending(
  usage: Pick<GoalView["usage"], "inputTokens" | "outputTokens" | "costUsd" | "estimated">,
): string {
  const tokens = `${usage.estimated ? "about " : ""}${compact(usage.inputTokens + usage.outputTokens)} tokens`;
  return `${tokens} · ${formatCost(usage.costUsd)}`;
}

export function describeUsage({ attempts, usage, cache, elapsedMs }: GoalView): string {
  const model = usage.modelCalls
    ? `${counted(usage.modelCalls, "model call")} · ${describeSpending(usage)}`
    : "no model calls";
  const reused = [
    cache.exact && counted(cache.exact, "cached reply", "cached replies"),
    cache.pattern && "a cached plan",
    cache.learned && "a replayed change",
  ];
  return [attempts && counted(attempts, "attempt"), model, ...reused, formatDuration(elapsedMs)]
    .filter(Boolean)
    .join(" · ");
}

export function describeLimits({ model, limits }: GoalView): string {
  const caps = [
    counted(limits.maxSteps, "step"),
    `${compact(limits.maxTokens)} tokens`,
    formatDollars(limits.maxCostUsd),
  ];
  return `${model ?? "no model"} · at most ${[counted(limits.attempts, "attempt"), ...(model ? caps : []), formatDuration(limits.timeoutMs)].join(", ")}`;
}
