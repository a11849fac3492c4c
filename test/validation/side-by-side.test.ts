// @module-tag tools
import { availableParallelism } from "node:os";
import { describe, expect, test } from "vitest";
import { needs, put, scratch } from "../support/scratch.ts";
import { call, createWorld, expectDone, SANDBOX } from "../support/world.ts";

/** The most checks that ran at one time in a goal. */
async function countMostAtOnce(world, goal) {
  let [running, most] = [0, 0];
  for (const { type, cached } of await world.goal("logs", goal.id)) {
    if (type === "check.started") most = Math.max(most, ++running);
    if (type === "check.finished" && !cached) running--;
  }
  return most;
}

describe.skipIf(availableParallelism() < 2)("with a spare processor core", () => {
  test("checks run side by side, unless they could disturb each other", async (context) => {
    needs(context, SANDBOX);
    const world = await createWorld();
    const countWith = async (settings, check = {}) => {
      const checks = { lint: { command: "sleep 1", ...check }, test: { command: "sleep 1; true", ...check } };
      world.configure({ checks, ...settings });
      const goal = await world.goal("add a file", "--run", "touch a", "--no-cache");
      expectDone(goal);
      return countMostAtOnce(world, goal);
    };

    expect(await countWith({})).toBe(2);
    expect(await countWith({ concurrency: 1 })).toBe(1);
    expect(await countWith({}, { network: true })).toBe(1);
    expect(await countWith({ sandbox: "off" })).toBe(1);
  });

  test("a check that was started early is stopped once the verdict does not need it", async (context) => {
    needs(context, SANDBOX);
    const world = await createWorld({ settings: { checks: { test: "test ! -e hang || sleep 600" } } });

    const rejected = await world.goal("finish it", "--run", "touch hang", "--until", "test -f done", "--attempts", 1);
    expect(rejected).toMatchObject({ status: "failed", reason: "attempts" });

    world.put({ hang: "", done: "" });
    expect(await world.goal("finish it", "--until", "test -f done")).toMatchObject({ reason: "already_met" });
  });

  test("the model starts before the baseline of a slow check that passed last time", async (context) => {
    needs(context, SANDBOX);
    const replies = [call("write_file", { path: "b", content: "b" })];
    const signals = scratch({ go: "" });
    const world = await createWorld({
      files: { "check.sh": `sleep 2\nuntil [ -e ${signals}/$(cat signal) ]; do sleep 0.1; done\n`, signal: "go" },
      settings: { checks: { test: "sh check.sh" }, readable: [signals] },
      worker() {
        put(signals, { asked: "" });
        return replies.shift();
      },
    });
    expectDone(await world.goal("add a file", "--run", "touch a"));

    // The baseline now ends only after the model has been asked.
    world.put({ signal: "asked" });
    const goal = await world.goal("add another file");
    expectDone(goal);
    expect(goal.receipt.checks).toMatchObject([{ before: "pass", after: "pass" }]);

    world.put({ "check.sh": "sleep 2\nno-such-program\n" });
    const blocked = await world.goal("add a third file", "--run", "touch c");
    expect(blocked).toMatchObject({ status: "blocked", reason: "setup" });
    expect(blocked.message).toContain("no-such-program");
  });
});

test("a change that breaks a test near it is rejected without waiting for a slow suite", async () => {
  const header = `import assert from "node:assert";\nimport test from "node:test";\nimport { value } from "../src/`;
  const others = `for (const name of "abcde") test(name, () => new Promise((done) => setTimeout(done, value === 1 ? 2100 : 600_000)));`;
  const world = await createWorld({
    files: {
      "src/price.mjs": "export const value = 1;\n",
      "src/shop.mjs": 'export * from "./price.mjs";\n',
      "test/price.test.mjs": `${header}price.mjs";\ntest("price", () => assert.equal(value, 1));\n`,
      "test/shop.test.mjs": `${header}shop.mjs";\n${others}\n`,
    },
    settings: { checks: { test: "node --test" } },
  });

  const goal = await world.goal("raise the price", "--run", "sed -i s/1/5/ src/price.mjs", "--attempts", 1);

  expect(goal.message).toContain("`node --test` has 1 new failure (test/price.test.mjs");
});
