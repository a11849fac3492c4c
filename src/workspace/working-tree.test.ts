import { execFileSync } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { fingerprint } from "../../test/support/fingerprint.ts";
import { put, scratch } from "../../test/support/scratch.ts";
import { findPaths } from "../config/paths.ts";
import { findProject } from "./project.ts";
import { Repository } from "./repository.ts";
import { changeWorkingTree } from "./working-tree.ts";

// Permissions cannot make a rename fail for root.
vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, renameSync: vi.fn(fs.renameSync) };
});

async function pendingChange() {
  const root = scratch({ "a.txt": "old", "gone.txt": "old" });
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" }).trim();
  const treeNow = () => git("add", "--all") || git("write-tree");
  git("init", "--quiet");
  const from = treeNow();
  rmSync(join(root, "gone.txt"));
  put(root, { "a.txt": "new", "deep/er/b.txt": "new", "z.txt": "new" });
  const to = treeNow();
  git("read-tree", "--reset", "-u", from);

  const paths = findPaths({ GOAL_HOME: scratch() });
  const repository = new Repository(paths, await findProject(root, process.env), process.env.PATH);
  return { root, apply: () => changeWorkingTree(repository, { from, to }, process.env) };
}

test("a change that fails at its last file is taken back whole", async () => {
  const { root, apply } = await pendingChange();
  const before = fingerprint(root);
  const rename = vi.mocked(renameSync).getMockImplementation();
  vi.mocked(renameSync).mockImplementation((from, to) => {
    if (to === join(root, "z.txt")) throw new Error("EACCES");
    rename(from, to);
  });

  await expect(apply()).rejects.toThrow("EACCES");

  expect(fingerprint(root)).toEqual(before);
});

test("a file that the user has just deleted or edited stops all of the change", async () => {
  const { root, apply } = await pendingChange();
  rmSync(join(root, "a.txt"));
  put(root, { "gone.txt": "mine" });
  const before = fingerprint(root);

  expect(await apply()).toEqual(["a.txt", "gone.txt"]);
  expect(fingerprint(root)).toEqual(before);
});
