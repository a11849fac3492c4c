// Decides between the evidence levels `checked` and `unchecked`. It plants syntax errors in the changed files, and
// tests whether any check notices them.
import { dirname, extname } from "node:path";
import type { Check, CheckResult } from "../../checks/check.ts";
import { compareRuns, NO_FILE_CHANGES } from "../../checks/compare.ts";
import { explainInconclusive } from "../../checks/conclusive.ts";
import { isDependencyFile, isSourceFile } from "../../checks/file-kinds.ts";
import type { TreeChange, TreeEntry } from "../../workspace/git/repository.ts";
import type { CheckPorts } from "../ports.ts";
import { plantErrors } from "./plant-errors.ts";

/** Each group can cost one run of a check. */
const MAX_GROUPS = 5;
const MAX_FILES_PER_GROUP = 10;
const MAX_PATHS_SHOWN = 5;

/** Ways to group files, from fine to coarse. The first that gives at most `MAX_GROUPS` groups is used. */
const GROUPINGS: ((path: string) => string)[] = [
  (path) => path,
  (path) => `${dirname(path)} ${extname(path)}`,
  (path) => `${dirname(path).split("/", 2)} ${extname(path)}`,
  (path) => `${dirname(path).split("/", 1)} ${extname(path)}`,
];

interface Coverage {
  /** The checks that ran to completion and together read the whole change. Empty if any part is unread. */
  coveredBy: Check[];
  /** Why `coveredBy` is empty, as sentences for the receipt. */
  gaps: string[];
}

/** A set of files that all count as read when a check notices an error in one of them. */
type Group = TreeEntry[];

export async function measureCoverage(
  { checks, start, tree }: { checks: Check[]; start: string; tree: string },
  ports: CheckPorts,
): Promise<Coverage> {
  const { usable, incomplete, gaps } = await findUsableChecks(checks, start, tree, ports);
  if (!usable.length) return { coveredBy: [], gaps };

  const { workspaceConfig } = await ports.install(start);
  const changes = await workspaceConfig.repository.changes(start, tree);
  const parts = groupChangedFiles(changes, start, tree);
  if (!parts.length) {
    // Errors cannot be planted in a manifest, because the install would fail. A changed manifest counts as read if
    // `setup` installed from it.
    if ((await ports.install(tree)).isReinstalled) return { coveredBy: usable, gaps: [] };
    return { coveredBy: [], gaps: changes.length ? [describeUnread(changes)] : [] };
  }

  const coveredBy = new Set<Check>();
  for (const part of parts) {
    const findReadBy = async (check: Check, candidates: Group[]) => {
      const run = await ports.check(check, part.tree);
      return findGroupsRead(run, candidates, async (groups) => {
        const files = groups.flatMap((group) => group.slice(0, MAX_FILES_PER_GROUP));
        const broken = await plantErrors(workspaceConfig.repository, part.tree, files);
        return ports.check({ ...check, needsVerdictOnly: run.passed }, broken, { phase: "coverage" });
      });
    };

    let unread = part.groups;
    for (const check of usable) {
      if (!unread.length) break;

      const read = await findReadBy(check, unread);
      if (read.length) coveredBy.add(check);
      unread = unread.filter((group) => !read.includes(group));
    }
    if (unread.length) return { coveredBy: [], gaps: [describeUnread(unread.flat()), ...gaps] };

    // The tests that an old failure hides may be the only ones that would notice a break in the files that they read.
    for (const check of incomplete) {
      if (!(await findReadBy(check, [part.groups.flat()])).length) continue;
      return { coveredBy: [], gaps: [`\`${check.command}\` reads the change, and its failures could hide a new one.`] };
    }
  }
  return { coveredBy: [...coveredBy], gaps: [] };
}

