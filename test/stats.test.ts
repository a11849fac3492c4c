import { expect, onTestFinished, test, vi } from "vitest";
import { recordCall } from "../src/budgets/spending.ts";
import { enqueue } from "../src/queue/enqueue.ts";
import { saveResult } from "../src/queue/lease.ts";
import { NO_RESULT } from "../src/queue/result.ts";
import { setStatus } from "../src/queue/status.ts";
import { cancel } from "../src/queue/steer.ts";
import { openStore } from "../src/store/store.ts";
import { FAILING, making } from "./support/daemon.ts";
import { write } from "./support/projects.ts";
import { expectDone, say, world } from "./support/world.ts";

const DAY_MS = 86_400_000;
const MODEL = "openai-chat/scripted";

/** Ends goals through the queue, at times that a test cannot wait for. */
function history(w, goals) {
  const store = openStore(w.state);
  store.write(() => {
    for (const { at = Date.now(), status = "done", reason = null, tags = [], costs = [], teams, ...result } of goals) {
      const clock = vi.spyOn(Date, "now").mockReturnValue(Number(at));
      const spec = { project: { root: w.folder }, request: { tags }, teams };
      const id = enqueue(store, { text: "a goal", priority: 0, spec });
      const usage = { inputTokens: 90, outputTokens: 10, cacheReadTokens: 0, estimated: false };
      for (const costUsd of costs) recordCall(store, id, "worker", MODEL, { ...usage, costUsd });
      saveResult(store, id, { ...NO_RESULT, attempts: 1, ...result });
      setStatus(store, id, { status, reason, message: "" });
      clock.mockRestore();
    }
  });
  store.close();
}

const times = (count, goal) => Array(count).fill(goal);
const sizes = (rows) => rows.map(({ name, start, goals }) => [start ?? name, goals]);

test("a goal that another model rescued is no success of the first", async () => {
  const worker = [write("a", "a"), say("Done."), write("b", "b"), say("Done.")];
  const w = await world({ worker });
  await w.goal("write a file", "--until", "test -f b", "--attempts", 1, "--no-cache");
  await w.goal("retry", 1, "--model", "openai-chat/larger");
  expectDone(await w.goal("wait", 1));

  expect(sizes((await w.goal("stats", "--by", "model")).groups)).toEqual([[`openai-chat/larger + ${MODEL}`, 1]]);
});

