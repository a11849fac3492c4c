import { expect, onTestFinished, test, vi } from "vitest";
import { recordCall } from "../../src/state/budgets/spending.ts";
import { enqueueGoal } from "../../src/state/queue/enqueue.ts";
import { saveResult } from "../../src/state/queue/lease.ts";
import { EMPTY_RESULT } from "../../src/state/queue/result.ts";
import { setStatus } from "../../src/state/queue/status.ts";
import { markCancelled } from "../../src/state/queue/user-actions.ts";
import { openStore } from "../../src/state/store/store.ts";
import { createsFile, FAILING } from "../support/daemon.ts";
import { write } from "../support/projects.ts";
import { createDaemonWorld, expectDone, say } from "../support/world.ts";

const DAY_MS = 86_400_000;
const MODEL = "openai-chat/scripted";

/** Ends goals through the queue, at times that a test cannot wait for. */
function history(world, goals) {
  const store = openStore(world.state);
  store.write(() => {
    for (const { at = Date.now(), status = "done", reason = null, tags = [], costs = [], teams, ...result } of goals) {
      const clock = vi.spyOn(Date, "now").mockReturnValue(Number(at));
      const spec = { project: { root: world.folder }, request: { tags }, teams };
      const id = enqueueGoal(store, { text: "a goal", priority: 0, spec });
      const usage = { inputTokens: 90, outputTokens: 10, cacheReadTokens: 0, estimated: false };
      for (const costUsd of costs) recordCall(store, id, "worker", MODEL, { ...usage, costUsd });
      saveResult(store, id, { ...EMPTY_RESULT, attempts: 1, ...result });
      setStatus(store, id, { status, reason, message: "" });
      clock.mockRestore();
    }
  });
  store.close();
}

const times = (count, goal) => Array(count).fill(goal);
const sizes = (rows) => rows.map(({ name, start, goals }) => [start ?? name, goals]);

test("a goal that another model rescued is no success of the first", { tags: "slow" }, async () => {
  const worker = [write("a", "a"), say("Done."), write("b", "b"), say("Done.")];
  const world = await createDaemonWorld({ worker });
  await world.goal("write a file", "--until", "test -f b", "--attempts", 1, "--no-cache");
  await world.goal("retry", 1, "--model", "openai-chat/larger");
  expectDone(await world.goal("wait", 1));

  expect(sizes((await world.goal("stats", "--by", "model")).groups)).toEqual([[`openai-chat/larger + ${MODEL}`, 1]]);
});

