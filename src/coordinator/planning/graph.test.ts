import fc from "fast-check";
import { expect, test } from "vitest";
import { runGraph } from "./graph.ts";

// A node can depend only on earlier ones, so there is no cycle; the order in which they are listed is shuffled.
const graphs = fc
  .array(fc.record({ picks: fc.array(fc.nat(), { maxLength: 3 }), fails: fc.nat(7), rank: fc.nat() }), {
    maxLength: 15,
  })
  .map((nodes) =>
    nodes
      .map(({ picks, fails, rank }, index) => ({
        id: String(index),
        dependsOn: index ? picks.map((pick) => String(pick % index)) : [],
        fails: !fails,
        rank,
      }))
      .sort((a, b) => a.rank - b.rank),
  );

test("any graph runs in dependency order within the limit, and a failure stops only what depends on it", async () => {
  await fc.assert(
    fc.asyncProperty(graphs, fc.integer({ min: 1, max: 4 }), fc.scheduler(), async (nodes, limit, scheduler) => {
      const [started, done, violations] = [[], new Set(), []];
      let running = 0;

      const errors = await scheduler.waitFor(
        runGraph(nodes, limit, async ({ id, dependsOn, fails }) => {
          started.push(id);
          if (++running > limit || !dependsOn.every((other) => done.has(other))) violations.push(id);
          await scheduler.schedule(Promise.resolve());
          running--;
          if (fails) throw new Error(id);
          done.add(id);
        }),
      );

      const runnable = nodes.filter(({ dependsOn }) => dependsOn.every((other) => done.has(other)));
      expect(violations).toEqual([]);
      expect(started.sort()).toEqual(runnable.map(({ id }) => id).sort());
      expect([...errors.keys()].sort()).toEqual(
        runnable
          .filter(({ fails }) => fails)
          .map(({ id }) => id)
          .sort(),
      );
    }),
    { seed: 7 },
  );
});
