import { formatDuration } from "../../../../../base/units.ts";
import type { Board } from "../../../../../operations/views/board.ts";
import type { Stats } from "../../../../../operations/views/stats.ts";
import { useApi } from "../../api.ts";
import { Collapsible, PageHeading, Table } from "../../components/layout.tsx";
import { Tabs } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { formatAmount, formatInterval, formatNumber, formatPercent, formatShortNumber } from "../../format.ts";
import { currentUrl, navigate, useQuery } from "../../router.ts";
import { Charts, costPerDone } from "./charts.tsx";
import { MemoryPanel } from "./memory.tsx";

const RANGES = [
  { name: "30d", label: "30 days", since: "30d", period: "day" },
  { name: "90d", label: "90 days", since: "90d" },
  { name: "year", label: "Year", since: "365d" },
  { name: "all", label: "All" },
];

export function TrendsView() {
  const { range: chosen = "90d", project } = useQuery();
  const { since, period } = RANGES.find(({ name }) => name === chosen) ?? {};
  const loading = useApi<Stats>("stats", { since, period, project });
  const projects = useApi<Board>("board").data?.projects ?? [];

  const filters = (
    <div class="buttons">
      <select
        aria-label="Project"
        value={project ?? ""}
        onChange={({ currentTarget }) => navigate(currentUrl({ project: currentTarget.value }))}
      >
        <option value="">Every project</option>
        {projects.map((path) => (
          <option key={path}>{path}</option>
        ))}
      </select>
      <Tabs
        label="Range"
        links={RANGES.map(({ name, label }) => [label, currentUrl({ range: name }), name === chosen])}
      />
    </div>
  );

  return (
    <>
      <PageHeading title="Trends" aside={filters}>
        How goals have gone, of those that were done or failed
      </PageHeading>
      <Loaded from={loading}>
        {(stats) =>
          stats.goals ? (
            <Figures stats={stats} />
          ) : (
            <Empty title="No goals ended in this range">
              Rates and costs show here once a goal is done or has failed.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Figures({ stats }: { stats: Stats }) {
  const { perDone, unpriced } = stats;
  const tiles = [
    [
      "Done",
      formatNumber(stats.done),
      `${formatNumber(stats.failed)} failed, ${formatNumber(stats.discarded)} discarded`,
    ],
    ["Right first try", formatPercent(stats.firstTryRate), `95% interval ${formatInterval(stats.firstTryInterval)}`],
    [
      "Spent",
      `${unpriced ? "≥ " : ""}${formatAmount(stats.knownCostUsd)}`,
      unpriced ? `${formatNumber(unpriced)} with unknown prices` : "at known prices",
    ],
    [
      "Time per done goal",
      perDone.elapsedMs === null ? "–" : formatDuration(perDone.elapsedMs),
      `and ${formatShortNumber(perDone.tokens ?? 0)} tokens`,
    ],
  ];
  const rows = stats.buckets
    .toReversed()
    .map((bucket) => [
      bucket.start,
      formatNumber(bucket.goals),
      formatPercent(bucket.successRate),
      formatInterval(bucket.successInterval),
      costPerDone(bucket),
      ...[bucket.cache.exact, bucket.cache.pattern, bucket.cache.learned].map(formatNumber),
    ]);

  return (
    <>
      <dl class="tiles">
        {tiles.map(([name, value, note]) => (
          <div key={name} class="card">
            <dt>{name}</dt>
            <dd class="figure">{value}</dd>
            <dd>{note}</dd>
          </div>
        ))}
      </dl>
      <div class="halves">
        <Charts stats={stats} />
        <MemoryPanel memory={stats.memory} />
      </div>
      <Collapsible class="card panel" summary="The figures as a table">
        <Table
          label={`Figures by ${stats.period}`}
          columns={["From", "Goals", "Success", "Interval", "Cost per done", "Exact", "Pattern", "Learned"]}
          rows={rows}
        />
      </Collapsible>
    </>
  );
}
