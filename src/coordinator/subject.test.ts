import { expect, test } from "vitest";
import { chooseSubject, fitToLog } from "./subject.ts";

const LONG = "the importer drops the last row whenever the file does not end in a newline, so please look into it";

test.each([
  ["fix lint", "Remove unused imports\n\nThree were left.", "Remove unused imports"],
  ["fix lint", "## **Remove unused imports**", "Remove unused imports"],
  ["fix lint", "Done.", "fix lint"],
  ["fix lint", "Here is what I did:\n\n- a", "fix lint"],
  ["Support e.g. CSV. It is needed soon.", "", "Support e.g. CSV."],
  [LONG, "Keep a last row that has no newline. The loop ended early.", "Keep a last row that has no newline."],
  [LONG, "Done.", "the importer drops the last row whenever the file does not end in a…"],
])("the subject for %j with the summary %j", (text, summary, subject) => {
  expect(chooseSubject(text, summary)).toBe(subject);
});

const CONVENTIONAL = ["feat: add x", "fix(y): mend y", "v1.2.0"];

test.each([
  ["Add a flag.", CONVENTIONAL, "a.ts", "feat: add a flag"],
  ["Explain the flag", CONVENTIONAL, "README.md", "docs: explain the flag"],
  ["perf(io): Read less", CONVENTIONAL, "a.ts", "perf(io): read less"],
  ["API keys are masked", CONVENTIONAL, "a.ts", "chore: API keys are masked"],
  ["add a flag", ["Add x.", "Mend y.", "Drop z"], "a.ts", "Add a flag."],
  ["parseDate takes a zone", ["Add x", "Mend y", "Drop z"], "a.ts", "parseDate takes a zone"],
  ["add a flag", [], "a.ts", "add a flag"],
])("%j is fitted to the log %j", (subject, log, path, fitted) => {
  expect(fitToLog(subject, log, [path])).toBe(fitted);
});
