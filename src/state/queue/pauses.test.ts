import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { openStore } from "../store/store.ts";
import { clearProviderFaults, listActivePauses, pauseProvider } from "./pauses.ts";

function provider() {
  const store = openStore(scratch());
  onTestFinished(() => store.close());
  const clock = { now: 0 };

  /** Fails once and waits the pause out. Returns its seconds, or null when the patience is used up. */
  function fail(more) {
    if (!pauseProvider(store, { provider: "lab", why: "429", ...more }, clock.now)) return null;
    const waitMs = listActivePauses(store, clock.now)[0].until - clock.now;
    clock.now += waitMs;
    return waitMs / 1000;
  }
  return { store, clock, fail };
}

test("pauses double up to a quarter of an hour, and end after twenty unless there is a fallback", () => {
  const { fail } = provider();

  const waits = Array.from({ length: 21 }, () => fail());

  expect(waits).toEqual([1, 2, 4, 8, 16, 32, 64, 128, 256, 512, ...Array(10).fill(900), null]);
  expect(fail({ hasFallback: true })).toBe(900);
});

test("Retry-After is obeyed within bounds", () => {
  const { fail } = provider();

  expect([0, 7000, 86_400_000].map((retryAfterMs) => fail({ retryAfterMs }))).toEqual([1, 7, 900]);
});

test("calls that fail together count once, and a late answer does not end their pause", () => {
  const { store } = provider();
  for (const now of [0, 0, 0]) pauseProvider(store, { provider: "lab", why: "429" }, now);

  clearProviderFaults(store, "lab", 500);

  expect(listActivePauses(store, 500)).toMatchObject([{ faults: 1, until: 1000 }]);
});

test("an answer starts the count again", () => {
  const { store, clock, fail } = provider();
  expect([fail(), fail()]).toEqual([1, 2]);

  clearProviderFaults(store, "lab", clock.now);

  expect(fail()).toBe(1);
});

test("failed connections have a short bound of their own, which time without a network does not use up", () => {
  const { fail } = provider();
  for (let offline = 0; offline < 10; offline++) fail();

  expect(Array.from({ length: 4 }, () => fail({ maxFailedConnections: 3 }))).toEqual([1, 2, 4, null]);
});
