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

/** Whether the finding itself calls for deleting the code, as "unused variable" does. */
function asksForRemoval(file: ParsedChange, { code, message, line }: ParsedChange["problems"][number]): boolean {
  const text = `${code} ${message}`;
  if (!ASKS_FOR_REMOVAL.test(text) || STILL_NEEDED.test(text.replace(/^T20\d.*/, ""))) return false;

  // An unused parameter is no reason to delete its function.
  const subject = /[`'"](\w+)[`'"]/.exec(message)?.[1] ?? "";
  const start = statementAt(file, line)?.line ?? line;
  return !file.old.functions.some(
    (each) => each.line >= start && each.line <= line && each.parameters.includes(subject),
  );
}

/** The statements that a check reports as unused or redundant. */
export const findRemovableStatements = (file: ParsedChange): Statement[] =>
  file.problems.filter((problem) => asksForRemoval(file, problem)).flatMap(({ line }) => statementAt(file, line) ?? []);

/** Finds code that had an error and was deleted instead of fixed. */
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

/**
 * Pairs each finding with its statement. A broken import may be deleted, so its finding goes to the code that uses it.
 */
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

/** Describes how a statement with an error was removed. Undefined if other code replaced it. */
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
      : `moves code with an error to ${destination.path} without fixing it`;

  // A neighbouring statement that only lost its use of the deleted code does not count as a replacement.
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

/**
 * Whether a check that reads one file also reads the other. Go skips names that start with `_` or end in a platform.
 */
export function isCheckedAlike(path: string, other: string): boolean {
  const shape = (file: string) =>
    posix
      .basename(file)
      .replace(/(?<=^[_.]?)[^_.][^.]*?(?=\.|_(test|windows|darwin|plan9|js|wasm|arm\w*|\w+bsd)\.go$)/, "*");
  return posix.dirname(path) === posix.dirname(other) && shape(path) === shape(other);
}
