import fc from "fast-check";
import { expect, test } from "vitest";
import { findRemovable } from "./bisect.ts";

const FILES = [{ path: "a" }, { path: "b" }, { path: "c" }, { path: "d" }, { path: "e" }];

test("it finds exactly the hunks that are not needed", async () => {
  const hunk = fc.record({ file: fc.constantFrom(...FILES), isNeeded: fc.boolean() });
  const property = fc.asyncProperty(fc.array(hunk, { maxLength: 30 }), async (given) => {
    const hunks = given.map((each, index) => ({ ...each, line: index + 1 }));
    const found = await findRemovable(hunks, async (without) =>
      without.some(({ isNeeded }) => isNeeded) ? "different" : "same",
    );
    expect(found).toEqual({ removable: hunks.filter(({ isNeeded }) => !isNeeded), untried: [] });
  });
  await fc.assert(property, { seed: 1 });
});

const [imported, needed, used] = [1, 5, 9].map((line) => ({ file: FILES[0], line }));

test("an import and its use are found, although the build needs both or neither", async () => {
  const { removable } = await findRemovable([imported, needed, used], async (without) => {
    if (without.includes(imported) !== without.includes(used)) return "broken";
    return without.includes(needed) ? "different" : "same";
  });
  expect(removable).toEqual([imported, used]);
});

test("when time runs out, the other hunks are reported as untried", async () => {
  const effects = ["different", "same"];
  const found = await findRemovable([imported, needed, used], async () => effects.shift() ?? "unknown");
  expect(found).toEqual({ removable: [used], untried: [needed, imported] });
});
