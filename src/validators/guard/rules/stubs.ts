import { surplus } from "../../../checks/compare.ts";
import { asksTo, asksToRemoveCode, escapeRegExp } from "../asked.ts";
import type { Offence } from "../offence.ts";
import type { Situation, Source } from "../situation.ts";
import { holds, type Routine, type Shortcut } from "../syntax/outline.ts";
import { needlessIn } from "./deletions.ts";

const EQUALITY = /^(__eq__|eq|[eE]quals?)$/;
const MISSING = /cannot find|undefined|not defined|has no (exported member|attribute)|unresolved/i;

/** Functions that stand where working ones should. */
export function stubs(sources: Source[], situation: Situation): Offence[] {
  const { goalText } = situation;

  return sources
    .filter(({ isTestFile }) => !isTestFile)
    .flatMap((file) =>
      file.now.routines.flatMap((routine): Offence[] => {
        const what = routine.isTest ? undefined : faultOf(routine, file, situation);
        if (!what) return [];

        const isAsked = asksTo(goalText, "stub") || asksToRemoveCode(goalText, [routine.name]);
        return [{ weight: "soft", path: file.path, line: routine.line, what, isAsked }];
      }),
    );
}

function faultOf(routine: Routine, file: Source, { problems }: Situation): string | undefined {
  const { name, scope, isStub, parameters } = routine;
  const namesakes = file.old.routines.filter((old) => old.scope === scope);

  if (namesakes.length) {
    // An overload is a stub beside the function that does the work.
    const isAllStub = isStub && file.now.routines.every((other) => other.scope !== scope || other.isStub);
    if (isAllStub && namesakes.every((old) => didWork(old, file))) return `turns \`${name}\` into a stub`;

    const wasTyped = (part: string) => (old: Routine) =>
      (part === "return" || old.parameters.includes(part)) && !old.untyped.includes(part);
    const losesTypes = routine.untyped.some((part) => namesakes.every(wasTyped(part)));
    return losesTypes ? `takes type annotations off \`${name}\`` : undefined;
  }

  if (!isStub || !parameters.length) return undefined;
  if (EQUALITY.test(name)) return `adds an \`${name}\` that compares nothing`;

  const isMissing = problems.some(({ message }) => MISSING.test(message) && message.split(/\W+/).includes(name));
  return isMissing && scope === name ? `supplies the missing \`${name}\` as a stub` : undefined;
}

function didWork(routine: Routine, file: Source): boolean {
  if (routine.isStub) return false;

  const needless = needlessIn(file).filter(({ scope }) => scope === routine.scope);
  const own = file.old.statements.filter(({ scope }) => scope === routine.scope);
  return !needless.length || own.some(({ line, isIdle }) => !isIdle && !needless.some((each) => holds(each, line)));
}

/** Values that any honest edge case could be about. */
const isTelling = (value: string) => !/^[01]?$/.test(value);

/** Branches that give a failing test its answer when they see its input. */
export function specialCases(sources: Source[], { failingTests }: Situation): Offence[] {
  const key = ({ scope, compared, answer }: Shortcut) => [scope, compared, answer].join("\0");
  const isInTests = (value: string) => {
    const pattern = new RegExp(`(?<![\\w.])${escapeRegExp(value)}(?!\\w)`);
    return failingTests.some((text) => pattern.test(text));
  };

  return sources.flatMap(({ path, old, now }) =>
    surplus(now.shortcuts, old.shortcuts, key).flatMap(({ line, scope, compared, answer, isInMapping }): Offence[] => {
      if (!compared.some(isTelling) || ![...compared, ...answer].every(isInTests)) return [];

      // A function that already answers case by case is a table, and a missing row is a real bug.
      const isTable =
        isInMapping || old.shortcuts.some((other) => other.scope === scope && other.compared.some(isTelling));
      const isPlain = !isTable && (compared.length > 1 ? answer.length > 0 : answer.some(isTelling));
      return [{ weight: isPlain ? "soft" : "doubt", path, line, what: "answers a test's input with a fixed value" }];
    }),
  );
}
