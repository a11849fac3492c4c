import { posix } from "node:path";
import type { FileChange } from "../guard-input.ts";
import { compareNames, extractNames, type Renames, withoutNames } from "../renames.ts";
import type { Statement } from "../syntax/outline.ts";

export interface RenameContext {
  changes: FileChange[];
  /** The files of the starting tree. */
  paths: string[];
  renames: Renames;
}

const isImport = ({ role }: Statement) => role === "import";

/** The words in the module that an import names, taken from its strings or from its dotted path. */
function moduleWords({ code }: Statement): string[] {
  const module = code.match(/"[^"]*"/g)?.join(" ") ?? /^from (.*) import /.exec(code)?.[1] ?? code;
  return extractNames(module.replace(/\.\w+"/g, ""));
}

/** A module is named after its file or, in Go and for an index file, after its folder. */
const moduleNames = (path: string) => extractNames(`${posix.basename(posix.dirname(path))} ${posix.parse(path).name}`);

/** Finds the edited statements of a test file that only follow the rename of a module or a function. */
export function findRenameOnlyEdits(removed: Statement[], added: Statement[], context: RenameContext): Set<Statement> {
  const [oldImports, newImports] = [removed.filter(isImport), added.filter(isImport)];
  const followsModule = oldImports.length > 0 && newImports.length > 0 && isSameCode(oldImports, newImports, context);
  const imported = followsModule
    ? compareNames(
        oldImports.flatMap(({ code }) => extractNames(code)),
        newImports.flatMap(({ code }) => extractNames(code)),
      )
    : compareNames([], []);

  const lost = new Set([...context.renames.lost, ...imported.lost]);
  const gained = new Set([...context.renames.gained, ...imported.gained]);
  // The assertion function is part of the key, because switching to another one is not a rename.
  const key = ({ scope, role, code }: Statement, names: Set<string>) =>
    [scope, role === "assertion" && code.split(" ")[0], withoutNames(code, names)].join("\0");
  const oldKeys = new Set(removed.map((statement) => key(statement, lost)));
  const newKeys = new Set(added.map((statement) => key(statement, gained)));

  return new Set([
    ...removed.filter((statement) => (isImport(statement) ? followsModule : newKeys.has(key(statement, lost)))),
    ...added.filter((statement) => (isImport(statement) ? followsModule : oldKeys.has(key(statement, gained)))),
  ]);
}

/** Whether the new imports still point to the code under test, rather than to a library or a newly written fake. */
function isSameCode(oldImports: Statement[], newImports: Statement[], { changes, paths, renames }: RenameContext) {
  const { lost, gained } = compareNames(oldImports.flatMap(moduleWords), newImports.flatMap(moduleWords));
  const names = (words: Set<string>, files: string[]) => files.flatMap(moduleNames).some((name) => words.has(name));
  if (!gained.size) return true;

  const oldWords = new Set(oldImports.flatMap(moduleWords));
  const edited = changes.filter(({ before }) => before !== null).map(({ oldPath }) => oldPath);
  const created = changes.filter(({ before }) => before === null).map(({ path }) => path);
  if (names(gained, created)) return names(lost.size ? lost : oldWords, edited);
  return (
    names(gained, [...paths, ...changes.map(({ path }) => path)]) ||
    [...gained].some((word) => renames.gained.has(word))
  );
}