test("each goal counts once, by its latest end, and nothing flatters the rate", { tags: "slow" }, async () => {
  const usage = { input: 10_000, output: 0 };
  const world = await createDaemonWorld({
    settings: { models: { [MODEL]: { price: { input: 10, output: 10 } } } },
    worker: [{ ...write("a", "a"), usage }, say("Done.", { usage })],
  });
  expect(await world.goal("stats")).toMatchObject({ goals: 0, successRate: null, firstTryRate: null, buckets: [] });
  expect((await world.raw(["stats"])).out).toMatch(/no rates to show.\nStart with: goal "/);

  const paid = await world.goal("write a file", "--until", "test -f a", "--tag", "docs", "--tag", "docs", "--tag", "x");
  expectDone(paid);
  await world.goal("make b", ...createsFile("b"));
  await world.goal("bound to fail", ...FAILING);
  await world.goal("nothing to do", "--until", "true");
  await world.goal("comes after the failure", "--after", 3);
  await world.goal("so does this", "--after", 3);
  await world.goal("cancel", 6);
  await world.goal("retry", 3);
  await world.goal("wait", 3);
  await world.project("other", {}).goal("make c", ...createsFile("c"));

  const here = await world.goal("stats", "--here", "--by", "model");
  expect(here).toMatchObject({ goals: 3, done: 2, failed: 1, alreadyMet: 1, cancelled: 1, blocked: 1, open: 0 });
  expect(here).toMatchObject({ successRate: 2 / 3, firstTry: 2 });
  expect(here.costUsd).toBeGreaterThanOrEqual(0.2);
  expect(here.perDone.costUsd).toBeCloseTo(paid.usage.costUsd / 2, 6);
  expect(here.perDone.elapsedMs).toBeGreaterThan(0);
  expect(sizes(here.groups)).toEqual([
    [null, 2],
    [MODEL, 1],
  ]);
  expect(sizes((await world.goal("stats", "--by", "tag")).groups).join(" ")).toBe(",3 docs,1 x,1");
  expect((await world.raw(["stats", "--by", "project"])).out).toMatch(/\nproject +3 +67% \(21–94\).*\nother +1 +100%/);

  await world.goal("discard", 1);
  await world.goal("discard", 3);
  await world.goal("apply", 2);
  await world.goal("undo", 2);
  expect(await world.goal("stats")).toMatchObject({ done: 3, discarded: 2, keptRate: 0.25 });
  await world.goal("apply", 2);
  const { out } = await world.raw(["stats"]);
  expect(out).toContain("You discarded, undid or closed 1 result, which leaves 50% (15–85) done and kept.");
  expect(out).toContain("Not in the rates: 1 already met, 1 cancelled, 1 blocked.");

  const before = await world.goal("stats", "--by", "team");
  expect((await world.goal("gc", "--older-than", "1ms")).pruned).toContain(1);
  expect(await world.goal("stats", "--by", "team")).toEqual(before);
});

test("periods follow the local calendar, and --since is exact", { tags: "slow" }, async () => {
  vi.stubEnv("TZ", "America/New_York");
  onTestFinished(() => vi.unstubAllEnvs());
  const world = await createDaemonWorld();
  // The clocks went forward on Sunday the 9th. Each evening here is the next day in UTC.
  history(world, [
    { at: new Date("2025-02-28T23:30"), rejections: 1, cache: { exact: 2, pattern: 1, learned: 0 } },
    { at: new Date("2025-03-09T08:00"), status: "failed" },
    { at: new Date("2025-03-09T23:30") },
    { at: new Date("2025-03-10T00:30") },
  ]);
  const filled = async (...args) =>
    sizes((await world.goal("stats", ...args)).buckets.filter(({ goals }) => goals)).join(" ");

  expect(await filled()).toBe("2025-02-01,1 2025-03-01,3");
  expect(await filled("--period", "week")).toBe("2025-02-24,1 2025-03-03,2 2025-03-10,1");
  expect(await filled("--period", "day", "--since", "2025-03-09")).toBe("2025-03-09,2 2025-03-10,1");
  expect(await filled("--period", "day", "--since", "2025-03-09 08:01")).toBe("2025-03-09,1 2025-03-10,1");
  expect((await world.raw(["stats"])).out).toMatch(
    /2025-02 +1 +100% \(21–100\) .* 0% \(0–79\).*\n… +0\n.*2025-02 .* 2 +1 +0\n/s,
  );
  expect((await world.raw(["stats", "--since", "1w"])).out).toContain("To see more, leave out --since.");

  history(world, [{ at: Date.now() - 40 * DAY_MS }, { at: Date.now() - 3 * DAY_MS }]);
  expect(await world.goal("stats", "--since", "8w")).toMatchObject({ goals: 2, period: "week" });
  expect(await world.goal("stats", "--since", "7 days")).toMatchObject({ goals: 1, period: "day" });

  for (const bad of ["--since=30", "--since=2025-02-30", "--since=2999-01-01", "--by=mood", "--period=year", "--csv"])
    expect((await world.run(["stats", bad])).code, bad).toBe(2);
});

test("memory gets a verdict only on evidence against the control", async () => {
  const world = await createDaemonWorld();
  const failed = { status: "failed" };
  history(world, [
    ...times(30, { memory: "on" }),
    ...times(9, { memory: "control", ...failed }),
    ...times(50, { memory: "off", ...failed }),
  ]);
  expect((await world.goal("stats")).memory).toMatchObject({
    control: { goals: 9 },
    success: { verdict: "inconclusive" },
  });
  expect((await world.raw(["stats"])).out).toContain("Not enough evidence to say whether it helps.");

  history(world, [...times(21, { memory: "control" }), ...times(15, { memory: "on", rejections: 1 })]);
  const { out } = await world.raw(["stats"]);
  expect(out).toMatch(/Success 100% against 70%: \+30.0 points \(\+14.5 to \+47.9\). Memory helps./);
  expect(out).toMatch(/First try 67% against 70%: .* Not enough evidence either way./);

  history(world, times(100, { memory: "on", ...failed }));
  expect((await world.goal("stats")).memory.success.verdict).toBe("hurts");
});

test("an unknown price stays unknown, and a name stays text", { tags: "slow" }, async () => {
  const world = await createDaemonWorld();
  const tags = ['=cmd("a,b")\nnext', " @sum", "007", "\u001b[31m红色的标签"];
  history(world, [
    { team: "priced", costs: [0.25], tags },
    { team: "priced", costs: [0.5], status: "failed" },
    { team: "partly", costs: [0.5, null] },
    { team: "outside", teams: [{ name: "outside", executor: "agent" }] },
  ]);

  const { groups, costUsd, knownCostUsd } = await world.goal("stats", "--by", "team");
  expect([costUsd, knownCostUsd]).toEqual([null, 1.25]);
  expect(groups.map(({ perDone }) => perDone.costUsd)).toEqual([0.75, null, null]);
  expect((await world.raw(["stats", "--by", "team"])).out).toMatch(
    /priced .* \$0.75 .*\noutside .* unknown .*\npartly .* ≥\$0.50/,
  );

  const csv = (await world.raw(["stats", "--csv", "--by", "tag"])).out;
  for (const cell of [`"'=cmd(""a,b"")\nnext"`, `"' @sum"`, `"'007"`, '"红色的标签"'])
    expect(csv).toContain(`\n${cell},1,1,0,`);
  const [header, today] = (await world.raw(["stats", "--csv"])).out.split("\n").map((line) => line.split(","));
  expect(Object.fromEntries(header.map((name, index) => [name, today[index]]))).toMatchObject({
    success_rate: "0.75",
    usd_per_done: "",
    known_cost_usd: "1.25",
  });

  for (const columns of [32, 50, 80]) {
    const { out } = await world.raw(["stats", "--by", "tag"], { env: { COLUMNS: String(columns) } });
    const widths = out.split("\n").map((line) => line.replace(/\p{sc=Han}/gu, "..").length);
    expect(Math.max(...widths), out).toBeLessThanOrEqual(columns);
    expect(out).not.toContain("\u001b");
  }
});

test("a goal that is stuck counts as failed, also once it is cancelled", async () => {
  const world = await createDaemonWorld();
  history(world, [
    { status: "blocked", reason: "no_progress", costs: [1] },
    { status: "blocked", reason: "question" },
    {},
  ]);
  const counts = { failed: 1, successRate: 0.5, blocked: 1, cancelled: 0, perDone: { costUsd: 1 } };
  expect(await world.goal("stats")).toMatchObject(counts);

  const store = openStore(world.state);
  expect(markCancelled(store, 1)).toBe(true);
  store.close();
  expect(await world.goal("stats")).toMatchObject(counts);
});
