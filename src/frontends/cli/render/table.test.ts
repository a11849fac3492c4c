import picocolors from "picocolors";
import { expect, test } from "vitest";
import { truncateLine } from "../terminal.ts";
import { renderTable } from "./table.ts";

test("columns line up when cells hold wide characters, emoji or combining marks", () => {
  const rows = ["日本語", "👩‍💻", "cafe\u0301", "plain"].map((name) => [name, "x"]);

  expect(renderTable(["NAME", "GOAL"], rows, picocolors.createColors(false)).split("\n")).toEqual([
    "NAME    GOAL",
    "日本語  x",
    "👩‍💻      x",
    "cafe\u0301    x",
    "plain   x",
  ]);
});

test("a line is cut by its width, and never inside a character", () => {
  expect(truncateLine("型エラーを直す", 8)).toBe("型エラ…");
  expect(truncateLine("👩‍💻👩‍💻👩‍💻", 4)).toBe("👩‍💻…");
  expect(truncateLine("fits\nwell", 9)).toBe("fits well");
});
