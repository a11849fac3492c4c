import type { CheckResult, TestResult } from "../checks/check.ts";
import { type Difference, surplus } from "../checks/compare.ts";
import { isWithin } from "../config/paths.ts";
import { usersWords } from "../queue/goal.ts";
import type { Entry } from "../workspace/repository.ts";
import { asksToRemove } from "./guard/asked.ts";
import { isAllowed, isTestFile } from "./guard/files.ts";
import type { Candidate } from "./validator.ts";

interface Runs {
  before: CheckResult;
  after: CheckResult;
  difference: Difference;
}

/** Parts the tests that no longer run into those that are lost and those that were renamed or asked to go. */
export async function explainVanished({ before, after, difference }: Runs, candidate: Candidate) {
  const { request } = candidate.spec;
  const text = usersWords(candidate.spec);
  const lost: TestResult[] = [];
  const concerns: string[] = [];
  if (!difference.vanished.length) return { lost, concerns };

  const edits = await testEdits(candidate);
  const newSource = edits.map(({ fresh }) => fresh).join("\n");
  const successors = [...difference.added];

  for (const test of difference.vanished) {
    const edited = edits.filter(({ path }) => !test.file || isWithin(path, test.file));
    const old = bodyOf(test, before, edited.map((edit) => edit.old).join("\n"));

    // A name that stands in no edited file is computed, from a version or a table row, and may change by itself.
    // One that only gained parameters, or moved to another module, is an edit under the same name.
    function isSameTest(other: TestResult): boolean {
      if (titleOf(other) === titleOf(test)) return true;
      if (old === undefined) return other.file === test.file;
      return keepsAll(old, bodyOf(other, after, newSource), text);
    }
    const successor = successors.findIndex(isSameTest);

    if (edited.some(({ path }) => isAllowed(path, request.allowEdit))) {
      concerns.push(`The test "${test.name}" is gone, as --allow-edit permits.`);
    } else if (successor >= 0 && (old !== undefined || test.status === "pass" || edited.length)) {
      concerns.push(`The test "${test.name}" is now called "${successors.splice(successor, 1)[0]?.name}".`);
    } else if (edited.length && asksToRemove(text, [test.name, test.file ?? ""])) {
      concerns.push(`The test "${test.name}" is gone, as the goal seems to ask.`);
    } else {
      lost.push(test);
    }
  }
  return { lost, concerns };
}

/** The changed files that can hold tests, which in Rust is any. */
async function testEdits({ site, changes }: Candidate) {
  const read = async (entry: Entry | null) => (entry ? String((await site.repository.read([entry]))[0]) : "");

  const edits = [];
  for (const { path, before, after } of changes.filter(({ path }) => isTestFile(path) || path.endsWith(".rs"))) {
    edits.push({ path, old: await read(before), fresh: await read(after) });
  }
  return edits;
}

/** Without its suites, module and parameters: the part of a name that stands in the source. */
const titleOf = ({ name }: TestResult) =>
  name
    .replace(/\[.*\]$/, "")
    .split(/ > |::/)
    .at(-1) ?? name;

/** A test's source, from its title to the line of the next test's. */
function bodyOf(test: TestResult, { tests }: CheckResult, source: string): string | undefined {
  const title = titleOf(test);
  const start = positionOf(title, source, 0);
  if (start === source.length) return undefined;

  const from = start + title.length + 2;
  const next = tests.reduce(
    (nearest, other) => Math.min(nearest, positionOf(titleOf(other), source, from)),
    source.length,
  );
  if (next === source.length) return source.slice(from);
  return source.slice(from, Math.max(from, source.lastIndexOf("\n", next)));
}

/** Where a title next stands, as a string or as a function's name. The end of the source if it does not. */
function positionOf(title: string, source: string, from: number): number {
  const forms = [`"${title}"`, `'${title}'`, `\`${title}\``, ` ${title}(`];
  const positions = forms.map((form) => source.indexOf(form, from)).filter((position) => position >= 0);
  return Math.min(source.length, ...positions);
}

/** Whether a test still says all that it did, but for words that the goal itself uses, such as a name that it changes. */
function keepsAll(old: string, fresh: string | undefined, goalText: string): boolean {
  const words = (source: string) => source.replace(/^\s*(#|\/\/|@).*/gm, "").match(/[\p{L}\d_]+|[=!<>]=+/gu) ?? [];
  const named = new Set(words(goalText));
  return fresh !== undefined && surplus(words(old), words(fresh), String).every((word) => named.has(word));
}
