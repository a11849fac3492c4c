// Reads the line of counts that a test program prints at its end, such as "Pass 12, Fail 1" or "7 Tests 1 Failures".
import { filterLines } from "../../base/text.ts";

const WORDS =
  /\b(tests?|cases?|checks?|assertions?|total|run|of|out|ok|pass(e[sd])?|fail(s|ed|ures?)?|errors?|skipped|ignored)\b/gi;
/** "Test 3 failed" names a test. */
const NUMBERED_TEST = /^\W*(test|case|check) \d/i;

/** The number of failed tests, if the line holds nothing but counts. */
export function readFailureCount(line: string): number | undefined {
  if (!/fail/i.test(line) || NUMBERED_TEST.test(line)) return undefined;
  if (/[^\d\s:=,;.|()[\]#*!-]/.test(line.replace(WORDS, ""))) return undefined;

  const countsFollowWords = /fail\w* *[:=]|\d\W*$/i.test(line);
  const count = (countsFollowWords ? /fail\w*[ :=]+(\d+)/i : /(\d+) (?:(?:out )?of \d+ )?(?:[a-z]+ )?fail/i).exec(line);
  return count ? Number(count[1]) : undefined;
}

export const countsFailures = (output: string) => filterLines(output, /fail/i).some(readFailureCount);
