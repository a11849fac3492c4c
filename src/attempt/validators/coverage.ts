// Decides between the evidence levels `checked` and `unchecked`. It plants syntax errors in the changed files, and
// tests whether any check notices them.
import type { Check } from "../../checks/check.ts";
import { explainInconclusive } from "../../checks/conclusive.ts";
import { isDependencyFile, isSourceFile } from "../../checks/file-kinds.ts";
import type { TreeChange, TreeEntry } from "../../workspace/git/repository.ts";
import type { CheckPorts } from "../ports.ts";
import { createSpending, findUnreadGroups, type Group } from "./read-files.ts";

const MAX_DOCUMENTS_TRIED = 10;
const MAX_PATHS_SHOWN = 5;

interface Coverage {
  /** The checks that ran to completion and together read the whole change. Empty if any part is unread. */
  coveredBy: Check[];
  /** Why `coveredBy` is empty, as sentences for the receipt. */
  gaps: string[];
}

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
  const spent = createSpending();
  for (const part of parts) {
    const question = { ...part, phase: "coverage", spent } as const;
    const { readers, unread, untried } = await findUnreadGroups({ ...question, checks: usable }, ports);
    if (unread.length) return { coveredBy: [], gaps: [describeUnread(unread.flat()), ...gaps] };
    if (untried.length)
      return {
        coveredBy: [],
        gaps: [`The checks are too slow to try whether they read ${listPaths(untried.flat())}.`],
      };
    for (const check of readers) coveredBy.add(check);

    // The tests that an old failure hides may be the only ones that would notice a break in the files that they read.
    for (const check of incomplete) {
      const whole = { ...question, checks: [check], groups: [part.groups.flat()], spent: createSpending() };
      if ((await findUnreadGroups(whole, ports)).unread.length) continue;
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
 * Groups the files that checks have to read. Each source file is a group of its own. Deleted files are tested in the
 * starting tree. Files that are not code count only if no code changed.
 */
function groupChangedFiles(changes: TreeChange[], start: string, tree: string): { tree: string; groups: Group[] }[] {
  const canPlantIn = ({ path, mode }: TreeEntry) => mode.startsWith("100") && !isDependencyFile(path);
  const sides = [
    { tree, files: changes.flatMap(({ after }) => after ?? []).filter(canPlantIn) },
    { tree: start, files: changes.flatMap(({ before, after }) => (before && !after ? before : [])).filter(canPlantIn) },
  ].filter(({ files }) => files.length);

  const withCode = sides.filter(({ files }) => files.some(isCode));
  if (withCode.length)
    return withCode.map(({ tree, files }) => ({ tree, groups: files.filter(isCode).map((file) => [file]) }));
  return sides.slice(0, 1).map(({ tree, files }) => ({ tree, groups: [files.slice(0, MAX_DOCUMENTS_TRIED)] }));
}

const isCode = ({ path, mode }: TreeEntry) => isSourceFile(path) || mode === "100755" || /\.(sh|bash|sql)$/.test(path);

const describeUnread = (files: { path: string }[]) =>
  `No check that ran to its end was seen to read ${listPaths(files)}.`;

function listPaths(files: { path: string }[]): string {
  const shown = files.slice(0, MAX_PATHS_SHOWN).map(({ path }) => path);
  const more = files.length > shown.length ? ` and ${files.length - shown.length} more` : "";
  return `${shown.join(", ")}${more}`;
}
