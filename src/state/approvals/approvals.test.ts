import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { RISKS } from "../../base/config/permission-rule.ts";
import { openStore } from "../store/store.ts";
import { answerApproval, findOrRequestApproval, hashToolCall, markApprovalsUsed } from "./approvals.ts";

const SEEDED = { seed: 5, numRuns: 300 };
const LIFETIME_MS = 10;

// Through JSON, as arguments come from a model.
const args = fc
  .dictionary(fc.string(), fc.jsonValue({ maxDepth: 2 }))
  .map((value) => JSON.parse(JSON.stringify(value)));
const proposal = fc.record({ tool: fc.string(), risk: fc.constantFrom(...RISKS), args });

function reversed(value) {
  if (Array.isArray(value)) return value.map(reversed);
  if (!value || typeof value !== "object") return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, inner]) => [key, reversed(inner)])
      .reverse(),
  );
}

test("a binding ignores the order of keys, and nothing else", () => {
  fc.assert(
    fc.property(proposal, fc.string(), (call, key) => {
      const others = [
        { tool: `${call.tool} ` },
        { risk: RISKS.find((risk) => risk !== call.risk) },
        { args: { ...call.args, [key]: [call.args[key]] } },
        { args: { [key]: call.args } },
      ];
      expect(hashToolCall({ ...call, args: reversed(call.args) })).toBe(hashToolCall(call));
      for (const other of others) expect(hashToolCall({ ...call, ...other })).not.toBe(hashToolCall(call));
    }),
    SEEDED,
  );
});

test("in any order of events, an approval covers only its own goal and call, once, and before it expires", () => {
  const store = openStore(scratch());
  onTestFinished(() => store.close());
  store.sql("PRAGMA foreign_keys = OFF").run();
  const step = fc.record({
    goalId: fc.constantFrom(1, 2),
    binding: fc.constantFrom("a", "b"),
    answer: fc.constantFrom("approved", "denied", undefined),
    waitMs: fc.nat(4),
  });

  function play(steps) {
    store.sql("DELETE FROM approvals").run();
    const granted = new Map();
    let now = 0;

    for (const { goalId, binding, answer, waitMs } of steps) {
      now += waitMs;
      const key = `${goalId} ${binding}`;
      const ask = { binding, shown: { tool: "send" }, lifetimeMs: LIFETIME_MS };
      const { id, status, expiresAt } = findOrRequestApproval(store, goalId, ask, now);
      expect(status === "approved").toBe(now < granted.get(key));

      if (status !== "pending") {
        expect(answerApproval(store, id, { status: "approved" }, now)).toBe(false);
        markApprovalsUsed(store, [id]);
        granted.delete(key);
      } else if (answer) {
        answerApproval(store, id, { status: answer }, now);
        if (answer === "approved") granted.set(key, Date.parse(expiresAt));
      }
    }
  }
  store.write(() => fc.assert(fc.property(fc.array(step, { minLength: 10, maxLength: 30 }), play), SEEDED));
});
