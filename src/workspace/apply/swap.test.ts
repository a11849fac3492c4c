import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { applySwap, fingerprintFile, rollBackSwap, type Swap } from "./swap.ts";

function createSwap(): Swap {
  const root = scratch({ "a.txt": "old", "swap/new/a.txt": "new" });
  const folder = join(root, "swap");
  const [before, after] = [fingerprintFile(join(root, "a.txt")), fingerprintFile(join(folder, "new/a.txt"))];
  return { root, folder, currentFolder: root, steps: [{ path: "a.txt", before, after }] };
}

/** Runs `work`, and `interrupt` just before its nth change to a file. Returns false if it makes fewer changes. */
function atStep(step: number, interrupt: () => void, work: () => void): boolean {
  let count = 0;
  for (const name of ["renameSync", "linkSync", "unlinkSync"] as const) {
    const original = fs[name];
    vi.spyOn(fs, name).mockImplementation((from: fs.PathLike, to: fs.PathLike = "") => {
      if (++count === step) interrupt();
      original(from, to);
    });
  }
  syncBuiltinESMExports();
  try {
    work();
  } finally {
    vi.restoreAllMocks();
    syncBuiltinESMExports();
  }
  return count >= step;
}

test("a save that replaces the file survives at any step of a swap and its rollback", () => {
  let step = 1;
  for (; ; step++) {
    const swap = createSwap();
    const [file, draft] = [join(swap.root, "a.txt"), join(swap.root, "draft")];
    fs.writeFileSync(draft, "mine");
    const swapAndRollBack = () => [applySwap(swap), rollBackSwap(swap)];
    if (!atStep(step, () => fs.renameSync(draft, file), swapAndRollBack)) break;
    expect(fs.readFileSync(file, "utf8"), `step ${step}`).toBe("mine");
  }
  expect(step).toBeGreaterThan(3);
});

test("a swap or a rollback that stops at any step is finished by another rollback", () => {
  function stop(): never {
    // A killed process does nothing more, so the rename that follows a failed link must not happen either.
    vi.mocked(fs.renameSync).mockImplementation(stop);
    throw new Error("stopped");
  }
  for (let step = 1; step <= 6; step++) {
    const swap = createSwap();
    expect(() => atStep(step, stop, () => [applySwap(swap), rollBackSwap(swap)])).toThrow("stopped");
    expect(rollBackSwap(swap)).toEqual([]);
    expect(fs.readFileSync(join(swap.root, "a.txt"), "utf8"), `step ${step}`).toBe("old");
  }
});
