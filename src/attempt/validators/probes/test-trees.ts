import type { TestFile } from "../../../checks/ecosystem.ts";
import { findInlineTestPattern, isTestFile } from "../../../checks/file-kinds.ts";
import type { Repository, TreeChange, TreeEntry } from "../../../workspace/git/repository.ts";
import type { Candidate } from "../validator.ts";

/** Returns a tree with the code of one tree and the tests of another. */
export async function mixTrees(repository: Repository, { code, tests }: { code: string; tests: string }) {
  const changes = await repository.changes(code, tests);
  const taken = (await Promise.all(changes.map((change) => extractTestChange(change, repository)))).flat();
  return taken.length ? repository.applyChanges(code, taken) : code;
}

/** The part of a change that is tests. For a source file with inline tests, that is the old code with the new tests. */
async function extractTestChange(change: TreeChange, repository: Repository): Promise<TreeChange | []> {
  const { path, before, after } = change;
  if (isTestFile(path)) return change;

  const inlineTests = findInlineTestPattern(path);
  if (!before || !after || !inlineTests) return [];

  const [old = "", current = ""] = (await repository.read([before, after])).map(String);
  const text = old.replace(inlineTests, "") + (inlineTests.exec(current)?.[0] ?? "");
  return { ...change, after: { ...after, hash: await repository.store(text) } };
}

/** Reads those of the paths that are test files in the result. */
export async function readTestFiles({ workspaceConfig, work }: Candidate, paths: string[]): Promise<TestFile[]> {
  const { repository } = workspaceConfig;
  const wanted = new Set(paths.filter(isTestFile));
  const entries = (await repository.entries(work.tree)).filter(({ path }) => wanted.has(path));
  const contents = await repository.read(entries);
  return entries.map(({ path }, index) => ({ path, text: String(contents[index]) }));
}

/** Returns the tree with new texts for some of its files. */
export async function replaceTexts(repository: Repository, tree: string, files: { entry: TreeEntry; text: string }[]) {
  const changes = [];
  for (const { entry, text } of files)
    changes.push({ path: entry.path, before: entry, after: { ...entry, hash: await repository.store(text) } });
  return repository.applyChanges(tree, changes);
}
