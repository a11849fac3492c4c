// One lookup in the exact layer among 10,000 replies: hashing a first request of the usual size, then finding its reply.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Bench } from "tinybench";
import { AGENT_TOOLS } from "../src/agent/tools/index.ts";
import { toToolDefinition } from "../src/agent/tools/tool.ts";
import { renderPrompt } from "../src/base/package-files.ts";
import { addCacheEntry, createCacheKey } from "../src/state/cache/entries.ts";
import { keepGoalEntries } from "../src/state/cache/maintenance.ts";
import { ReplyCache } from "../src/state/cache/replies.ts";
import { enqueueGoal } from "../src/state/queue/enqueue.ts";
import { openStore } from "../src/state/store/store.ts";
import { report, underMs } from "./support/report.ts";

const ENTRIES = 10_000;
const DAY_MS = 86_400_000;

const state = mkdtempSync(join(tmpdir(), "goal-bench-"));
const store = openStore(state);
const [system, tools] = [
  renderPrompt("worker", { role: "You are a careful programmer." }),
  AGENT_TOOLS.map(toToolDefinition),
];
const brief = "src/file.ts:12 TS2322 Type 'string' is not assignable to type 'number'.\n".repeat(40);
const request = (number) => [system, tools, [{ role: "user", text: `${number} ${brief}` }]];

store.write(() => {
  const goalId = enqueueGoal(store, {
    text: "fill",
    priority: 0,
    spec: { project: { root: "/project" }, request: {} },
  });
  const value = { message: { role: "assistant", text: "x".repeat(500), calls: [] } };
  for (let number = 0; number < ENTRIES; number++) {
    const entry = {
      layer: "exact",
      key: createCacheKey(...request(number)),
      project: "/project",
      tokens: 1,
      costUsd: 0,
      value,
    };
    addCacheEntry(store, entry, { goalId, attempt: "1" });
  }
  keepGoalEntries(store, goalId);
});

let next = 0;
const hit = (among) => () => {
  if (!ReplyCache.of(store).find(createCacheKey(...request(next++ % among)), DAY_MS))
    throw new Error("A lookup missed.");
};
// Going round all of them in order defeats the memory in front of the table.
const bench = new Bench({ time: 1000, throws: true }).add("memory", hit(100)).add("table", hit(ENTRIES));
for (const { name, result } of bench.runSync()) {
  const { p50, p99 } = result.latency;
  const detail = { requestBytes: JSON.stringify(request(0)).length, p99Ms: Number(p99.toFixed(4)) };
  report({ name: `from the ${name}`, ours: p50, ...underMs(0.1), detail });
}
store.close();
rmSync(state, { recursive: true });
