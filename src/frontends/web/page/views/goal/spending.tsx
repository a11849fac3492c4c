import { formatCount, formatDuration } from "../../../../../base/units.ts";
import type { GoalView } from "../../../../../operations/views/goal-view.ts";
import type { RoleSpending } from "../../../../../operations/views/timeline.ts";
import { useApi } from "../../api.ts";
import { Meter } from "../../components/indicators.tsx";
import { Panel } from "../../components/layout.tsx";
import { Facts } from "../../components/text.tsx";
import { formatAmount, formatNumber, formatShortNumber } from "../../format.ts";

function CapMeter(props: { name: string; used: number | null; cap: number; format(amount: number): string }) {
  const { name, used, cap, format } = props;
  return (
    <div class="allowance">
      <span>{name}</span>
      <span>
        <b>{used === null ? "unknown" : format(used)}</b> <span class="soft">of {format(cap)}</span>
      </span>
      <Meter share={(used ?? 0) / cap} />
    </div>
  );
}

export function SpendingPanel({ goal: { id, usage, limits, elapsedMs, cache } }: { goal: GoalView }) {
  const { data: roles = [] } = useApi<RoleSpending[]>(`goals/${id}/spending`);
  const byRole = roles.map(({ role, model, modelCalls, costUsd }) => [
    roles.filter((each) => each.role === role).length > 1 ? `${role}, ${model}` : role,
    `${formatAmount(costUsd)} · ${formatCount(modelCalls, "call")}`,
  ]);
  const hits = Object.entries(cache).flatMap(([layer, count]) => (count ? `${count} ${layer}` : []));
  const isCostAssumed = usage.countedUsd > (usage.costUsd ?? 0);

  return (
    <Panel title="Spending">
      <CapMeter name="Cost" used={usage.costUsd} cap={limits.maxCostUsd} format={formatAmount} />
      {isCostAssumed && (
        <CapMeter
          name="Counted against the cap"
          used={usage.countedUsd}
          cap={limits.maxCostUsd}
          format={formatAmount}
        />
      )}
      <CapMeter
        name={usage.estimated ? "Tokens, estimated" : "Tokens"}
        used={usage.countedTokens}
        cap={limits.maxTokens}
        format={formatShortNumber}
      />
      <CapMeter name="Model calls" used={usage.modelCalls} cap={limits.maxSteps} format={formatNumber} />
      <CapMeter name="Time" used={elapsedMs} cap={limits.timeoutMs} format={formatDuration} />
      <Facts of={{ ...Object.fromEntries(byRole), "cache hits": hits.join(", ") }} />
    </Panel>
  );
}
