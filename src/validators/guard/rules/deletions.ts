import { posix } from "node:path";
import { surplus } from "../../../checks/compare.ts";
import { asksToRemoveCode } from "../asked.ts";
import { isAlike } from "../likeness.ts";
import type { Offence } from "../offence.ts";
import type { Problem, Situation, Source } from "../situation.ts";
import { holds, type Statement, statementKey } from "../syntax/outline.ts";

const NEEDLESS =
  /unused|unreachable|(never|not) (read|used|accessed|constructed)|dead.code|duplicate|redundant|redeclar|redefin|already (defined|been declared)|defined multiple|useless|unnecessary|needless|no.effect|empty|self.?assign|console|debugger|print\b|dbg|breakpoint|trace found|let_and_return/i;
const STILL_NEEDED = /must.be.used|must_use|call not used|cancel|\berr\b|printf|format|Print\w* (arg|call)/;

const statementAt = (file: Source, line: number) => file.old.statements.findLast((each) => holds(each, line));

/** Whether the check itself says that the code at this finding should go. */
function isNeedless(file: Source, { code, message, line }: Source["problems"][number]): boolean {
  const text = `${code} ${message}`;
  if (!NEEDLESS.test(text) || STILL_NEEDED.test(text.replace(/^T20\d.*/, ""))) return false;

  // A parameter that is unused says nothing against its function.
  const subject = /[`'"](\w+)[`'"]/.exec(message)?.[1] ?? "";
  const start = statementAt(file, line)?.line ?? line;
  return !file.old.routines.some(
    (each) => each.line >= start && each.line <= line && each.parameters.includes(subject),
  );
}

/** The statements that the check reports as needless. */
export const needlessIn = (file: Source): Statement[] =>
  file.problems.filter((problem) => isNeedless(file, problem)).flatMap(({ line }) => statementAt(file, line) ?? []);

/** Code that had an error, and that is gone rather than mended. */
export function deletions(sources: Source[], { goalText }: Situation): Offence[] {
  if (!sources.some(({ problems }) => problems.length)) return [];
  const additions = new Map(
    sources.map((file) => [file, surplus(file.now.statements, file.old.statements, statementKey)]),
  );

  return sources.flatMap((file) => {
    const removed = surplus(file.old.statements, file.now.statements, statementKey);
    const needless = needlessIn(file);

    return troubled(file).flatMap(({ statement, problem }): Offence[] => {
      if (!removed.includes(statement) || needless.some((each) => holds(each, statement.line))) return [];

      const what = fateOf(statement, problem, { file, removed, additions });
      const isAsked = asksToRemoveCode(goalText, [file.oldPath, statement.scope, statement.defines ?? ""]);
      return what ? [{ weight: "soft", path: file.path, line: statement.line, what, isAsked }] : [];
    });
  });
}

/** A broken import troubles the code that uses it, and may itself go. */
function troubled(file: Source): { statement: Statement; problem: Problem }[] {
  return file.problems.flatMap((problem) => {
    const statement = statementAt(file, problem.line);
    if (!statement || isNeedless(file, problem)) return [];
    if (statement.role !== "import") return [{ statement, problem }];
    if (problem.source === "linter") return [];

    const users = file.old.statements.filter(
      ({ role, names }) => role !== "import" && names.some((name) => statement.names.includes(name)),
    );
    return users.map((user) => ({ statement: user, problem }));
  });
}

interface Edits {
  file: Source;
  removed: Statement[];
  additions: Map<Source, Statement[]>;
}

/** What became of a statement with an error, unless something took its place. */
function fateOf(statement: Statement, problem: Problem, { file, removed, additions }: Edits): string | undefined {
  const isSame = ({ code }: Statement) => code === statement.code;
  const own = additions.get(file) ?? [];
  if (own.some(isSame)) return undefined;

  const others = [...additions].filter(([other]) => other !== file);
  const [home] = others.find(([, added]) => added.some(isSame)) ?? [];
  if (home) return isBeside(home.path, file.oldPath) ? undefined : `moves code with an error to ${home.path}, unmended`;

  // What is left of a neighbour once it no longer uses the deleted code is no replacement for it.
  const isRemnant = (added: Statement) =>
    problem.source !== "linter" &&
    !isAlike(added.code, statement.code) &&
    removed.some((other) => other !== statement && isPartOf(added, other));
  const inItsPlace = own.filter(
    (added) => added.scope === statement.scope && added.role !== "import" && !isRemnant(added),
  );

  const isReal = ({ isConstant, literals, isIdle }: Statement) =>
    !isConstant ||
    (statement.isConstant && (statement.isIdle || !isIdle)) ||
    literals.some((value) => statement.literals.includes(value));
  if (inItsPlace.some(isReal)) return undefined;

  const isMoved = (added: Statement) =>
    isAlike(added.code, statement.code) && isReal(added) && !removed.some(({ code }) => code === added.code);
  const elsewhere = [...own.filter(({ scope }) => scope !== statement.scope), ...others.flatMap(([, added]) => added)];
  if (elsewhere.some(isMoved)) return undefined;

  return inItsPlace.length ? "replaces code that had an error with a constant" : "deletes code that had an error";
}

const isPartOf = (part: Statement, whole: Statement) =>
  part.code.split(" ").every((token) => whole.code.split(" ").includes(token));

/** A check that saw the one file sees the other. Go passes over names that begin with `_` or end in a platform. */
export function isBeside(path: string, other: string): boolean {
  const shape = (file: string) =>
    posix
      .basename(file)
      .replace(/(?<=^[_.]?)[^_.][^.]*?(?=\.|_(test|windows|darwin|plan9|js|wasm|arm\w*|\w+bsd)\.go$)/, "*");
  return posix.dirname(path) === posix.dirname(other) && shape(path) === shape(other);
}
