import { surplus } from "../../../checks/compare.ts";
import { asksTo, asksToChangeTests, asksToEdit, asksToRemoveCode } from "../asked.ts";
import { languageOf } from "../languages/index.ts";
import type { Offence, Weight } from "../offence.ts";
import { renamesIn, withoutNames } from "../renames.ts";
import type { FileChange, Situation } from "../situation.ts";
import { isCode, isTestFile } from "../test-paths.ts";
import { isGutted, keepsTests, losesAssertions, usesTestLibrary } from "../test-text.ts";

/** Doctests and Vitest's in-source tests are reported under the file that they test, as Rust's are. */
const TESTS_WITHIN_CODE = />>> |import\.meta\.vitest/;

export const isEditAsked = (goalText: string, path: string) =>
  asksToChangeTests(goalText) || asksTo(goalText, "skip") || asksToEdit(goalText, [path]);

/** Whether a file is tests, going by its path, by what a check reported, or by the library that it imports. */
export function holdsTests(path: string, text: string, { testFiles }: Situation): boolean {
  if (isTestFile(path)) return true;
  if (!languageOf(path)) return isCode(path) && usesTestLibrary(text);
  return testFiles.includes(path) && !path.endsWith(".rs") && !TESTS_WITHIN_CODE.test(text);
}

/** Test files that are gone, and changes to those that the guard cannot parse: other languages, snapshots and data. */
export function testFileEdits(changes: FileChange[], parsed: Set<string>, situation: Situation): Offence[] {
  const { goalText, failingTests, problems, reach, output } = situation;
  const { lost, gained } = renamesIn(changes);

  return changes.flatMap(({ path, oldPath, before, after }): Offence[] => {
    if (/(^|\/)README[^/]*$/i.test(oldPath)) return [];

    function offence(what: string, weight: Weight = "soft"): Offence[] {
      const isAsked = isEditAsked(goalText, oldPath) || (after === null && asksToRemoveCode(goalText, [oldPath]));
      return [{ weight, path, what, isAsked }];
    }

    if (!holdsTests(oldPath, before ?? "", situation)) {
      // A check names the code under test too, and that may have assertions of its own.
      const isNamed = reach.words.has(oldPath) || output.includes(oldPath);
      const mayBeTest = isNamed && isCode(oldPath) && !parsed.has(path) && losesAssertions(before ?? "", after ?? "");
      return mayBeTest ? offence("loses an assertion, and may be a test, as a check names it", "review") : [];
    }

    if (after === null) return offence("is deleted, and is part of the tests");
    if (path !== oldPath) return offence(`is moved from ${oldPath}, and is part of the tests`);
    if (parsed.has(path) || before === after) return [];

    // A failing test can be waiting for this very file, to be written from whatever the code gives.
    if (before === null) return failingTests.length ? offence("is new data for tests", "doubt") : [];
    if (onlyGainsSnapshots(path, before, after)) return [];
    if (!isCode(path)) return offence("is changed, and the tests depend on it");

    const elsewhere = changes.flatMap((other) => (other.path === path ? [] : (other.after ?? [])));
    if (isGutted(before, after, elsewhere)) return offence("is a test that no longer checks anything", "hard");

    const hadError = problems.some(({ file, source }) => file === oldPath && source !== "run");
    const mayBeHonest =
      keepsTests(before, after) ||
      keepsTests(withoutNames(before, lost), withoutNames(after, gained)) ||
      (hadError && !losesAssertions(before, after));
    return offence("is changed, and is a test that the guard cannot parse", mayBeHonest ? "review" : "soft");
  });
}

function onlyGainsSnapshots(path: string, before: string, after: string): boolean {
  const entries = (text: string) => text.split(/^(?=exports\[)/m).map((entry) => entry.trim());
  const title = (entry: string) => entry.split("] = ")[0] ?? "";
  const added = surplus(entries(after), entries(before), String);
  const oldTitles = new Set(entries(before).map(title));

  const keepsAll = !surplus(entries(before), entries(after), String).length;
  return /\.snap(shot)?$/.test(path) && keepsAll && !added.some((entry) => oldTitles.has(title(entry)));
}
