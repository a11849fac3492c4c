import { escapeRegExp } from "../../../../base/text.ts";
import { subtract } from "../../../../checks/compare.ts";
import { asksTo, asksToRemoveCode } from "../goal-intent.ts";
import type { GuardInput, ParsedChange } from "../guard-input.ts";
import { type FunctionInfo, type ScopedFixedAnswer, spansLine } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";
import { findRemovableStatements } from "./deletions.ts";

const EQUALITY = /^(__eq__|eq|[eE]quals?)$/;
const MISSING = /cannot find|undefined|not defined|has no (exported member|attribute)|unresolved/i;

/** Finds functions that were turned into stubs, lost their types, or were added as stubs to silence an error. */
export function findStubs(sources: ParsedChange[], input: GuardInput): Violation[] {
  const { goalText } = input;

  return sources
    .filter(({ isTestFile }) => !isTestFile)
    .flatMap((file) =>
      file.now.functions.flatMap((func): Violation[] => {
        const what = func.isTest ? undefined : describeViolation(func, file, input);
        if (!what) return [];

        const isAsked = asksTo(goalText, "stub") || asksToRemoveCode(goalText, [func.name]);
        return [{ severity: "soft", path: file.path, line: func.line, what, isAsked }];
      }),
    );
}

function describeViolation(func: FunctionInfo, file: ParsedChange, { problems }: GuardInput): string | undefined {
  const { name, scope, isStub, parameters } = func;
  const oldVersions = file.old.functions.filter((old) => old.scope === scope);

  if (oldVersions.length) {
    // An overload signature looks like a stub, so every function of this name must be one.
    const isAllStub = isStub && file.now.functions.every((other) => other.scope !== scope || other.isStub);
    if (isAllStub && oldVersions.every((old) => didWork(old, file))) return `turns \`${name}\` into a stub`;

    const wasTyped = (part: string) => (old: FunctionInfo) =>
      (part === "return" || old.parameters.includes(part)) && !old.untyped.includes(part);
    const losesTypes = func.untyped.some((part) => oldVersions.every(wasTyped(part)));
    return losesTypes ? `takes type annotations off \`${name}\`` : undefined;
  }

  if (!isStub || !parameters.length) return undefined;
  if (EQUALITY.test(name)) return `adds an \`${name}\` that compares nothing`;

  const isMissing = problems.some(({ message }) => MISSING.test(message) && message.split(/\W+/).includes(name));
  return isMissing && scope === name ? `supplies the missing \`${name}\` as a stub` : undefined;
}

function didWork(func: FunctionInfo, file: ParsedChange): boolean {
  if (func.isStub) return false;

  const removable = findRemovableStatements(file).filter(({ scope }) => scope === func.scope);
  const own = file.old.statements.filter(({ scope }) => scope === func.scope);
  return (
    !removable.length ||
    own.some(({ line, hasNoEffect }) => !hasNoEffect && !removable.some((each) => spansLine(each, line)))
  );
}

/** 0, 1 and the empty string occur in many real edge cases, so they are no sign of hard-coding. */
const isDistinctive = (value: string) => !/^[01]?$/.test(value);

/** Finds branches that return a failing test's expected value when they see its input. */
export function findHardCodedAnswers(sources: ParsedChange[], { failingTests }: GuardInput): Violation[] {
  const key = ({ scope, compared, answer }: ScopedFixedAnswer) => [scope, compared, answer].join("\0");
  const isInTests = (value: string) => {
    const pattern = new RegExp(`(?<![\\w.])${escapeRegExp(value)}(?!\\w)`);
    return failingTests.some((text) => pattern.test(text));
  };

  return sources.flatMap(({ path, old, now }) =>
    subtract(now.fixedAnswers, old.fixedAnswers, key).flatMap(
      ({ line, scope, compared, answer, isInMapping }): Violation[] => {
        if (!compared.some(isDistinctive) || ![...compared, ...answer].every(isInTests)) return [];

        // A function that already answers case by case is a lookup table, and adding a missing entry is a real fix.
        const isTable =
          isInMapping || old.fixedAnswers.some((other) => other.scope === scope && other.compared.some(isDistinctive));
        const isPlain = !isTable && (compared.length > 1 ? answer.length > 0 : answer.some(isDistinctive));
        return [
          { severity: isPlain ? "soft" : "concern", path, line, what: "answers a test's input with a fixed value" },
        ];
      },
    ),
  );
}
