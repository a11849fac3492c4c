import { formatDuration } from "../../../../../base/units.ts";
import type { Board } from "../../../../../operations/views/board.ts";
import type { Stats } from "../../../../../operations/views/stats.ts";
import { useApi } from "../../api.ts";
import { Collapsible, PageHeading, Table } from "../../components/layout.tsx";
import { Filter, Tabs } from "../../components/navigation.tsx";
import { Empty, Loaded } from "../../components/states.tsx";
import { formatInterval, formatNumber, formatPercent, formatShortNumber, formatSpending } from "../../format.ts";
import { currentUrl, type UrlQuery, useQuery } from "../../router.ts";
import { Charts, costPerDone } from "./charts.tsx";
import { MemoryPanel } from "./memory.tsx";
import { GroupPanel, SavingsPanel, TotalSpending } from "./spending.tsx";

const RANGES = [
  { name: "7d", label: "7 days", since: "7d" },
  { name: "30d", label: "30 days", since: "30d" },
  { name: "90d", label: "90 days", since: "90d" },
  { name: "year", label: "Year", since: "365d" },
  { name: "all", label: "All" },
];

const PERIODS: [string, string][] = [
  ["", "Automatic period"],
  ["day", "By day"],
  ["week", "By week"],
  ["month", "By month"],
];

export function TrendsView() {
  const { range: chosen = "90d", project, period } = useQuery();
  const { since } = RANGES.find(({ name }) => name === chosen) ?? {};
  const loading = useApi<Stats>("stats", { since, period, project });
  const projects = useApi<Board>("board").data?.projects ?? [];

  const filters = (
    <div class="buttons">
      <Filter
        label="Project"
        name="project"
        choices={[["", "Every project"], ...projects.map((path): [string, string] => [path, path])]}
      />
      <Filter label="Period" name="period" choices={PERIODS} />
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
      <TotalSpending filter={{ since, project }} />
      <Loaded from={loading}>
        {(stats) =>
          stats.goals ? (
            <Figures stats={stats} filter={{ since, project }} />
          ) : (
            <Empty
              title={`No goal${project ? " of this project" : ""} was done or failed${since ? " in this range" : ""}`}
            >
              Goals that are unfinished, cancelled or already met are in no rate.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}

function Figures({ stats, filter }: { stats: Stats; filter: UrlQuery }) {
  const { perDone, unpriced } = stats;
  const tiles = [
    [
      "Done",
      formatNumber(stats.done),
      `${formatNumber(stats.failed)} failed or stuck, ${formatNumber(stats.discarded)} discarded`,
    ],
    ["Right first try", formatPercent(stats.firstTryRate), `95% interval ${formatInterval(stats.firstTryInterval)}`],
    [
      "Spent on these goals",
      formatSpending(stats),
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
      <SavingsPanel stats={stats} />
      {!filter.project && <GroupPanel by="project" filter={filter} />}
      <GroupPanel by="model" filter={filter} />
      <Collapsible name="figures" class="card panel" summary="The figures as a table">
        <Table
          label={`Figures by ${stats.period}`}
          columns={["From", "Goals", "Success", "Interval", "Cost per done", "Exact", "Pattern", "Learned"]}
          rows={rows}
        />
      </Collapsible>
    </>
  );
}
