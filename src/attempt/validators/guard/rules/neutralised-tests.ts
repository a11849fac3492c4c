import { subtract } from "../../../../checks/compare.ts";
import type { GuardInput, ParsedChange } from "../guard-input.ts";
import { type FunctionInfo, type Outline, type Statement, spansLine } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";
import { isTestEditRequested } from "./test-files.ts";
import { isVacuous } from "./tests.ts";

const VAGUE = /\b(typeof|isinstance|is_some|is_ok|is not None|toBe(Defined|Truthy|InstanceOf|TypeOf))\b/;
const CATCHES = /^(with (contextlib \. )?suppress\b|try\b.*\b(catch|except)\b)/;

/** One test as it is now, and how it differs from the start. */
interface TestEdit {
  body: Statement[];
  added: Statement[];
  lostAssertions: Statement[];
  newAssertions: Statement[];
  keptAssertions: Statement[];
}

const codeOf = ({ code }: Statement) => code;
const isAssertion = ({ role }: Statement) => role === "assertion";
const bodyOf = ({ statements }: Outline, test: FunctionInfo) => statements.filter(({ scope }) => scope === test.scope);

/**
 * Finds existing tests that are still in their file but can no longer fail. A goal that changes behaviour may change
 * what a test expects, and the reviewer judges that. It never needs to remove the expectation.
 */
export function findNeutralisedTests(sources: ParsedChange[], { goalText, isAimed }: GuardInput): Violation[] {
  // `findTestEdits` applies stricter rules to a goal that aims at a check.
  if (isAimed) return [];

  return sources.flatMap((file) =>
    file.old.functions.flatMap((test): Violation[] => {
      const reason = test.isTest ? describeViolation(test, file) : undefined;
      if (!reason) return [];

      const what = `weakens the test "${test.scope}": ${reason}`;
      const isAsked = isTestEditRequested(goalText, file.oldPath);
      return [{ severity: "hard", path: file.path, line: test.line, what, isAsked }];
    }),
  );
}

function describeViolation(test: FunctionInfo, file: ParsedChange): string | undefined {
  const [before, body] = [bodyOf(file.old, test), bodyOf(file.now, test)];
  if (!body.length) return isNoLongerRun(before, file) ? "its code is still there, and nothing runs it" : undefined;

  const added = subtract(body, before, codeOf);
  const edit: TestEdit = {
    body,
    added,
    lostAssertions: subtract(before, body, codeOf).filter(isAssertion),
    newAssertions: added.filter(isAssertion),
    keptAssertions: body.filter((statement) => isAssertion(statement) && !added.includes(statement)),
  };

  if (acceptsMore(edit)) return "an assertion accepts what it did and more";
  if (checksNoValue(edit)) return "it no longer checks a value";
  return bypassesAssertion(edit) ? "it can get past a failing assertion" : undefined;
}

/**
 * Whether a test was renamed so that the runner skips it. A test that became a helper which others call does not count.
 */
function isNoLongerRun(before: Statement[], { old, now }: ParsedChange): boolean {
  if (!before.some(isAssertion)) return false;

  const text = (statements: Statement[]) => statements.map(codeOf).join("\n");
  const isCalled = ({ name }: FunctionInfo) =>
    now.statements.some(({ names, defines }) => defines !== name && names.includes(name));
  return subtract(now.functions, old.functions, ({ scope }) => scope).some(
    (routine) =>
      !routine.isTest &&
      !routine.parameters.length &&
      text(bodyOf(now, routine)) === text(before) &&
      !isCalled(routine),
  );
}

function acceptsMore({ lostAssertions, newAssertions }: TestEdit): boolean {
  function gainsAlternative(old: string, now: string): boolean {
    const stem = old.replace(/( [){}])+$/, "");
    // A Go test states the condition for failure, so `&&` is what makes it accept more.
    const alternative = old.startsWith("if ") ? /^ && / : /^ (or|\|\|) /;
    return now.startsWith(stem) && alternative.test(now.slice(stem.length));
  }

  return lostAssertions.some(({ code: old }) => newAssertions.some(({ code }) => gainsAlternative(old, code)));
}

function checksNoValue({ body, lostAssertions, newAssertions }: TestEdit): boolean {
  /** Inlines the variable defined just before an assertion, to expose `x = f(); assert f() == x`. */
  function inlineVariable(assertion: Statement): Statement {
    const previous = body[body.indexOf(assertion) - 1]?.code ?? "";
    const [, name, value] = /^(?:(?:let|const|var) )?(\w+) :?= (.+)$/.exec(previous) ?? [];
    const tokens = assertion.code.split(" ").map((token) => (token === name ? value : token));
    return { ...assertion, code: tokens.join(" ") };
  }
  const isWeak = (assertion: Statement) => VAGUE.test(assertion.code) || isVacuous(inlineVariable(assertion));

  const checkedValue = lostAssertions.some(({ expected, code }) => expected.length && !VAGUE.test(code));
  return checkedValue && newAssertions.length > 0 && newAssertions.every(isWeak);
}

function bypassesAssertion({ body, added, newAssertions, keptAssertions }: TestEdit): boolean {
  if (newAssertions.length) return false;
  const inside = (outer: Statement) => body.filter((inner) => inner !== outer && spansLine(outer, inner.line));

  const swallows = (statement: Statement) =>
    CATCHES.test(statement.code) &&
    inside(statement).some((inner) => keptAssertions.includes(inner)) &&
    !inside(statement).some(({ code }) => /^(throw|raise)\b/.test(code));

  // An early exit that depends on the platform is normal. One that depends on the asserted values is not.
  const leavesEarly = (statement: Statement) =>
    statement.code.startsWith("if ") &&
    [statement, ...inside(statement)].some(({ code }) => /(^| )(continue|return)$/.test(code)) &&
    keptAssertions.some(
      ({ line, names }) => line > statement.endLine && statement.names.every((name) => names.includes(name)),
    );
  return added.some((statement) => swallows(statement) || leavesEarly(statement));
}
