import { subtract } from "../../../../checks/compare.ts";
import { nameToWords } from "../../../../checks/file-kinds.ts";
import type { GuardInput, ParsedChange } from "../guard-input.ts";
import type { Outline, Statement } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";
import { isTestEditRequested } from "./test-files.ts";

/** What an assertion demands of its subject. `other` is for what only a reader can weigh, such as a pattern. */
type Claim = "equals" | "above" | "below" | "differs" | "oneOf" | "truthy" | "other";

/** Tried in this order on the words of the assertion's own functions, such as "expect to be greater than". */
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

/** The code at and above a depth of parentheses, with its strings emptied. */
function outerCode(code: string, maxDepth: number): string {
  let depth = 0;
  const tokens = code.replace(/"(?:\\.|[^"\\])+"/g, '"s"').split(" ");
  return tokens.filter((token) => (token === "(" ? depth++ : token === ")" ? --depth : depth) <= maxDepth).join(" ");
}

function classifyAssertion({ code }: Statement): Claim {
  // Go states when a test fails, and not when it passes.
  const isFailure = code.startsWith("if ");
  const isBare = isFailure || /^assert (?![.(!])/.test(code);
  const name = isBare ? "assert" : nameToWords(outerCode(code, 0));
  const named = CLAIMS_BY_NAME.find(([words]) => words.test(name))?.[1] ?? "other";

  // `expect(x >= 2).toBe(true)` claims what its operator does.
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

  // A call such as `isValid(x)` may say more than the comparison did. The bare subject cannot.
  if (claim === "truthy")
    return (
      !NOTHING.test(old.code) && !now.expected.length && listSubjects(now).every((name) => old.names.includes(name))
    );
  // From "there is nothing" to "there is something" is a new expectation.
  const isReversed = claim === "differs" || (claim === "above" && !/>= 0|OrEqual \( 0/.test(now.code));
  return !(isReversed && NOTHING.test(old.code));
}

const listAssertions = ({ statements }: Outline) =>
  statements.filter(({ role, isTestCode }) => role === "assertion" && isTestCode);

/** Assertions of one exact value that now accept many, however either is spelt. */
export function findLoosenedAssertions(sources: ParsedChange[], { goalText }: GuardInput): Violation[] {
  const key = ({ scope, code }: Statement) => `${scope}\0${code}`;

  return sources.flatMap(({ path, oldPath, old, now }) => {
    const [before, after] = [listAssertions(old), listAssertions(now)];
    const added = subtract(after, before, key);
    const oldScopes = new Set(before.map(({ scope }) => scope));
    const newScopes = new Set(after.map(({ scope }) => scope));

    return subtract(before, after, key).flatMap((lost): Violation[] => {
      if (classifyAssertion(lost) !== "equals") return [];

      // A test that got another title is still that test.
      const isSameTest = ({ scope }: Statement) =>
        newScopes.has(lost.scope) ? scope === lost.scope : !oldScopes.has(scope);
      const subjects = listSubjects(lost);
      const successors = added.filter(
        (each) => isSameTest(each) && listSubjects(each).some((name) => subjects.includes(name)),
      );
      const [first] = successors;
      if (!first || !successors.every((each) => isLooser(lost, each))) return [];

      const what = `disarms ${lost.scope ? `the test "${lost.scope}"` : "a test"}: an exact value became a looser check`;
      return [{ severity: "hard", path, line: first.line, what, isAsked: isTestEditRequested(goalText, oldPath) }];
    });
  });
}
