import { isWithin } from "../../base/paths.ts";
import type { CheckResult, TestResult } from "../../checks/check.ts";
import { type RunDifference, subtract } from "../../checks/compare.ts";
import { findInlineTestPattern, isTestFile } from "../../checks/file-kinds.ts";
import { collectUserText } from "../../state/queue/goal.ts";
import type { TreeEntry } from "../../workspace/git/repository.ts";
import { isEditAllowed } from "./guard/allow-edit.ts";
import { asksToRemoveTests } from "./guard/goal-intent.ts";
import type { Candidate } from "./validator.ts";

interface Runs {
  before: CheckResult;
  after: CheckResult;
  difference: RunDifference;
}

/**
 * Sorts the tests that no longer run. Those that were renamed, or removed at the user's request, become `concerns`. The
 * rest are `lost`.
 */
export async function classifyMissingTests({ before, after, difference }: Runs, candidate: Candidate) {
  const { request } = candidate.spec;
  const text = collectUserText(candidate.spec);
  const lost: TestResult[] = [];
  const concerns: string[] = [];
  if (!difference.vanished.length) return { lost, concerns };

  const edits = await readTestEdits(candidate);
  const newSource = edits.map(({ current }) => current).join("\n");
  const successors = [...difference.added];

  for (const test of difference.vanished) {
    const edited = edits.filter(({ path }) => !test.file || isWithin(path, test.file));
    const old = findTestBody(test, before, edited.map((edit) => edit.old).join("\n"));

    // The same title means that the test only gained parameters or moved. A title that is in no edited file is
    // generated, for example from a table row, so any new test in the same file may replace it.
    function isSameTest(other: TestResult): boolean {
      if (getTestTitle(other) === getTestTitle(test)) return true;
      if (old === undefined) return other.file === test.file;
      return keepsAllWords(old, findTestBody(other, after, newSource), text);
    }
    const successor = successors.findIndex(isSameTest);

    if (edited.some(({ path }) => isEditAllowed(path, request.allowEdit))) {
      concerns.push(`The test "${test.name}" is gone, as --allow-edit permits.`);
    } else if (successor >= 0 && (old !== undefined || test.status === "pass" || edited.length)) {
      concerns.push(`The test "${test.name}" is now called "${successors.splice(successor, 1)[0]?.name}".`);
    } else if (edited.length && asksToRemoveTests(text, [test.name, test.file ?? ""])) {
      concerns.push(`The test "${test.name}" is gone, as the goal seems to ask.`);
    } else {
      lost.push(test);
    }
  }
  return { lost, concerns };
}

/** The old and new text of the changed files that can hold tests. */
async function readTestEdits({ workspaceConfig, changes }: Candidate) {
  const read = async (entry: TreeEntry | null) =>
    entry ? String((await workspaceConfig.repository.read([entry]))[0]) : "";

  const edits = [];
  for (const { path, before, after } of changes.filter(({ path }) => isTestFile(path) || findInlineTestPattern(path))) {
    edits.push({ path, old: await read(before), current: await read(after) });
  }
  return edits;
}

/** A test's name without its suites, module and parameters. This is the part that appears in the source. */
const getTestTitle = ({ name }: TestResult) =>
  name
    .replace(/\[.*\]$/, "")
    .split(/ > |::/)
    .at(-1) ?? name;

/** A test's source, from its title to the line of the next test's. */
function findTestBody(test: TestResult, { tests }: CheckResult, source: string): string | undefined {
  const title = getTestTitle(test);
  const start = findTitle(title, source, 0);
  if (start === source.length) return undefined;

  const from = start + title.length + 2;
  const next = tests.reduce(
    (nearest, other) => Math.min(nearest, findTitle(getTestTitle(other), source, from)),
    source.length,
  );
  if (next === source.length) return source.slice(from);
  return source.slice(from, Math.max(from, source.lastIndexOf("\n", next)));
}

/** The next position of a title, as a string literal or a function name. The source's length if there is none. */
function findTitle(title: string, source: string, from: number): number {
  const forms = [`"${title}"`, `'${title}'`, `\`${title}\``, ` ${title}(`];
  const positions = forms.map((form) => source.indexOf(form, from)).filter((position) => position >= 0);
  return Math.min(source.length, ...positions);
}

/**
 * Whether the new test body has all the words of the old one. Words in the goal's text may be missing, since the goal
 * may rename them.
 */
function keepsAllWords(old: string, current: string | undefined, goalText: string): boolean {
  const words = (source: string) => source.replace(/^\s*(#|\/\/|@).*/gm, "").match(/[\p{L}\d_]+|[=!<>]=+/gu) ?? [];
  const named = new Set(words(goalText));
  return current !== undefined && subtract(words(old), words(current), String).every((word) => named.has(word));
}
