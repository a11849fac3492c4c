// Recall among 100,000 generated learnings: spread over 50 projects, and all in one.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Bench } from "tinybench";
import { addOrMergeLearning } from "../src/state/memory/learn.ts";
import { recallLearnings } from "../src/state/memory/recall.ts";
import { openStore } from "../src/state/store/store.ts";
import { report, underMs } from "./support/report.ts";

const LEARNINGS = 100_000;
const QUERIES = 2000;

let seed = 1;
function random() {
  seed = (seed * 48_271) % 2_147_483_647;
  return seed / 2_147_483_647;
}

/** A rank below `size`, where rank r comes up in proportion to about 1/r. */
const zipf = (size) => Math.floor((size + 1) ** random()) - 1;
const several = (least, most, make) => Array.from({ length: least + Math.floor(random() * (most - least + 1)) }, make);

const SYLLABLES = [..."bdfgklmnprtvz"].flatMap((consonant) => [..."aou"].map((vowel) => consonant + vowel));
const spelled = (rank) => [1, 39, 39 ** 2].map((unit) => SYLLABLES[Math.floor(rank / unit) % 39]).join("");

const words = (least, most) => several(least, most, () => spelled(zipf(20_000))).join(" ");
const tag = () => spelled(zipf(30));
const trigger = () => (random() < 0.5 ? `TS${2000 + zipf(500)}` : `src/${spelled(zipf(100))}/${spelled(zipf(300))}.ts`);

function fill(store, projects) {
  // The number keeps them from merging. An import skips the search for contradictions, which reads the whole project.
  store.write(() => {
    for (let index = 0; index < LEARNINGS; index++) {
      const origin = {
        project: `/project-${index % projects}`,
        team: "coder",
        source: "import",
        sourceGoalId: index,
      };
      const draft = { text: `${words(8, 24)} ${index}`, tags: several(1, 2, tag), triggers: several(0, 2, trigger) };
      addOrMergeLearning(store, draft, origin, Number.POSITIVE_INFINITY);
    }
  });
}

/** Leaves out the time spent waiting for a core on a busy machine. */
function processorMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function measure(store, queries, now) {
  let [asked, recalled] = [0, 0];
  const bench = new Bench({ now, time: 0, iterations: QUERIES, warmupTime: 0, warmupIterations: 100 });
  bench.add("recall", () => {
    recalled += recallLearnings(store, queries[asked++ % QUERIES], 800).length;
  });

  const { p50, p99 } = bench.runSync()[0].result.latency;
  const rounded = (value) => Number(value.toFixed(1));
  return { p50Ms: rounded(p50), p99Ms: rounded(p99), meanRecalled: rounded(recalled / asked) };
}

for (const projects of [50, 1]) {
  const state = mkdtempSync(join(tmpdir(), "goal-bench-"));
  const store = openStore(state);
  try {
    fill(store, projects);

    for (const [goal, least, most] of [
      ["short", 3, 12],
      ["long", 100, 300],
    ]) {
      const queries = Array.from({ length: QUERIES }, (_, index) => ({
        project: `/project-${index % projects}`,
        team: "coder",
        text: words(least, most),
        tags: several(0, 2, tag),
        triggers: several(0, 10, trigger),
      }));

      const learnings = store.sql("SELECT count(*) FROM learnings").pluck().get();
      const [wall, processor] = [() => performance.now(), processorMs].map((now) => measure(store, queries, now));
      const name = `p99 of ${goal} goals, ${projects === 1 ? "one project" : `${projects} projects`}`;
      report({ name, ours: wall.p99Ms, ...underMs(10), detail: { learnings, wall, processor } });
    }
  } finally {
    store.close();
    rmSync(state, { recursive: true, force: true });
  }
}
