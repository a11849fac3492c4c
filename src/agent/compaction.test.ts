import fc from "fast-check";
import { expect, test } from "vitest";
import { connect } from "../../test/support/model-server/connect.ts";
import { applyCompaction, chooseCompaction } from "./compaction.ts";

const turns = fc.array(
  fc.record({ outputs: fc.array(fc.nat(3000), { maxLength: 3 }), argument: fc.nat(2000), note: fc.boolean() }),
  { maxLength: 8 },
);

function historyOf(shape) {
  const messages = [{ role: "user", text: "The goal" }];
  const pinned = new Set(messages);
  for (const [turn, { outputs, argument, note }] of shape.entries()) {
    const calls = outputs.map((_, index) => ({
      id: `c${turn}_${index}`,
      name: "run",
      args: { text: "a".repeat(argument) },
    }));
    messages.push({ role: "assistant", text: "Next.", calls });
    messages.push(
      ...calls.map(({ id }, index) => ({ role: "tool", callId: id, text: "o".repeat(outputs[index]), failed: false })),
    );
    if (note || !calls.length) pinned.add(messages[messages.push({ role: "user", text: `Note ${turn}` }) - 1]);
  }
  return { messages, pinned };
}

test.each(["anthropic", "responses", "chat"])(
  "every compaction of any history keeps the goal and the notes, ends, and is valid for %s",
  async (api) => {
    const { server, complete } = await connect(api, []);

    await fc.assert(
      fc.asyncProperty(turns, async (shape) => {
        let { messages, pinned } = historyOf(shape);
        for (
          let round = 0, next = chooseCompaction(messages, pinned);
          next;
          next = chooseCompaction(messages, pinned)
        ) {
          expect(++round).toBeLessThan(15);
          messages = applyCompaction(
            messages,
            "toSummarise" in next ? { before: next.toSummarise, summary: "So far." } : next,
            pinned,
          );

          expect(messages.filter((message) => pinned.has(message))).toEqual([...pinned]);
          await complete(messages);
        }
      }),
      { seed: 6, numRuns: 15 },
    );
    expect(server.requests.length).toBeGreaterThan(15);
    expect(server.violations).toEqual([]);
  },
);
