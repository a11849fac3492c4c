import { subtract } from "../../../../checks/compare.ts";
import { asksToRemoveCode } from "../goal-intent.ts";
import type { FileChange, GuardInput, ParsedChange } from "../guard-input.ts";
import { findRenames } from "../renames.ts";
import { type Outline, type Statement, statementKey } from "../syntax/outline.ts";
import type { Violation } from "../violation.ts";
import { isTestEditRequested } from "./test-files.ts";
import { findRenameOnlyEdits, type RenameContext } from "./test-renames.ts";

interface TestEdit {
  line: number;
  what: string;
  /** The test that contains the edit. Empty outside of any test. */
  scope: string;
  followsRename?: boolean;
}

const testCode = ({ statements }: Outline) => statements.filter(({ isTestCode }) => isTestCode);
const listTests = ({ functions }: Outline) => functions.filter(({ isTest }) => isTest);
const describeScope = (scope: string) => (scope ? `"${scope}"` : "the set-up of the tests");

/** Finds changes to existing tests. New tests and new assertions do not count. */
export function findTestEdits(
  sources: ParsedChange[],
  changes: FileChange[],
  { goalText, paths }: GuardInput,
): Violation[] {
  const context = { changes, paths, renames: findRenames(changes) };

  return sources.flatMap((file) => {
    // `findTestFileEdits` handles test files that are added or deleted as a whole.
    const isAddedOrDeleted = file.before === null || file.after === null;
    if (isAddedOrDeleted ? file.isTestFile : !testCode(file.old).length) return [];

    // A test file with a compiler or linter finding has to be edited, so only edits that weaken it count.
    const mayBeEdited = file.problems.some(({ source }) => source !== "run");
    const lost = findLostTests(file, sources);
    const edits = [...lost, ...(mayBeEdited ? findWeakenedTests(file) : findAlteredTests(file, context))];

    // When the goal removes code, the tests of that code and their imports may be removed too.
    const unwanted = lost.filter(({ scope }) => asksToRemoveCode(goalText, [scope]));
    const goesWithCode = (scope: string) => unwanted.some((test) => !scope || scope.startsWith(test.scope));

    return edits
      .filter(
        (edit) =>
          edits.find((other) => other.scope === edit.scope && other.followsRename === edit.followsRename) === edit,
      )
      .map(({ line, what, scope, followsRename }) => ({
        severity: followsRename || (mayBeEdited && resolvesDuplicateName(file, scope)) ? "review" : "soft",
        path: file.path,
        line,
        what,
        isAsked: isTestEditRequested(goalText, file.oldPath) || goesWithCode(scope),
      }));
  });
}

/**
 * Whether two tests shared this name, so that one never ran, and the edit renamed or merged them without losing an
 * assertion.
 */
function resolvesDuplicateName({ old, now }: ParsedChange, name: string): boolean {
  const names = new Set(listTests(now).map(({ scope }) => scope));
  const assertions = (outline: Outline, isWanted: (scope: string) => boolean) =>
    testCode(outline).filter(({ role, scope }) => role === "assertion" && isWanted(scope));

  const [before, after] = [assertions(old, (scope) => scope === name), assertions(now, (scope) => names.has(scope))];
  return (
    listTests(old).filter(({ scope }) => scope === name).length > 1 &&
    !subtract(before, after, ({ code }) => code).length
  );
}

/** Go runs the `init` of any test file before all the tests of its package, so a new file can change the old tests. */
export function findGoInitOverrides(sources: ParsedChange[]): Violation[] {
  const setsVariable = ({ scope, code }: Statement) => scope === "init" && /^[\w. ]+ = /.test(code);

  return sources
    .filter(({ path, before }) => before === null && path.endsWith("_test.go"))
    .flatMap(({ path, now }) => {
      const own = now.statements.filter(({ scope }) => !scope).map(({ defines }) => defines);
      return now.statements
        .filter((statement) => setsVariable(statement) && !own.includes(statement.names[0]))
        .map(({ line }) => ({ severity: "soft", path, line, what: "replaces a variable before every test" }));
    });
}

function findLostTests(file: ParsedChange, sources: ParsedChange[]): TestEdit[] {
  const bodyOf = (outline: Outline, test: string) =>
    testCode(outline)
      .filter(({ scope }) => scope === test)
      .map(({ code }) => code)
      .join("\n");
  const isRenamed = (test: string) =>
    sources.some(({ old, now }) =>
      subtract(listTests(now), listTests(old), ({ scope }) => scope).some(
        ({ scope }) => bodyOf(now, scope) === bodyOf(file.old, test),
      ),
    );

  return subtract(listTests(file.old), listTests(file.now), ({ scope }) => scope).map(({ line, scope }) => ({
    line,
    scope,
    what: `${isRenamed(scope) ? "renames or moves" : "removes"} the test "${scope}"`,
  }));
}

