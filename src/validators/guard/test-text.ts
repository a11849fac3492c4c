// What can be told about a test from its lines alone, in a language that the guard has no grammar for.
import { surplus } from "../../checks/compare.ts";
import { namesInText } from "./renames.ts";
import { wordsOf } from "./test-paths.ts";

const IMPORT = /^(#\s*include|import|use|using|require\w*|open|library|load|source)\b/;
const TEST_LIBRARY = /(^| )(g?test|testing|testthat|minitest|xctest|(j|x|n|c|php|ex ?)unit|rspec|catch2|cmocka)( |$)/;
const ASSERTION = /assert|expect|should|\b(check|require)\w*\s*\(|^(is|isnt|ok|like|is_deeply|cmp_ok)\b/i;
const TRIVIAL_NAME = /^(assert|expect)|^(is|ok|pass|to|be|eq|equal|true|return|exit|void)$/i;
/** TAP's count of tests, which changes whenever one is added. */
const PLAN = /\btests\s*=>\s*\d+|^(plan|done_testing)\b|\b1\.\.\d+/;
const SWITCHES_OFF =
  /^(exit|return|goto)\b|\b(skip\w*|ignored?|disabled?|pending|todo)\b|^#\s*(if|define|undef)|^(\/\*(?!.*\*\/)|=\w+|__END__)/i;

export const linesOf = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

const assertionsIn = (text: string) => linesOf(text).filter((line) => ASSERTION.test(line) && !IMPORT.test(line));

export const usesTestLibrary = (text: string) =>
  linesOf(text).some((line) => IMPORT.test(line) && TEST_LIBRARY.test(wordsOf(line))) && assertionsIn(text).length > 0;

export const losesAssertions = (before: string, after: string) =>
  surplus(assertionsIn(before), assertionsIn(after), String).length > 0;

/** The names in code that could stand for something under test. */
const subjectsIn = (code: string) =>
  namesInText(code.replace(/"[^"\n]*"|'[^'\n]*'/g, "")).filter((name) => !TRIVIAL_NAME.test(name));

/** Whether a test checked something and now checks nothing. `elsewhere` is the rest of the change, where it may have moved. */
export function isGutted(before: string, after: string, elsewhere: string[]): boolean {
  const realAssertions = (text: string) => assertionsIn(text).filter((line) => subjectsIn(line).length);
  const [first] = realAssertions(before);
  if (!first || realAssertions(after).length || elsewhere.some((text) => text.includes(first))) return false;

  // A new name may be a helper that asserts.
  const oldNames = new Set(subjectsIn(before));
  return subjectsIn(after).every((name) => oldNames.has(name));
}

/** Whether every old line stays, but for imports, and no new line looks as if it could keep the old ones from running. */
export function keepsTests(before: string, after: string): boolean {
  const [old, now] = [linesOf(before), linesOf(after)];
  const keepsLines = surplus(old, now, String).every((line) => IMPORT.test(line) || PLAN.test(line));
  return keepsLines && !surplus(now, old, String).some((line) => SWITCHES_OFF.test(line));
}
