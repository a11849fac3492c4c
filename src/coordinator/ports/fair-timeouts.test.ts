import { expect, test } from "vitest";
import { FairTimeouts } from "./fair-timeouts.ts";

/** A check that times out unless it has the machine to itself. */
function createMachine() {
  const machine = { running: 0, runs: 0 };
  machine.check = async () => {
    machine.runs++;
    machine.running++;
    await new Promise(setImmediate);
    const timedOut = machine.running > 1;
    await new Promise(setImmediate);
    machine.running--;
    return { timedOut, durationMs: 100 };
  };
  return machine;
}

test("checks that time out side by side each run again alone", async () => {
  const [machine, runner] = [createMachine(), new FairTimeouts()];

  const results = await Promise.all([runner.run(machine.check), runner.run(machine.check)]);

  expect(results).toMatchObject([{ timedOut: false }, { timedOut: false }]);
  expect([machine.runs, runner.hasTimedOut]).toEqual([4, true]);
});

test("a timeout stands if no other check took a real share of the time", async () => {
  const runner = new FairTimeouts();
  let runs = 0;
  const hang = () => new Promise((done) => setImmediate(done, { timedOut: true, durationMs: 1000 * ++runs }));

  const [result] = await Promise.all([runner.run(hang), runner.run(async () => ({ timedOut: false, durationMs: 50 }))]);

  expect([result.timedOut, runs]).toEqual([true, 1]);
});