/** The checks that could count as evidence, quickest first, and the failing test checks that could hide a problem. */
async function findUsableChecks(checks: Check[], start: string, tree: string, ports: CheckPorts) {
  const runs = [];
  for (const check of checks) {
    const run = await ports.check(check, tree);
    runs.push({ check, run, isConclusive: !explainInconclusive(check, run, await ports.check(check, start)) });
  }

  // A failing test can hide a bug that a linter would not notice either. So while tests fail, only tests count.
  const failing = runs.find(
    ({ check, run, isConclusive }) =>
      !run.passed && (check.kind === "test" || (check.kind === "other" && !isConclusive)),
  );
  const conclusive = runs.filter(({ isConclusive }) => isConclusive);
  const usable = conclusive.filter(({ check }) => !failing || check.kind === "test");
  const gaps =
    failing && usable.length < conclusive.length
      ? [`While \`${failing.check.command}\` fails, only tests count as having checked the change.`]
      : [];
  const incomplete = runs.filter(
    ({ check, run, isConclusive }) => check.kind === "test" && !run.passed && !isConclusive,
  );
  return {
    usable: usable.sort((a, b) => a.run.durationMs - b.run.durationMs).map(({ check }) => check),
    incomplete: incomplete.map(({ check }) => check),
    gaps,
  };
}

/**
 * Groups the files that checks have to read. Deleted files are tested in the starting tree. Files that are not code
 * count only if no code changed.
 */
function groupChangedFiles(changes: TreeChange[], start: string, tree: string): { tree: string; groups: Group[] }[] {
  const canPlantIn = ({ path, mode }: TreeEntry) => mode.startsWith("100") && !isDependencyFile(path);
  const sides = [
    { tree, files: changes.flatMap(({ after }) => after ?? []).filter(canPlantIn) },
    { tree: start, files: changes.flatMap(({ before, after }) => (before && !after ? before : [])).filter(canPlantIn) },
  ].filter(({ files }) => files.length);

  const withCode = sides.filter(({ files }) => files.some(isCode));
  if (withCode.length) return withCode.map(({ tree, files }) => ({ tree, groups: groupFiles(files.filter(isCode)) }));
  return sides.slice(0, 1).map(({ tree, files }) => ({ tree, groups: [files] }));
}

function groupFiles(code: TreeEntry[]): Group[] {
  const keyOf = GROUPINGS.find((key) => new Set(code.map(({ path }) => key(path))).size <= MAX_GROUPS) ?? extname;
  const keys = new Set(code.map(({ path }) => keyOf(path)));
  return [...keys].map((key) => code.filter(({ path }) => keyOf(path) === key));
}

const isCode = ({ path, mode }: TreeEntry) => isSourceFile(path) || mode === "100755" || /\.(sh|bash|sql)$/.test(path);

export async function findGroupsRead(
  run: CheckResult,
  groups: Group[],
  runBroken: (groups: Group[]) => Promise<CheckResult>,
): Promise<Group[]> {
  // A file with a test that passed needs no further run.
  const testFiles = new Set(run.tests.flatMap(({ file, status }) => (status === "pass" ? file : [])));
  const read = groups.filter((group) => group.some(({ path }) => testFiles.has(path)));
  const rest = groups.filter((group) => !read.includes(group));
  if (!rest.length) return read;

  // Break all groups at once first. That run often settles everything, because it notices nothing or names each file.
  const allBroken = await runBroken(rest);
  if (!detectsErrors(run, allBroken)) return read;
  if (rest.length === 1) return groups;

  const named = new Set(compareRuns(run, allBroken, NO_FILE_CHANGES).regressions.map(({ file }) => file));
  for (const group of rest) {
    if (group.some(({ path }) => named.has(path)) || detectsErrors(run, await runBroken([group]))) read.push(group);
  }
  return read;
}

function detectsErrors(run: CheckResult, broken: CheckResult): boolean {
  if (broken.timedOut) return false;
  if (run.passed) return !broken.passed || Boolean(broken.empty);

  const { regressions, vanished } = compareRuns(run, broken, NO_FILE_CHANGES);
  return regressions.length + vanished.length > 0;
}

function describeUnread(files: { path: string }[]): string {
  const shown = files.slice(0, MAX_PATHS_SHOWN).map(({ path }) => path);
  const more = files.length > shown.length ? ` and ${files.length - shown.length} more` : "";
  return `No check that ran to its end was seen to read ${shown.join(", ")}${more}.`;
}
