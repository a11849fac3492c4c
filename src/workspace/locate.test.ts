import { realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/scratch.ts";
import { resolveWithin } from "./locate.ts";

function maze() {
  const outer = scratch({ "root/a/file": "", "secret/file": "" });
  const root = join(outer, "root");
  const links = {
    up: "..",
    out: join(outer, "secret"),
    in: join(root, "a"),
    loop: "loop",
    "a/back": "..",
    dangling: "../new",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  return { root, resolve: (path) => resolveWithin(path, [root], (inner) => join(root, inner)) };
}

test("links are followed inside the project and refused outside it", () => {
  const { root, resolve } = maze();
  expect(["in/file", "a/back/a/new", `${root}/a/./file`].map(resolve)).toEqual(["a/file", "a/new", "a/file"]);
  for (const path of ["../secret", "up/secret", "out/file", "loop", "dangling", `${root}-other/a`, "/etc/passwd"]) {
    expect(resolve(path), path).toBeNull();
  }
});

test("whatever path is accepted is the file that the system would open", () => {
  const { root, resolve } = maze();
  const real = (path) => {
    try {
      return realpathSync.native(path);
    } catch {
      return undefined;
    }
  };
  const parts = fc.array(fc.constantFrom("a", "file", "..", ".", "up", "out", "in", "back", "root", "secret"), {
    maxLength: 6,
  });
  fc.assert(
    fc.property(parts, (names) => {
      const [resolved, actual] = [resolve(names.join("/")), real(`${root}/${names.join("/")}`)];
      if (resolved !== null && actual) expect(join(root, resolved)).toBe(actual);
    }),
    { seed: 3, numRuns: 1000 },
  );
});
