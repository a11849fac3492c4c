import { expect, test } from "vitest";
import { outlinePaths } from "./list-files.ts";

test("the deepest folders are folded first, and only until the list fits", () => {
  const paths = ["a.md", "src/a.ts", "src/b.ts", "src/deep/a.ts", "src/deep/b.ts"];

  expect(outlinePaths(paths, 5)).toEqual(paths);
  expect(outlinePaths(paths, 4)).toEqual(["a.md", "src/a.ts", "src/b.ts", "src/deep/ (2)"]);
  expect(outlinePaths(paths, 3)).toEqual(["a.md", "src/ (4)"]);
});

test("a folder with too many entries is truncated, and its subfolders are listed first", () => {
  expect(outlinePaths(["src/a", "src/b", "src/c"], 2)).toEqual(["src/a", "src/b", "and 1 more"]);
  expect(outlinePaths(["a", "b", "c", "src/a", "src/b"], 2)).toEqual(["src/ (2)", "a", "and 2 more"]);
});
