// A suite that takes an hour cannot run for every attempt. Its check then runs only the test files near the change.
import { posix } from "node:path";
import { onGitError } from "../workspace/git/git.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { Check } from "./check.ts";
import { isSourceFile, isTestFile, nameToWords } from "./file-kinds.ts";
import { isRunnableTest, narrowCheck } from "./narrow.ts";

const MAX_CHANGED_SOURCES = 20;
const MAX_TESTS_PER_SOURCE = 3;
const MAX_TESTS = 10;
/** A file with one of these names stands for its folder. */
const ENTRY_NAMES = ["__init__", "index", "mod", "main"];

/** Narrows each check to the tests near a change. New test files get a check of their own, because the start lacks them. */
export async function narrowToRelated(
  checks: Check[],
  repository: Repository,
  start: string,
  tree: string,
): Promise<Check[]> {
  const narrowed: Check[] = [];
  for (const check of checks) {
    const { existing, added } = await findRelatedTests(check, repository, start, tree);
    for (const [name, paths] of Object.entries({ [check.name]: existing, [`${check.name}-new`]: added })) {
      const files = paths.map((path) => ({ path, text: "" }));
      const only = files.length > 0 && narrowCheck(check, files);
      if (only) narrowed.push({ ...only, name });
    }
  }
  return narrowed;
}

/** The test files that a change adds, and the existing ones that it edits or that are nearest to its source files. */
export async function findRelatedTests(check: Check, repository: Repository, start: string, tree: string) {
  const changes = await repository.changes(start, tree);
  const deleted = new Set(changes.filter(({ after }) => !after).map(({ path }) => path));
  const sources = changes
    .filter(({ path, before }) => before && isSourceFile(path) && !isTestFile(path))
    .slice(0, MAX_CHANGED_SOURCES);

  const isTest = (path: string) => isTestFile(path) && isRunnableTest(check, path) && !deleted.has(path);
  const tests = (await repository.entries(start)).map(({ path }) => path).filter(isTest);
  const ranked = await Promise.all(sources.map(({ path }) => findNearestTests(repository, start, path, tests)));
  // Every source file gets its nearest test before any gets a second.
  const nearest = Array.from({ length: MAX_TESTS_PER_SOURCE }, (_, place) =>
    ranked.flatMap((paths) => paths[place] ?? []),
  ).flat();

  const changed = changes.filter(({ path }) => isTest(path));
  const edited = changed.filter(({ before }) => before).map(({ path }) => path);
  return {
    existing: [...new Set([...edited, ...[...new Set(nearest)].slice(0, MAX_TESTS)])].sort(),
    added: changed.filter(({ before }) => !before).map(({ path }) => path),
  };
}

/** Ranks the tests that are named after a source file or that import it. Among equals, the nearer folder comes first. */
async function findNearestTests({ git }: Repository, tree: string, source: string, tests: string[]): Promise<string[]> {
  const parts = source.replace(/\.[^./]+$/, "").split("/");
  const [name = "", parent] = (ENTRY_NAMES.includes(parts.at(-1) ?? "") ? parts.slice(0, -1) : parts).reverse();
  if (!name) return [];

  const spellings = parent
    ? [`${parent}.${name}`, `${parent}/${name}`, `${parent} import ${name}`, `./${name}`]
    : [name];
  const patterns = spellings.flatMap((spelling) => ["-e", spelling]);
  // Git exits with 1 if nothing matches.
  const found = await git.list(["grep", "-z", "-l", "-F", "-w", ...patterns, tree]).catch(onGitError<string[]>([]));
  const importers = new Set(found.map((line) => line.slice(tree.length + 1)));

  const toWords = (path: string) =>
    nameToWords(path)
      .split(/[\s/.]+/)
      .filter(Boolean);
  const score = (test: string) => {
    const isNamedAfter = toWords(name).every((word) => toWords(posix.basename(test)).includes(word));
    const sharedWords = new Set(toWords(parts.join("/")).filter((word) => toWords(test).includes(word))).size;
    return isNamedAfter || importers.has(test)
      ? 10 * Number(isNamedAfter) + 5 * Number(importers.has(test)) + sharedWords
      : 0;
  };
  return tests
    .map((test) => ({ test, points: score(test) }))
    .filter(({ points }) => points)
    .sort((a, b) => b.points - a.points || a.test.length - b.test.length)
    .map(({ test }) => test);
}
