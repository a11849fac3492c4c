import { expect, test } from "vitest";
import { readTextPage, truncateJson } from "./truncate.ts";

test("a list that is too long loses its end, and says how much", () => {
  const json = truncateJson({ files: Array(500).fill({ path: "p".repeat(200), why: "w".repeat(200) }) });

  const { files } = JSON.parse(json);
  expect(json.length).toBeLessThanOrEqual(30_000);
  expect(files.at(-1)).toBe(`[… ${501 - files.length} more left out …]`);
});

test("what cannot be made to fit, and a page past the end, are refused", () => {
  const wide = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [`key-${index}`, index]));

  expect(() => truncateJson(wide)).toThrow("too large to send");
  expect(() => readTextPage("short", 5)).toThrow("only 5 characters");
});
