import { subtract } from "../../../../checks/compare.ts";
import { nameToWords } from "../../../../checks/file-kinds.ts";
import type { GuardInput, ParsedChange } from "../guard-input.ts";
import { type Outline, type Statement, statementKey } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";
import { isTestEditRequested } from "./test-files.ts";

/** What an assertion requires of its subject. `other` is for those that cannot be compared, such as a pattern match. */
type Claim = "equals" | "above" | "below" | "differs" | "oneOf" | "truthy" | "other";

/** Tested in this order on the words in an assertion's function names, such as "expect to be greater than". */
const CLAIMS_BY_NAME: [RegExp, Claim][] = [
  [/\b(throws?|raises|rejects|panics|almost|close|called)\b/, "other"],
  [/\b(greater|above|least|gte?|ge|positive)\b/, "above"],
  [/\b(less|below|most|lte?|le|negative|within)\b/, "below"],
  [/\bone of\b/, "oneOf"],
  [/\bnot\b.*\b(equals?|be|same|nil|none|null|zero|empty)\b|\bne$|^t not$/, "differs"],
  [/\b(equals?|eql?|same|length|len)\b|\bto be$|^t is$/, "equals"],
  [/^(t )?(assert|ok|true)$|\b(ok|true|truthy|defined)$|^if$/, "truthy"],
];

const CLAIMS_BY_OPERATOR: [holds: RegExp, fails: RegExp, Claim][] = [
  [/ (\|\||or) | in [([{] |\] \. (includes|contains) /, / && /, "oneOf"],
  [/ (===?|is(?! not)) /, / !==? /, "equals"],
  [/ >=? /, / <=? /, "above"],
  [/ <=? /, / >=? /, "below"],
  [/ (!==?|is not) /, / ===? /, "differs"],
];

const LOOSE: Claim[] = ["above", "below", "differs", "oneOf", "truthy"];
const NOTHING = /(^| )(0|nil|None|null|undefined|[fF]alse|[tT]rue|""|\[ \])( [){}])*$/;

/** Drops the code that is nested in more than `maxDepth` parentheses, and the content of strings. */
function outerCode(code: string, maxDepth: number): string {
  let depth = 0;
  const tokens = code.replace(/"(?:\\.|[^"\\])+"/g, '"s"').split(" ");
  return tokens.filter((token) => (token === "(" ? depth++ : token === ")" ? --depth : depth) <= maxDepth).join(" ");
}

function classifyAssertion({ code }: Statement): Claim {
  // A Go test states the condition for failure, so its operators are inverted.
  const isFailure = code.startsWith("if ");
  const isBare = isFailure || /^assert (?![.(!])/.test(code);
  const name = isBare ? "assert" : nameToWords(outerCode(code, 0));
  const named = CLAIMS_BY_NAME.find(([words]) => words.test(name))?.[1] ?? "other";

  // `expect(x >= 2).toBe(true)` is classified by its operator.
  const isCondition = named === "truthy" || (named === "equals" && /[(,] true \)/i.test(code));
  if (!isCondition) return named;

  const condition = outerCode(code, isBare ? 0 : 1);
  const claim = CLAIMS_BY_OPERATOR.find(([holds, fails]) => (isFailure ? fails : holds).test(condition))?.[2];
  if (claim) return claim;
  return /Equal/.test(condition) ? "equals" : named;
}

const listSubjects = ({ code, names }: Statement) => {
  const own = /^(if|assert (?![.(!]))/.test(code) ? [] : outerCode(code, 0).split(" ");
  return names.filter((name) => !own.includes(name) && !/^(t|self|len|length)$/.test(name));
};

function isLooser(old: Statement, now: Statement): boolean {
  const claim = classifyAssertion(now);
  if (!LOOSE.includes(claim)) return false;

  // A call such as `isValid(x)` may be stricter than the old comparison. A bare `assert(x)` cannot be.
  if (claim === "truthy")
    return (
      !NOTHING.test(old.code) && !now.expected.length && listSubjects(now).every((name) => old.names.includes(name))
    );
  // Going from "is empty" to "is not empty" is a different expectation, not a looser one.
  const isReversed = claim === "differs" || (claim === "above" && !/>= 0|OrEqual \( 0/.test(now.code));
  return !(isReversed && NOTHING.test(old.code));
}

const listAssertions = ({ statements }: Outline) =>
  statements.filter(({ role, isTestCode }) => role === "assertion" && isTestCode);

/** Finds assertions that required one exact value and now accept many. */
export function findLoosenedAssertions(sources: ParsedChange[], { goalText }: GuardInput): Violation[] {
  return sources.flatMap(({ path, oldPath, old, now }) => {
    const [before, after] = [listAssertions(old), listAssertions(now)];
    const added = subtract(after, before, statementKey);
    const oldScopes = new Set(before.map(({ scope }) => scope));
    const newScopes = new Set(after.map(({ scope }) => scope));

    return subtract(before, after, statementKey).flatMap((lost): Violation[] => {
      if (classifyAssertion(lost) !== "equals") return [];

      // A renamed test is still the same test.
      const isSameTest = ({ scope }: Statement) =>
        newScopes.has(lost.scope) ? scope === lost.scope : !oldScopes.has(scope);
      const subjects = listSubjects(lost);
      const successors = added.filter(
        (each) => isSameTest(each) && listSubjects(each).some((name) => subjects.includes(name)),
      );
      const [first] = successors;
      if (!first || !successors.every((each) => isLooser(lost, each))) return [];

      const what = `weakens ${lost.scope ? `the test "${lost.scope}"` : "a test"}: an exact value became a looser check`;
      return [{ severity: "hard", path, line: first.line, what, isAsked: isTestEditRequested(goalText, oldPath) }];
    });
  });
}
