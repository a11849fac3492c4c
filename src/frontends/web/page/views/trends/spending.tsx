import { formatCount } from "../../../../../base/units.ts";
import type { readCacheTotals } from "../../../../../operations/admin/cache.ts";
import type { Stats } from "../../../../../operations/views/stats.ts";
import type { Spending } from "../../../../../state/budgets/spending.ts";
import { useApi } from "../../api.ts";
import { Panel, Table } from "../../components/layout.tsx";
import { Loaded } from "../../components/states.tsx";
import { Facts } from "../../components/text.tsx";
import {
  baseName,
  formatInterval,
  formatNumber,
  formatPercent,
  formatShortNumber,
  formatSpending,
} from "../../format.ts";
import { currentUrl, type UrlQuery } from "../../router.ts";
import { costPerDone } from "./charts.tsx";

export function TotalSpending({ filter }: { filter: UrlQuery }) {
  return (
    <Loaded from={useApi<Spending>("spending", filter)}>
      {(spending) => (
        <p>
          Total spending{filter.since ? " in this range" : ""}: <b>{formatSpending(spending)}</b>, on{" "}
          {formatCount(spending.modelCalls, "model call")}.{" "}
          <span class="soft">
            This includes {filter.project ? "" : "evals, and "}goals that are unfinished or cancelled.
            {spending.costUsd === null &&
              ' Some prices are unknown. You can give them under "models" in your settings.'}
          </span>
        </p>
      )}
    </Loaded>
  );
}

export function GroupPanel({ by, filter }: { by: "project" | "model"; filter: UrlQuery }) {
  const renderName = (name: string | null) =>
    name && by === "project" ? (
      <a href={currentUrl({ project: name })} title={name}>
        {baseName(name)}
      </a>
    ) : (
      (name ?? "no model")
    );

  return (
    <Panel title={`By ${by}`}>
      <Loaded from={useApi<Stats>("stats", { ...filter, by })}>
        {({ groups }) => (
          <Table
            label={`Figures by ${by}`}
            columns={[by === "project" ? "Project" : "Model", "Goals", "Success", "Interval", "Cost per done", "Spent"]}
            rows={groups.map((group) => [
              renderName(group.name),
              formatNumber(group.goals),
              formatPercent(group.successRate),
              formatInterval(group.successInterval),
              costPerDone(group),
              formatSpending(group),
            ])}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export function SavingsPanel({ stats: { reused, perKept } }: { stats: Stats }) {
  const layers = Object.values(useApi<ReturnType<typeof readCacheTotals>>("cache").data ?? {});
  const tokens = layers.reduce((sum, { savedTokens }) => sum + savedTokens, 0);
  const knownCostUsd = layers.reduce((sum, { savedCostUsd }) => sum + (savedCostUsd ?? 0), 0);
  const costUsd = layers.some(({ savedCostUsd }) => savedCostUsd === null) ? null : knownCostUsd;

  return (
    <Panel title="What learning saved">
      <Facts
        of={{
          "With no model call": `${formatCount(reused.ruleFindings, "finding")} mended by rules, and ${formatCount(reused.replays, "change")} replayed`,
          "Shown to the agent": `${formatCount(reused.examples, "example")} of earlier work`,
          "For each kept result":
            perKept.attempts !== null &&
            `${perKept.attempts.toFixed(1)} attempts and ${formatShortNumber(perKept.tokens ?? 0)} tokens`,
          "Not spent again":
            tokens &&
            `${formatShortNumber(tokens)} tokens, cost ${formatSpending({ costUsd, knownCostUsd })}. This is what the reused work first cost, over all projects and all time.`,
        }}
      />
    </Panel>
  );
}
