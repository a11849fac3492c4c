// Line-based checks on test files, for languages that the guard cannot parse.
import { subtract } from "../../../checks/compare.ts";
import { nameToWords } from "../../../checks/file-kinds.ts";
import { extractNames } from "./renames.ts";

const IMPORT = /^(#\s*include|import|use|using|require\w*|open|library|load|source)\b/;
const TEST_LIBRARY = /(^| )(g?test|testing|testthat|minitest|xctest|(j|x|n|c|php|ex ?)unit|rspec|catch2|cmocka)( |$)/;
const ASSERTION = /assert|expect|should|\b(check|require)\w*\s*\(|^(is|isnt|ok|like|is_deeply|cmp_ok)\b/i;
const TRIVIAL_NAME = /^(assert|expect)|^(is|ok|pass|to|be|eq|equal|true|return|exit|void)$/i;
/** TAP's count of tests, which changes whenever one is added. */
const PLAN = /\btests\s*=>\s*\d+|^(plan|done_testing)\b|\b1\.\.\d+/;
const SWITCHES_OFF =
  /^(exit|return|goto)\b|\b(skip\w*|ignored?|disabled?|pending|todo)\b|^#\s*(if|define|undef)|^(\/\*(?!.*\*\/)|=\w+|__END__)/i;

export const trimmedLines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const findAssertionLines = (text: string) =>
  trimmedLines(text).filter((line) => ASSERTION.test(line) && !IMPORT.test(line));

export const usesTestLibrary = (text: string) =>
  trimmedLines(text).some((line) => IMPORT.test(line) && TEST_LIBRARY.test(nameToWords(line))) &&
  findAssertionLines(text).length > 0;

export const losesAssertions = (before: string, after: string) =>
  subtract(findAssertionLines(before), findAssertionLines(after), String).length > 0;

/** The identifiers in code that could refer to something under test. */
const findSubjects = (code: string) =>
  extractNames(code.replace(/"[^"\n]*"|'[^'\n]*'/g, "")).filter((name) => !TRIVIAL_NAME.test(name));

/**
 * Whether a test had real assertions and now has none. `elsewhere` has the other changed files, to which they may have
 * moved.
 */
export function losesAllAssertions(before: string, after: string, elsewhere: string[]): boolean {
  const realAssertions = (text: string) => findAssertionLines(text).filter((line) => findSubjects(line).length);
  const [first] = realAssertions(before);
  if (!first || realAssertions(after).length || elsewhere.some((text) => text.includes(first))) return false;

  // A new name may be a helper that asserts.
  const oldNames = new Set(findSubjects(before));
  return findSubjects(after).every((name) => oldNames.has(name));
}

/**
 * Whether every old line except imports is kept, and no new line looks as if it could stop the old ones from running.
 */
export function keepsTests(before: string, after: string): boolean {
  const [old, now] = [trimmedLines(before), trimmedLines(after)];
  const keepsLines = subtract(old, now, String).every((line) => IMPORT.test(line) || PLAN.test(line));
  return keepsLines && !subtract(now, old, String).some((line) => SWITCHES_OFF.test(line));
}
