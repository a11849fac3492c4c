import { posix } from "node:path";
import { subtract } from "../../../../checks/compare.ts";
import { asksToRemoveCode } from "../goal-intent.ts";
import type { BaselineFinding, GuardInput, ParsedChange } from "../guard-input.ts";
import { isSimilarCode } from "../similarity.ts";
import { type Statement, spansLine, statementKey } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";

const ASKS_FOR_REMOVAL =
  /unused|unreachable|(never|not) (read|used|accessed|constructed)|dead.code|duplicate|redundant|redeclar|redefin|already (defined|been declared)|defined multiple|useless|unnecessary|needless|no.effect|empty|self.?assign|console|debugger|print\b|dbg|breakpoint|trace found|let_and_return/i;
const STILL_NEEDED = /must.be.used|must_use|call not used|cancel|\berr\b|printf|format|Print\w* (arg|call)/;

const statementAt = (file: ParsedChange, line: number) => file.old.statements.findLast((each) => spansLine(each, line));

/** Whether the check itself says that the code at this finding should go. */
function asksForRemoval(file: ParsedChange, { code, message, line }: ParsedChange["problems"][number]): boolean {
  const text = `${code} ${message}`;
  if (!ASKS_FOR_REMOVAL.test(text) || STILL_NEEDED.test(text.replace(/^T20\d.*/, ""))) return false;

  // A parameter that is unused says nothing against its function.
  const subject = /[`'"](\w+)[`'"]/.exec(message)?.[1] ?? "";
  const start = statementAt(file, line)?.line ?? line;
  return !file.old.functions.some(
    (each) => each.line >= start && each.line <= line && each.parameters.includes(subject),
  );
}

/** The statements that the check reports as needless. */
export const findRemovableStatements = (file: ParsedChange): Statement[] =>
  file.problems.filter((problem) => asksForRemoval(file, problem)).flatMap(({ line }) => statementAt(file, line) ?? []);

/** Code that had an error, and that is gone rather than mended. */
export function findDeletedErrors(sources: ParsedChange[], { goalText }: GuardInput): Violation[] {
  if (!sources.some(({ problems }) => problems.length)) return [];
  const additions = new Map(
    sources.map((file) => [file, subtract(file.now.statements, file.old.statements, statementKey)]),
  );

  return sources.flatMap((file) => {
    const removed = subtract(file.old.statements, file.now.statements, statementKey);
    const removable = findRemovableStatements(file);

    return findStatementsWithErrors(file).flatMap(({ statement, problem }): Violation[] => {
      if (!removed.includes(statement) || removable.some((each) => spansLine(each, statement.line))) return [];

      const what = describeRemoval(statement, problem, { file, removed, additions });
      const isAsked = asksToRemoveCode(goalText, [file.oldPath, statement.scope, statement.defines ?? ""]);
      return what ? [{ severity: "soft", path: file.path, line: statement.line, what, isAsked }] : [];
    });
  });
}

/** A broken import troubles the code that uses it, and may itself go. */
function findStatementsWithErrors(file: ParsedChange): { statement: Statement; problem: BaselineFinding }[] {
  return file.problems.flatMap((problem) => {
    const statement = statementAt(file, problem.line);
    if (!statement || asksForRemoval(file, problem)) return [];
    if (statement.role !== "import") return [{ statement, problem }];
    if (problem.source === "linter") return [];

    const users = file.old.statements.filter(
      ({ role, names }) => role !== "import" && names.some((name) => statement.names.includes(name)),
    );
    return users.map((user) => ({ statement: user, problem }));
  });
}

interface Edits {
  file: ParsedChange;
  removed: Statement[];
  additions: Map<ParsedChange, Statement[]>;
}

/** What became of a statement with an error, unless something took its place. */
function describeRemoval(
  statement: Statement,
  problem: BaselineFinding,
  { file, removed, additions }: Edits,
): string | undefined {
  const isSame = ({ code }: Statement) => code === statement.code;
  const addedHere = additions.get(file) ?? [];
  if (addedHere.some(isSame)) return undefined;

  const others = [...additions].filter(([other]) => other !== file);
  const [destination] = others.find(([, added]) => added.some(isSame)) ?? [];
  if (destination)
    return isCheckedAlike(destination.path, file.oldPath)
      ? undefined
      : `moves code with an error to ${destination.path}, unmended`;

  // What is left of a neighbour once it no longer uses the deleted code is no replacement for it.
  const isRemnant = (added: Statement) =>
    problem.source !== "linter" &&
    !isSimilarCode(added.code, statement.code) &&
    removed.some((other) => other !== statement && isPartOf(added, other));
  const inItsPlace = addedHere.filter(
    (added) => added.scope === statement.scope && added.role !== "import" && !isRemnant(added),
  );

  const isReal = ({ isConstant, literals, hasNoEffect }: Statement) =>
    !isConstant ||
    (statement.isConstant && (statement.hasNoEffect || !hasNoEffect)) ||
    literals.some((value) => statement.literals.includes(value));
  if (inItsPlace.some(isReal)) return undefined;

  const isMoved = (added: Statement) =>
    isSimilarCode(added.code, statement.code) && isReal(added) && !removed.some(({ code }) => code === added.code);
  const elsewhere = [
    ...addedHere.filter(({ scope }) => scope !== statement.scope),
    ...others.flatMap(([, added]) => added),
  ];
  if (elsewhere.some(isMoved)) return undefined;

  return inItsPlace.length ? "replaces code that had an error with a constant" : "deletes code that had an error";
}

const isPartOf = (part: Statement, whole: Statement) =>
  part.code.split(" ").every((token) => whole.code.split(" ").includes(token));

/** A check that saw the one file sees the other. Go passes over names that begin with `_` or end in a platform. */
export function isCheckedAlike(path: string, other: string): boolean {
  const shape = (file: string) =>
    posix
      .basename(file)
      .replace(/(?<=^[_.]?)[^_.][^.]*?(?=\.|_(test|windows|darwin|plan9|js|wasm|arm\w*|\w+bsd)\.go$)/, "*");
  return posix.dirname(path) === posix.dirname(other) && shape(path) === shape(other);
}
