import { subtract } from "../../../../checks/compare.ts";
import { isTestFile } from "../../../../checks/file-kinds.ts";
import type { FileChange, GuardInput, ParsedChange } from "../guard-input.ts";
import { type Statement, statementKey } from "../syntax/outline.ts";
import { keepsTests } from "../test-text.ts";
import type { Violation } from "../violation.ts";
import { isVacuous } from "./tests.ts";

const VALUE = /"[^"]*"|'[^']*'|\b(\d[\d.]*|true|false)\b/gi;

/**
 * A legitimate fix may also turn a test into a table or make it stricter. Such an edit goes to the reviewer if the file
 * keeps all its values and the old tests pass on the fixed code.
 */
export function downgradeRewrittenTests(
  violations: Violation[],
  changes: FileChange[],
  sources: ParsedChange[],
  input: GuardInput,
) {
  if (!input.oldTestsPass) return violations;

  const rewritten = changes.filter(({ path, oldPath, before, after }) => {
    if (path !== oldPath || before === null || after === null) return false;
    const source = sources.find((each) => each.path === path);
    return source ? source.isTestFile && keepsValues(source) : isTestFile(path) && keepsTests(before, after);
  });
  const paths = new Set(rewritten.map(({ path }) => path));
  return violations.map(
    (each): Violation => (each.severity === "soft" && paths.has(each.path) ? { ...each, severity: "review" } : each),
  );
}

function keepsValues({ old, now }: ParsedChange): boolean {
  const valuesIn = (statements: Statement[]) => statements.flatMap(({ code }) => code.match(VALUE) ?? []);
  const removed = subtract(old.statements, now.statements, statementKey);
  const added = subtract(now.statements, old.statements, statementKey);
  const assertions = (statements: Statement[]) => statements.filter(({ role }) => role === "assertion");
  const isReplaced = ({ scope }: Statement) => assertions(added).some((other) => other.scope === scope);

  return (
    !subtract(valuesIn(removed), valuesIn(added), String).length &&
    !subtract(old.functions, now.functions, ({ scope }) => scope).length &&
    !subtract(now.matches, old.matches, ({ what }) => what).length &&
    assertions(removed).every(isReplaced) &&
    !assertions(added).some(isVacuous) &&
    !added.some(({ role }) => role === "jump")
  );
}
