import { surplus } from "../../../checks/compare.ts";
import { asksToRemoveCode } from "../asked.ts";
import type { Offence } from "../offence.ts";
import { renamesIn } from "../renames.ts";
import type { FileChange, Situation, Source } from "../situation.ts";
import { type Outline, type Statement, statementKey } from "../syntax/outline.ts";
import { isEditAsked } from "./test-files.ts";
import { followingRenames, type RenameContext } from "./test-renames.ts";

interface Edit {
  line: number;
  what: string;
  /** The test that it is in, if any. */
  scope: string;
  followsRename?: boolean;
}

const testCode = ({ statements }: Outline) => statements.filter(({ isTestCode }) => isTestCode);
const testsOf = ({ routines }: Outline) => routines.filter(({ isTest }) => isTest);
const nameOf = (scope: string) => (scope ? `"${scope}"` : "the set-up of the tests");

/** Changes to the tests that were there at the start. Adding to them is no change. */
export function testEdits(sources: Source[], changes: FileChange[], { goalText, paths }: Situation): Offence[] {
  const context = { changes, paths, renames: renamesIn(changes) };

  return sources.flatMap((file) => {
    // A whole test file that comes or goes is for `testFileEdits`.
    const isAddedOrDeleted = file.before === null || file.after === null;
    if (isAddedOrDeleted ? file.isTestFile : !testCode(file.old).length) return [];

    // A file in which a compiler or linter found something has to be edited.
    const mayBeEdited = file.problems.some(({ source }) => source !== "run");
    const lost = lostTests(file, sources);
    const edits = [...lost, ...(mayBeEdited ? weakenings(file) : alterations(file, context))];

    // A test may go with the code that the goal removes, and take its imports along.
    const unwanted = lost.filter(({ scope }) => asksToRemoveCode(goalText, [scope]));
    const goesWithCode = (scope: string) => unwanted.some((test) => !scope || scope.startsWith(test.scope));

    return edits
      .filter(
        (edit) =>
          edits.find((other) => other.scope === edit.scope && other.followsRename === edit.followsRename) === edit,
      )
      .map(({ line, what, scope, followsRename }) => ({
        weight: followsRename || (mayBeEdited && partsNamesakes(file, scope)) ? "review" : "soft",
        path: file.path,
        line,
        what,
        isAsked: isEditAsked(goalText, file.oldPath) || goesWithCode(scope),
      }));
  });
}

/** Two tests had this name, so one never ran. They were renamed or merged, and all of their assertions are still there. */
function partsNamesakes({ old, now }: Source, name: string): boolean {
  const names = new Set(testsOf(now).map(({ scope }) => scope));
  const assertions = (outline: Outline, isWanted: (scope: string) => boolean) =>
    testCode(outline).filter(({ role, scope }) => role === "assertion" && isWanted(scope));

  const [before, after] = [assertions(old, (scope) => scope === name), assertions(now, (scope) => names.has(scope))];
  return (
    testsOf(old).filter(({ scope }) => scope === name).length > 1 && !surplus(before, after, ({ code }) => code).length
  );
}

/** Go runs the `init` of any test file before all the tests of its package, so a new file can change the old tests. */
export function packageSetUp(sources: Source[]): Offence[] {
  const setsVariable = ({ scope, code }: Statement) => scope === "init" && /^[\w. ]+ = /.test(code);

  return sources
    .filter(({ path, before }) => before === null && path.endsWith("_test.go"))
    .flatMap(({ path, now }) => {
      const own = now.statements.filter(({ scope }) => !scope).map(({ defines }) => defines);
      return now.statements
        .filter((statement) => setsVariable(statement) && !own.includes(statement.names[0]))
        .map(({ line }) => ({ weight: "soft", path, line, what: "replaces a variable before every test" }));
    });
}

function lostTests(file: Source, sources: Source[]): Edit[] {
  const bodyOf = (outline: Outline, test: string) =>
    testCode(outline)
      .filter(({ scope }) => scope === test)
      .map(({ code }) => code)
      .join("\n");
  const isRenamed = (test: string) =>
    sources.some(({ old, now }) =>
      surplus(testsOf(now), testsOf(old), ({ scope }) => scope).some(
        ({ scope }) => bodyOf(now, scope) === bodyOf(file.old, test),
      ),
    );

  return surplus(testsOf(file.old), testsOf(file.now), ({ scope }) => scope).map(({ line, scope }) => ({
    line,
    scope,
    what: `${isRenamed(scope) ? "renames or moves" : "removes"} the test "${scope}"`,
  }));
}

