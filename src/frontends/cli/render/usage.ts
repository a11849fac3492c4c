import { formatCost, formatCount, formatDollars, formatDuration } from "../../../base/units.ts";
import type { GoalView } from "../../../operations/views/goal-view.ts";

export function formatCompact(count: number): string {
  if (count < 1000) return String(count);
  return count < 1e6 ? `${Number((count / 1e3).toFixed(1))}k` : `${Number((count / 1e6).toFixed(2))}M`;
}

export function describeSpending(
  usage: Pick<GoalView["usage"], "inputTokens" | "outputTokens" | "costUsd" | "estimated"> & { countedUsd?: number },
): string {
  const tokens = `${usage.estimated ? "about " : ""}${formatCompact(usage.inputTokens + usage.outputTokens)} tokens`;
  const { costUsd, countedUsd = costUsd ?? 0 } = usage;
  const isAssumed = formatDollars(countedUsd) !== formatDollars(costUsd ?? 0);
  return `${tokens} · ${formatCost(costUsd)}${isAssumed ? ` (the caps count ${formatDollars(countedUsd)})` : ""}`;
}

export function describeUsage({ attempts, usage, cache, elapsedMs }: GoalView): string {
  const model =
    usage.inputTokens > 0 || usage.modelCalls > 0
      ? `${formatCount(usage.modelCalls, "model call")} · ${describeSpending(usage)}`
      : "no model calls";
  const reused = [
    cache.exact && formatCount(cache.exact, "cached reply", "cached replies"),
    cache.pattern && "a cached plan",
    cache.learned && "a replayed change",
  ];
  return [attempts && formatCount(attempts, "attempt"), model, ...reused, formatDuration(elapsedMs)]
    .filter(Boolean)
    .join(" · ");
}

export function describeLimits({ model, selfHosted, mayUseOutsideAgent, limits }: GoalView): string {
  const caps = [
    formatCount(limits.maxSteps, "step"),
    `${formatCompact(limits.maxTokens)} tokens`,
    // A self-hosted model counts as free, so the cost cap does not apply to it.
    ...(selfHosted ? [] : [formatDollars(limits.maxCostUsd)]),
  ];
  const exception = model && mayUseOutsideAgent ? " · an outside agent's spending is not capped" : "";
  return `${model ?? "no model"} · at most ${[formatCount(limits.attempts, "attempt"), ...(model ? caps : []), formatDuration(limits.timeoutMs)].join(", ")}${exception}`;
}
