import { expect, test } from "vitest";
import { runPool } from "./pool.ts";

test("after an error it starts nothing more, and throws once what runs has ended", async () => {
  const ended = [];
  const work = async (item) => {
    if (item === "broken") throw new Error("it broke");
    await new Promise(setImmediate);
    ended.push(item);
  };

  const pool = runPool(["slow", "broken", "late"], { concurrency: 2, signal: new AbortController().signal }, work);

  await expect(pool).rejects.toThrow("it broke");
  expect(ended).toEqual(["slow"]);
});