test("each goal counts once, by its latest end, and nothing flatters the rate", async () => {
  const usage = { input: 10_000, output: 0 };
  const w = await world({
    settings: { models: { [MODEL]: { price: { input: 10, output: 10 } } } },
    worker: [{ ...write("a", "a"), usage }, say("Done.", { usage })],
  });
  expect(await w.goal("stats")).toMatchObject({ goals: 0, successRate: null, firstTryRate: null, buckets: [] });
  expect((await w.raw(["stats"])).out).toMatch(/no rates to show.\nStart with: goal "/);

  const paid = await w.goal("write a file", "--until", "test -f a", "--tag", "docs", "--tag", "docs", "--tag", "x");
  expectDone(paid);
  await w.goal("make b", ...making("b"));
  await w.goal("bound to fail", ...FAILING);
  await w.goal("nothing to do", "--until", "true");
  await w.goal("comes after the failure", "--after", 3);
  await w.goal("so does this", "--after", 3);
  await w.goal("cancel", 6);
  await w.goal("retry", 3);
  await w.goal("wait", 3);
  await w.project("other", {}).goal("make c", ...making("c"));

  const here = await w.goal("stats", "--here", "--by", "model");
  expect(here).toMatchObject({ goals: 3, done: 2, failed: 1, alreadyMet: 1, cancelled: 1, blocked: 1, open: 0 });
  expect(here).toMatchObject({ successRate: 2 / 3, firstTry: 2 });
  expect(here.costUsd).toBeGreaterThanOrEqual(0.2);
  expect(here.perDone.costUsd).toBeCloseTo(paid.usage.costUsd / 2, 6);
  expect(here.perDone.elapsedMs).toBeGreaterThan(0);
  expect(sizes(here.groups)).toEqual([
    [null, 2],
    [MODEL, 1],
  ]);
  expect(sizes((await w.goal("stats", "--by", "tag")).groups).join(" ")).toBe(",3 docs,1 x,1");
  expect((await w.raw(["stats", "--by", "project"])).out).toMatch(/\nproject +3 +67% \(21–94\).*\nother +1 +100%/);

  await w.goal("discard", 1);
  await w.goal("discard", 3);
  await w.goal("apply", 2);
  await w.goal("undo", 2);
  expect(await w.goal("stats")).toMatchObject({ done: 3, discarded: 2, keptRate: 0.25 });
  await w.goal("apply", 2);
  const { out } = await w.raw(["stats"]);
  expect(out).toContain("You discarded or undid 1 result, which leaves 50% (15–85) done and kept.");
  expect(out).toContain("Not in the rates: 1 already met, 1 cancelled, 1 blocked.");

  const before = await w.goal("stats", "--by", "team");
  expect((await w.goal("gc", "--older-than", "1ms")).pruned).toContain(1);
  expect(await w.goal("stats", "--by", "team")).toEqual(before);
});

test("periods follow the local calendar, and --since is exact", async () => {
  vi.stubEnv("TZ", "America/New_York");
  onTestFinished(() => vi.unstubAllEnvs());
  const w = await world();
  // The clocks went forward on Sunday the 9th. Each evening here is the next day in UTC.
  history(w, [
    { at: new Date("2025-02-28T23:30"), rejections: 1, cache: { exact: 2, pattern: 1, learned: 0 } },
    { at: new Date("2025-03-09T08:00"), status: "failed" },
    { at: new Date("2025-03-09T23:30") },
    { at: new Date("2025-03-10T00:30") },
  ]);
  const filled = async (...args) =>
    sizes((await w.goal("stats", ...args)).buckets.filter(({ goals }) => goals)).join(" ");

  expect(await filled()).toBe("2025-02-01,1 2025-03-01,3");
  expect(await filled("--period", "week")).toBe("2025-02-24,1 2025-03-03,2 2025-03-10,1");
  expect(await filled("--period", "day", "--since", "2025-03-09")).toBe("2025-03-09,2 2025-03-10,1");
  expect(await filled("--period", "day", "--since", "2025-03-09 08:01")).toBe("2025-03-09,1 2025-03-10,1");
  expect((await w.raw(["stats"])).out).toMatch(
    /2025-02 +1 +100% \(21–100\) .* 0% \(0–79\).*\n… +0\n.*2025-02 .* 2 +1 +0\n/s,
  );
  expect((await w.raw(["stats", "--since", "1w"])).out).toContain("To see more, leave out --since.");

  history(w, [{ at: Date.now() - 40 * DAY_MS }, { at: Date.now() - 3 * DAY_MS }]);
  expect(await w.goal("stats", "--since", "8w")).toMatchObject({ goals: 2, period: "week" });
  expect(await w.goal("stats", "--since", "7 days")).toMatchObject({ goals: 1, period: "day" });

  for (const bad of ["--since=30", "--since=2025-02-30", "--since=2999-01-01", "--by=mood", "--period=year", "--csv"])
    expect((await w.run(["stats", bad])).code, bad).toBe(2);
});

test("memory gets a verdict only on evidence against the control", async () => {
  const w = await world();
  const failed = { status: "failed" };
  history(w, [
    ...times(30, { memory: "on" }),
    ...times(9, { memory: "control", ...failed }),
    ...times(50, { memory: "off", ...failed }),
  ]);
  expect((await w.goal("stats")).memory).toMatchObject({ control: { goals: 9 }, success: { verdict: "inconclusive" } });
  expect((await w.raw(["stats"])).out).toContain("Not enough evidence to say whether it helps.");

  history(w, [...times(21, { memory: "control" }), ...times(15, { memory: "on", rejections: 1 })]);
  const { out } = await w.raw(["stats"]);
  expect(out).toMatch(/Success 100% against 70%: \+30.0 points \(\+14.5 to \+47.9\). Memory helps./);
  expect(out).toMatch(/First try 67% against 70%: .* Not enough evidence either way./);

  history(w, times(100, { memory: "on", ...failed }));
  expect((await w.goal("stats")).memory.success.verdict).toBe("hurts");
});

test("an unknown price stays unknown, and a name stays text", async () => {
  const w = await world();
  const tags = ['=cmd("a,b")\nnext', " @sum", "007", "\u001b[31m红色的标签"];
  history(w, [
    { team: "priced", costs: [0.25], tags },
    { team: "priced", costs: [0.5], status: "failed" },
    { team: "partly", costs: [0.5, null] },
    { team: "outside", teams: [{ name: "outside", executor: "agent" }] },
  ]);

  const { groups, costUsd, knownCostUsd } = await w.goal("stats", "--by", "team");
  expect([costUsd, knownCostUsd]).toEqual([null, 1.25]);
  expect(groups.map(({ perDone }) => perDone.costUsd)).toEqual([0.75, null, null]);
  expect((await w.raw(["stats", "--by", "team"])).out).toMatch(
    /priced .* \$0.75 .*\noutside .* unknown .*\npartly .* ≥\$0.50/,
  );

  const csv = (await w.raw(["stats", "--csv", "--by", "tag"])).out;
  for (const cell of [`"'=cmd(""a,b"")\nnext"`, `"' @sum"`, `"'007"`, '"红色的标签"'])
    expect(csv).toContain(`\n${cell},1,1,0,`);
  const [header, today] = (await w.raw(["stats", "--csv"])).out.split("\n").map((line) => line.split(","));
  expect(Object.fromEntries(header.map((name, index) => [name, today[index]]))).toMatchObject({
    success_rate: "0.75",
    usd_per_done: "",
    known_cost_usd: "1.25",
  });

  for (const columns of [32, 50, 80]) {
    const { out } = await w.raw(["stats", "--by", "tag"], { env: { COLUMNS: String(columns) } });
    const widths = out.split("\n").map((line) => line.replace(/\p{sc=Han}/gu, "..").length);
    expect(Math.max(...widths), out).toBeLessThanOrEqual(columns);
    expect(out).not.toContain("\u001b");
  }
});

test("a goal that is stuck counts as failed, also once it is cancelled", async () => {
  const w = await world();
  history(w, [{ status: "blocked", reason: "no_progress", costs: [1] }, { status: "blocked", reason: "question" }, {}]);
  const counts = { failed: 1, successRate: 0.5, blocked: 1, cancelled: 0, perDone: { costUsd: 1 } };
  expect(await w.goal("stats")).toMatchObject(counts);

  const store = openStore(w.state);
  expect(cancel(store, 1)).toBe(true);
  store.close();
  expect(await w.goal("stats")).toMatchObject(counts);
});
