import { expect, test } from "vitest";
import { expectOutputs } from "../support/output.ts";
import { createWorld } from "../support/world.ts";

const testOf = (module, value) =>
  `import assert from "node:assert";\nimport test from "node:test";\nimport { value } from "../src/${module}.mjs";\ntest("${module}", () => assert.equal(value, ${value}));\n`;

test("with `related`, a check runs only the test files near the change, and the new ones", {
  tags: "slow",
}, async () => {
  const world = await createWorld({
    files: {
      "src/price.mjs": "export const value = 1;\n",
      "src/tax.mjs": "export const value = 2;\n",
      "test/checkout.test.mjs": testOf("price", 1),
      "test/endless.test.mjs": "setInterval(() => {}, 1000);\n",
      "new.txt": testOf("tax", 3),
    },
    settings: { checks: { test: { command: "node --test", related: true } } },
  });

  const broken = await world.goal("raise the price", "--run", "sed -i s/1/5/ src/price.mjs", "--attempts", 1);
  expect(broken.message).toContain("`node --test test/checkout.test.mjs` has 1 new failure");

  const { receipt } = await world.goal(
    "raise the tax",
    "--run",
    "sed -i s/2/3/ src/tax.mjs; cp new.txt test/tax.test.mjs",
  );
  expect(receipt.checks).toMatchObject([{ command: "node --test test/tax.test.mjs", after: "pass" }]);
  expect(receipt.notes.join()).toContain("Failing without the change");
  expect(receipt.notChecked.join()).toContain("`node --test` did not run whole");

  world.configure({ checks: { test: { command: "./run-tests", related: true } } });
  await expectOutputs(world, [[["add a", "--run", "touch a"], 3, "`checks.test.related` needs a runner"]]);
});

test("the reruns that prove a fix take only the fixed tests, unless those behave differently alone", {
  tags: "slow",
}, async () => {
  const slow = 'import test from "node:test";\ntest("slow", () => new Promise((done) => setTimeout(done, 2000)));\n';
  const world = await createWorld({
    files: {
      "src/price.mjs": "export const value = 1;\n",
      "test/price.test.mjs": testOf("price", 2),
      "test/slow.test.mjs": slow,
    },
  });
  async function listReruns(check) {
    const goal = await world.goal("raise the price", "--run", "sed -i s/1/2/ src/price.mjs", "--until", check);
    expect(goal.evidence).toBe("proven");
    const events = await world.goal("logs", goal.id);
    return new Set(
      events.filter(({ type, phase }) => type === "check.started" && phase === "confirm").map(({ command }) => command),
    );
  }

  expect([...(await listReruns("node --test"))]).toEqual(["node --test test/price.test.mjs"]);

  // Without the step before it, the test passes at the start too.
  world.put({
    "test/price.test.mjs": `import fs from "node:fs";\n${testOf("price", 'fs.existsSync("strict") ? 2 : value')}`,
  });
  expect([...(await listReruns("touch strict && node --test"))]).toEqual(["touch strict && node --test"]);
});
