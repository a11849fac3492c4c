import { expect, test } from "vitest";
import { readNumber } from "./number.ts";
import { isLower } from "./statistics.ts";

const read = (output, exitCode = 0) => readNumber({ output, exitCode, timedOut: false });

test.each([
  ["size: 100\n", 100],
  ["3 runs, mean 1.25ms\r\n", 1.25],
  ["\x1b[32m87.5%\x1b[0m", 87.5],
  ["1,234,567 bytes.", 1234567],
  ["loss -0.5", -0.5],
  ["shard-2", 2],
  ["took 2.5e-3", 0.0025],
  ["took .5", 0.5],
  ["The total is 12.", 12],
])("the last number of %j is %s", (output, number) => {
  expect(read(output)).toBe(number);
});

test("a run without a usable number says why", () => {
  expect(() => read("ok")).toThrow("printed no number. It printed:\nok");
  expect(() => read("0,52")).toThrow('ended with "0,52"');
  expect(() => read("version 1.2.3")).toThrow('ended with "1.2.3"');
  expect(() => read("Error\n  at bench.js:3:14", 1)).toThrow("failed with exit code 1");
  expect(read("0\n", 1)).toBe(0);
});

/** A seeded generator, so that the rates below are the same in every run. */
function createRandom(seed = 1) {
  return () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
}

function simulate(sample, gain) {
  const random = createRandom();
  const outcomes = Array.from({ length: 2000 }, () => {
    const [before, after] = [[], []];
    for (;;) {
      before.push(sample(random));
      after.push(sample(random) - gain);
      const verdict = isLower(before, after);
      if (verdict !== undefined) return { verdict, runs: before.length };
    }
  });
  return {
    accepted: outcomes.filter(({ verdict }) => verdict).length / outcomes.length,
    mostRuns: Math.max(...outcomes.map(({ runs }) => runs)),
  };
}

const NOISE = {
  even: (random) => random(),
  "heavy-tailed": (random) => 1 / random(),
  "rounded to two values": (random) => Math.round(random()),
  "rarely different": (random) => (random() < 0.2 ? 1 : 0),
};

test.each(Object.keys(NOISE))("with %s noise, a change with no effect is accepted under 5% of the time", (name) => {
  expect(simulate(NOISE[name], 0).accepted).toBeLessThan(0.04);
});

test("a real gain is accepted, and takes fewer runs the clearer it is", () => {
  expect(simulate(() => 100, 1)).toEqual({ accepted: 1, mostRuns: 3 });
  expect(simulate(NOISE.even, 2)).toEqual({ accepted: 1, mostRuns: 5 });
  expect(simulate(NOISE.even, 0.3).accepted).toBeGreaterThan(0.8);
});