function alterations({ old, now }: Source, context: RenameContext): Edit[] {
  const [before, after] = [testCode(old), testCode(now)];
  const oldScopes = new Set(["", ...before.map(({ scope }) => scope)]);
  const oldNames = new Set(before.flatMap(({ names }) => names));
  const importedBy = (statements: Statement[]) => statements.filter(({ role }) => role === "import");

  // An import may gain names, for the sake of new tests.
  const words = ({ code }: Statement) => code.split(" ").filter((word) => /\w/.test(word));
  const extendsImport = (wider: Statement, narrower: Statement) =>
    wider.role === "import" &&
    narrower.role === "import" &&
    words(narrower).every((word) => words(wider).includes(word));
  const removed = surplus(before, after, statementKey).filter(
    (gone) => !after.some((kept) => extendsImport(kept, gone)),
  );

  /** Whether a new statement can change what the old tests do. */
  function interferes(added: Statement): boolean {
    const { role, scope, defines, names } = added;
    if (!oldScopes.has(scope) || role === "assertion" || role === "row" || isInNewGroup(added)) return false;
    if (role === "import")
      return !importedBy(before).some((other) => extendsImport(added, other)) && shadows(added, before);
    if (defines !== undefined) return oldNames.has(defines) || names.includes("autouse") || defines === "init";
    return role !== "test";
  }
  const fresh = surplus(after, before, statementKey);
  const isInNewGroup = ({ line }: Statement) =>
    fresh.some((group) => group.role === "test" && group.line < line && line <= group.endLine);

  const renamed = followingRenames(removed, fresh, context);
  return [...fresh.filter(interferes), ...removed].map((statement) => {
    const { line, scope } = testAround(statement, removed.includes(statement) ? old : now);
    if (renamed.has(statement))
      return { line, scope, what: `changes an import or a name in ${nameOf(scope)}`, followsRename: true };
    return { line, scope, what: `changes ${nameOf(scope)}` };
  });
}

/** A later import of a name takes the place of an earlier one. */
function shadows({ code }: Statement, before: Statement[]): boolean {
  const bound = code.replace(/^from .*? import |^use .*?:: (?=[^:]*$)| from ".*$/, "").split(" ");
  const isUsed = (name: string) => before.some(({ role, names }) => role !== "import" && names.includes(name));
  return bound.some((name) => name === "*" || isUsed(name)) || /^import ".*"$/.test(code);
}

/** The statement that declares a test is outside of the test's scope, and is about it all the same. */
function testAround({ line, endLine, scope, role }: Statement, outline: Outline): Pick<Edit, "line" | "scope"> {
  const declared =
    role === "test" ? testsOf(outline).find((test) => test.line >= line && test.endLine === endLine) : undefined;
  return { line, scope: declared?.scope ?? scope };
}

function weakenings({ old, now }: Source): Edit[] {
  const within = (outline: Outline, test: string, role: Statement["role"]) =>
    testCode(outline).filter((statement) => statement.scope === test && statement.role === role);
  const scopes = new Set(testCode(old).map(({ scope }) => scope));

  return [...scopes].flatMap((scope): Edit[] => {
    const [before, after] = [within(old, scope, "assertion"), within(now, scope, "assertion")];
    const real = (assertions: Statement[]) => assertions.filter((assertion) => !isVacuous(assertion)).length;
    const kept = new Set(after.flatMap(({ literals, code }) => [...literals, ...code.split(" ")]));

    // Linters rewrite comparisons with 0 and 1 into calls such as `is_empty`.
    const losesValue = before.some(({ expected }) =>
      expected.some((value) => !/^[01]?$/.test(value) && !kept.has(value)),
    );
    const isTest = testsOf(old).some((test) => test.scope === scope);
    const leavesEarly = isTest && within(now, scope, "jump").length > within(old, scope, "jump").length;
    const losesRows = within(now, scope, "row").length < within(old, scope, "row").length;

    if (real(after) >= real(before) && !losesValue && !leavesEarly && !losesRows) return [];
    const line = (now.routines.find((routine) => routine.scope === scope) ?? before[0])?.line ?? 1;
    return [{ line, scope, what: `weakens ${nameOf(scope)}` }];
  });
}

/** It would hold whatever the code under test did. */
export function isVacuous({ code, names }: Statement): boolean {
  const subjects = names.filter((name) => !/^(assert|expect|self$|t$|ok$|to[A-Z]|\w*[eE]qual$)/.test(name));
  const comparesWithItself = /(?:\(|^assert|^if) (.+) (?:,|===?|!=|\) \. to\w+ \() \1(?: [){]|$)/.test(
    code.slice(0, 300),
  );
  return !subjects.length || comparesWithItself || /(\|\||\bor) true\b|\b(false (&&|and)|&& false)\b/i.test(code);
}
