import { expect, test, vi } from "vitest";
import { ModelError } from "./model.ts";
import { withRetries } from "./retry.ts";

function failing(...errors) {
  const call = vi.fn(async () => {
    if (errors.length > 0) throw errors.shift();
    return "answer";
  });
  const waits = [];
  const options = { signal: new AbortController().signal, firstWaitMs: 4, onRetry: (_, waitMs) => waits.push(waitMs) };
  return { call, waits, options };
}

test("gives up after four tries, waiting longer each time", async () => {
  const errors = [1, 2, 3, 4].map((number) => new ModelError("outage", `try ${number}`));
  const { call, waits, options } = failing(...errors);

  await expect(withRetries(call, options)).rejects.toThrow("try 4");
  expect(waits).toHaveLength(3);
  expect(waits[0] < waits[1] && waits[1] < waits[2]).toBe(true);
});

test("waits as long as a rate limit asks", async () => {
  const { call, waits, options } = failing(new ModelError("rate_limit", "slow down", { retryAfterMs: 30 }));

  expect(await withRetries(call, options)).toBe("answer");
  expect(waits).toEqual([30]);
});

test.each([
  new ModelError("credentials", "a bad key"),
  new ModelError("context_full", "a long prompt"),
  new ModelError("rejected", "an unknown model"),
  new ModelError("rate_limit", "a long wait", { retryAfterMs: 20_001 }),
  new TypeError("a bug"),
])("does not retry $message", async (error) => {
  const { call, waits, options } = failing(error);

  await expect(withRetries(call, options)).rejects.toBe(error);
  expect(waits).toEqual([]);
});

test("stops waiting when aborted", async () => {
  const { call } = failing(new ModelError("rate_limit", "slow down", { retryAfterMs: 20_000 }));
  const controller = new AbortController();
  const onRetry = () => setImmediate(() => controller.abort("cancelled"));

  await expect(withRetries(call, { signal: controller.signal, onRetry })).rejects.toBe("cancelled");
  expect(call).toHaveBeenCalledOnce();
});
