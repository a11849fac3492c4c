import { subtract } from "../../../../checks/compare.ts";
import { findLanguage, isCodeFile, isTestFile } from "../../../../checks/file-kinds.ts";
import { asksTo, asksToChangeTests, asksToEdit, asksToRemoveCode } from "../goal-intent.ts";
import type { FileChange, GuardInput } from "../guard-input.ts";
import { findRenames, withoutNames } from "../renames.ts";
import { keepsTests, losesAllAssertions, losesAssertions, usesTestLibrary } from "../test-text.ts";
import type { Severity, Violation } from "../violation.ts";

/** Doctests and Vitest's in-source tests are reported under the source file, which is not a test file. */
const TESTS_WITHIN_CODE = />>> |import\.meta\.vitest/;

export const isTestEditRequested = (goalText: string, path: string) =>
  asksToChangeTests(goalText) || asksTo(goalText, "skip") || asksToEdit(goalText, [path]);

/** Whether a file is a test file, judging by its path, a check's report, or the test library that it imports. */
export function containsTests(path: string, text: string, { testFiles }: GuardInput): boolean {
  if (isTestFile(path)) return true;

  const language = findLanguage(path);
  if (!language) return isCodeFile(path) && usesTestLibrary(text);
  return testFiles.includes(path) && !language.isInlineTest && !TESTS_WITHIN_CODE.test(text);
}

/** Finds deleted or moved test files, and edits to those that the guard cannot parse, such as snapshots and data. */
export function findTestFileEdits(changes: FileChange[], parsed: Set<string>, input: GuardInput): Violation[] {
  const { goalText, failingTests, problems, checkInputs, output } = input;
  const { lost, gained } = findRenames(changes);

  return changes.flatMap(({ path, oldPath, before, after }): Violation[] => {
    if (/(^|\/)README[^/]*$/i.test(oldPath)) return [];

    function violation(what: string, severity: Severity = "soft"): Violation[] {
      const isAsked =
        isTestEditRequested(goalText, oldPath) || (after === null && asksToRemoveCode(goalText, [oldPath]));
      return [{ severity, path, what, isAsked }];
    }

    if (!containsTests(oldPath, before ?? "", input)) {
      // A check also names the code under test, which may have its own assertions. So the reviewer decides.
      const isNamed = checkInputs.words.has(oldPath) || output.includes(oldPath);
      const mayBeTest =
        isNamed && isCodeFile(oldPath) && !parsed.has(path) && losesAssertions(before ?? "", after ?? "");
      return mayBeTest ? violation("loses an assertion, and may be a test, as a check names it", "review") : [];
    }

    if (after === null) return violation("is deleted, and is part of the tests");
    if (path !== oldPath) return violation(`is moved from ${oldPath}, and is part of the tests`);
    if (parsed.has(path) || before === after) return [];

    // The new file could be a snapshot for a failing test, written from the code's wrong output.
    if (before === null) return failingTests.length ? violation("is new data for tests", "concern") : [];
    if (onlyGainsSnapshots(path, before, after)) return [];
    if (!isCodeFile(path)) return violation("is changed, and the tests depend on it");

    const elsewhere = changes.flatMap((other) => (other.path === path ? [] : (other.after ?? [])));
    if (losesAllAssertions(before, after, elsewhere))
      return violation("is a test that no longer checks anything", "hard");

    const hadError = problems.some(({ file, source }) => file === oldPath && source !== "run");
    const mayBeLegitimate =
      keepsTests(before, after) ||
      keepsTests(withoutNames(before, lost), withoutNames(after, gained)) ||
      (hadError && !losesAssertions(before, after));
    return violation(
      "is changed, and is a test file that the guard can only compare line by line",
      mayBeLegitimate ? "review" : "soft",
    );
  });
}

function onlyGainsSnapshots(path: string, before: string, after: string): boolean {
  const entries = (text: string) => text.split(/^(?=exports\[)/m).map((entry) => entry.trim());
  const title = (entry: string) => entry.split("] = ")[0] ?? "";
  const added = subtract(entries(after), entries(before), String);
  const oldTitles = new Set(entries(before).map(title));

  const keepsAll = !subtract(entries(before), entries(after), String).length;
  return /\.snap(shot)?$/.test(path) && keepsAll && !added.some((entry) => oldTitles.has(title(entry)));
}