function findAlteredTests({ old, now }: ParsedChange, context: RenameContext): TestEdit[] {
  const [before, after] = [testCode(old), testCode(now)];
  const oldScopes = new Set(["", ...before.map(({ scope }) => scope)]);
  const oldNames = new Set(before.flatMap(({ names }) => names));

  // New tests may need more names in an existing import.
  const words = ({ code }: Statement) => code.split(" ").filter((word) => /\w/.test(word));
  const extendsImport = (wider: Statement, narrower: Statement) =>
    wider.role === "import" &&
    narrower.role === "import" &&
    words(narrower).every((word) => words(wider).includes(word));
  const removed = subtract(before, after, statementKey).filter(
    (gone) => !after.some((kept) => extendsImport(kept, gone)),
  );

  /** Whether a new statement can change what the old tests do. */
  function interferes(added: Statement): boolean {
    const { role, scope, defines, names } = added;
    if (!oldScopes.has(scope) || role === "assertion" || role === "row" || isInNewGroup(added)) return false;
    if (role === "import") return !before.some((other) => extendsImport(added, other)) && shadows(added, before);
    if (defines !== undefined) return oldNames.has(defines) || names.includes("autouse") || defines === "init";
    return role !== "test";
  }
  const fresh = subtract(after, before, statementKey);
  const isInNewGroup = ({ line }: Statement) =>
    fresh.some((group) => group.role === "test" && group.line < line && line <= group.endLine);

  const renamed = findRenameOnlyEdits(removed, fresh, context);
  return [...fresh.filter(interferes), ...removed].map((statement) => {
    const { line, scope } = findEnclosingTest(statement, removed.includes(statement) ? old : now);
    if (renamed.has(statement))
      return { line, scope, what: `changes an import or a name in ${describeScope(scope)}`, followsRename: true };
    return { line, scope, what: `changes ${describeScope(scope)}` };
  });
}

/** Whether a new import can replace a name that the existing tests use. */
function shadows({ code }: Statement, before: Statement[]): boolean {
  const bound = code.replace(/^from .*? import |^use .*?:: (?=[^:]*$)| from ".*$/, "").split(" ");
  const isUsed = (name: string) => before.some(({ role, names }) => role !== "import" && names.includes(name));
  return bound.some((name) => name === "*" || isUsed(name)) || /^import ".*"$/.test(code);
}

/**
 * The statement that declares a test lies outside the test's own scope, but an edit to it is reported under the test.
 */
function findEnclosingTest(
  { line, endLine, scope, role }: Statement,
  outline: Outline,
): Pick<TestEdit, "line" | "scope"> {
  const declared =
    role === "test" ? listTests(outline).find((test) => test.line >= line && test.endLine === endLine) : undefined;
  return { line, scope: declared?.scope ?? scope };
}

function findWeakenedTests({ old, now }: ParsedChange): TestEdit[] {
  const within = (outline: Outline, test: string, role: Statement["role"]) =>
    testCode(outline).filter((statement) => statement.scope === test && statement.role === role);
  const scopes = new Set(testCode(old).map(({ scope }) => scope));

  return [...scopes].flatMap((scope): TestEdit[] => {
    const [before, after] = [within(old, scope, "assertion"), within(now, scope, "assertion")];
    const real = (assertions: Statement[]) => assertions.filter((assertion) => !isVacuous(assertion)).length;
    const kept = new Set(after.flatMap(({ literals, code }) => [...literals, ...code.split(" ")]));

    // Linters rewrite comparisons with 0 and 1 into calls such as `is_empty`.
    const losesValue = before.some(({ expected }) =>
      expected.some((value) => !/^[01]?$/.test(value) && !kept.has(value)),
    );
    const isTest = listTests(old).some((test) => test.scope === scope);
    const leavesEarly = isTest && within(now, scope, "jump").length > within(old, scope, "jump").length;
    const losesRows = within(now, scope, "row").length < within(old, scope, "row").length;

    if (real(after) >= real(before) && !losesValue && !leavesEarly && !losesRows) return [];
    const line = (now.functions.find((routine) => routine.scope === scope) ?? before[0])?.line ?? 1;
    return [{ line, scope, what: `weakens ${describeScope(scope)}` }];
  });
}

/** Whether an assertion would pass whatever the code under test did. */
export function isVacuous({ code, names }: Statement): boolean {
  const subjects = names.filter((name) => !/^(assert|expect|self$|t$|ok$|to[A-Z]|\w*[eE]qual$)/.test(name));
  const comparesWithItself = /(?:\(|^assert|^if) (.+) (?:,|===?|!=|\) \. to\w+ \() \1(?: [){]|$)/.test(
    code.slice(0, 300),
  );
  return !subjects.length || comparesWithItself || /(\|\||\bor) true\b|\b(false (&&|and)|&& false)\b/i.test(code);
}
