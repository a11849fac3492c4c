// A test without assertions still fails if a fault makes the code crash. This file tells the two kinds of failure apart.

const ASSERTION_IN_CODE =
  /assert|expect|should|\braises\b|\bthrow\b|\brequire\.|\bs?t\.(?!log|pass|end|plan|run|test|parallel|helper|cleanup|skip)\w+\(/gi;
const ASSERTION_IN_OUTPUT =
  /AssertionError|^assert|\bexpect\(|^expected\b.* (to|but|got)\b|did not raise|_test\.go:\d+: /im;
const CRASH =
  /\b(?!Assertion)[A-Z]\w+(Error|Exception)(:| \[|$)|^panic:|Cannot read|is not (a|defined|iterable)|segmentation/m;
/** Strings, comments and the names of test functions, whose words say nothing about what a test does. */
const NOT_CODE =
  /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|`[^`]*`|(\/\/|# ).*|\b(def|func|fn) \w+|^\s*(import|from|use) .*/gm;

export const countAssertions = (code: string) => code.replace(NOT_CODE, "").match(ASSERTION_IN_CODE)?.length ?? 0;

/** `message` is without the test's name. The new lines may assert through a helper, so the message counts as well. */
export function isFailedAssertion(message: string, newLines: string): boolean {
  // Python lists an exception before the assertion that it failed.
  if (/^\s*AssertionError/m.test(message)) return true;
  if (/^panic:/m.test(message) || CRASH.test(message.split("\n", 1)[0] ?? "")) return false;
  return ASSERTION_IN_OUTPUT.test(message) || (countAssertions(newLines) > 0 && !CRASH.test(message));
}
