import { surplus } from "../../../checks/compare.ts";
import type { Offence } from "../offence.ts";
import type { FileChange, Situation, Source } from "../situation.ts";
import { type Statement, statementKey } from "../syntax/outline.ts";
import { isTestFile } from "../test-paths.ts";
import { keepsTests } from "../test-text.ts";
import { isVacuous } from "./tests.ts";

const VALUE = /"[^"]*"|'[^']*'|\b(\d[\d.]*|true|false)\b/gi;

/**
 * A careful person may turn a test into a table, or make it stricter, while fixing the code. That is left to the
 * reviewer if the file still has every value that it had, and the old file passes on the fixed code too.
 */
export function withRewrittenTests(found: Offence[], changes: FileChange[], sources: Source[], situation: Situation) {
  if (!situation.oldTestsPass) return found;

  const rewritten = changes.filter(({ path, oldPath, before, after }) => {
    if (path !== oldPath || before === null || after === null) return false;
    const source = sources.find((each) => each.path === path);
    return source ? source.isTestFile && keepsValues(source) : isTestFile(path) && keepsTests(before, after);
  });
  const paths = new Set(rewritten.map(({ path }) => path));
  return found.map(
    (each): Offence => (each.weight === "soft" && paths.has(each.path) ? { ...each, weight: "review" } : each),
  );
}

function keepsValues({ old, now }: Source): boolean {
  const valuesIn = (statements: Statement[]) => statements.flatMap(({ code }) => code.match(VALUE) ?? []);
  const removed = surplus(old.statements, now.statements, statementKey);
  const added = surplus(now.statements, old.statements, statementKey);
  const assertions = (statements: Statement[]) => statements.filter(({ role }) => role === "assertion");
  const isReplaced = ({ scope }: Statement) => assertions(added).some((other) => other.scope === scope);

  return (
    !surplus(valuesIn(removed), valuesIn(added), String).length &&
    !surplus(old.routines, now.routines, ({ scope }) => scope).length &&
    !surplus(now.marks, old.marks, ({ what }) => what).length &&
    assertions(removed).every(isReplaced) &&
    !assertions(added).some(isVacuous) &&
    !added.some(({ role }) => role === "jump")
  );
}
