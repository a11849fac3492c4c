import { counted, formatDuration } from "../../../../config/units.ts";
import type { RoleSpending } from "../../../../operations/timeline.ts";
import type { GoalView } from "../../../../operations/view.ts";
import { useApi } from "../../api.ts";
import { compact, dollars, number } from "../../format.ts";
import { Panel } from "../../parts/layout.tsx";
import { Meter } from "../../parts/marks.tsx";
import { Facts } from "../../parts/text.tsx";

function Allowance(props: { name: string; used: number | null; cap: number; format(amount: number): string }) {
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

export function Spending({ goal: { id, usage, limits, elapsedMs, cache } }: { goal: GoalView }) {
  const { data: roles = [] } = useApi<RoleSpending[]>(`goals/${id}/spending`);
  const byRole = roles.map(({ role, model, modelCalls, costUsd }) => [
    roles.filter((each) => each.role === role).length > 1 ? `${role}, ${model}` : role,
    `${dollars(costUsd)} · ${counted(modelCalls, "call")}`,
  ]);
  const hits = Object.entries(cache).flatMap(([layer, count]) => (count ? `${count} ${layer}` : []));
  const isCostAssumed = usage.countedUsd > (usage.costUsd ?? 0);

  return (
    <Panel title="Spending">
      <Allowance name="Cost" used={usage.costUsd} cap={limits.maxCostUsd} format={dollars} />
      {isCostAssumed && (
        <Allowance name="Counted against the cap" used={usage.countedUsd} cap={limits.maxCostUsd} format={dollars} />
      )}
      <Allowance
        name={usage.estimated ? "Tokens, estimated" : "Tokens"}
        used={usage.countedTokens}
        cap={limits.maxTokens}
        format={compact}
      />
      <Allowance name="Model calls" used={usage.modelCalls} cap={limits.maxSteps} format={number} />
      <Allowance name="Time" used={elapsedMs} cap={limits.timeoutMs} format={formatDuration} />
      <Facts of={{ ...Object.fromEntries(byRole), "cache hits": hits.join(", ") }} />
    </Panel>
  );
}
