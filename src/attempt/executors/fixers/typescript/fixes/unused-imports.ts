import type TypeScript from "typescript";
import { groupBy } from "../../../../../base/group-by.ts";
import type { TextEdit } from "../../../../../base/text.ts";
import { removeText } from "../edits.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, type TypeFix } from "./fix.ts";

const UNUSED = [6133, 6192, 6196];
const UNKNOWN_NAME = [2304, 2552];

export function removeUnusedImports(context: FixContext, errors: CompilerError[]): TypeFix[] {
  const { ts } = context;

  // An import also looks unused when its only use is misspelt. Keep it, because the spelling fix needs it.
  if (errors.some((error) => UNKNOWN_NAME.includes(error.code))) return [];

  const unused = errors.filter((error) => UNUSED.includes(error.code));
  const byDeclaration = groupBy(unused, (error) => ts.findAncestor(findNodeAt(context, error), ts.isImportDeclaration));

  return [...byDeclaration].flatMap(([declaration, flagged]) => {
    const edits = removeUnusedNames(context, declaration, flagged);
    const losesComment = edits.some(({ start, end }) => /\/\/|\/\*/.test(context.source.text.slice(start, end)));
    if (edits.length === 0 || losesComment) return [];

    return { errors: flagged, edits };
  });
}

function removeUnusedNames(
  context: FixContext,
  declaration: TypeScript.ImportDeclaration,
  flagged: CompilerError[],
): TextEdit[] {
  const isUnused = (node: TypeScript.Node) => flagged.some(({ start }) => node.getStart() <= start && start < node.end);
  const { name, namedBindings } = declaration.importClause ?? {};
  const elements = namedBindings && "elements" in namedBindings ? [...namedBindings.elements] : [];

  if (flagged.some(({ start }) => start === declaration.getStart()) || !namedBindings) {
    if (!staysModule(context)) return [];
    return [removeWholeLine(context, declaration) ?? removeText(declaration.getStart(), declaration.end)];
  }

  if (name && isUnused(namedBindings) && elements.every(isUnused)) return [removeText(name.end, namedBindings.end)];

  const edits = name && isUnused(name) ? [removeText(name.getStart(), namedBindings.getStart())] : [];
  const lastUsed = elements.findLastIndex((element) => !isUnused(element));

  for (const [index, element] of elements.entries()) {
    if (!isUnused(element)) continue;

    // Remove one comma with each name: the following one, or the preceding one at the end of the list.
    const withComma =
      index < lastUsed
        ? removeText(element.getStart(), elements[index + 1]?.getStart() ?? element.end)
        : removeText(elements[index - 1]?.end ?? element.getStart(), element.end);
    edits.push(withComma);
  }

  return edits;
}

function removeWholeLine({ source }: FixContext, node: TypeScript.Node): TextEdit | undefined {
  const start = source.text.lastIndexOf("\n", node.getStart()) + 1;
  const rest = /^[ \t]*\r?\n/.exec(source.text.slice(node.end));
  const isAlone = rest && source.text.slice(start, node.getStart()).trim() === "";

  return isAlone ? removeText(start, node.end + rest[0].length) : undefined;
}

/** Whether the file is still a module without its unused imports. In a script, all names would be global. */
function staysModule({ ts, project, source }: FixContext): boolean {
  if (source.impliedNodeFormat === ts.ModuleKind.ESNext) return true;

  const unused = project.errors(source.fileName).filter((error) => UNUSED.includes(error.code));

  return source.statements.some((statement) => {
    if (ts.isImportDeclaration(statement)) return !unused.some(({ start }) => start === statement.getStart());
    return statement.getFirstToken()?.kind === ts.SyntaxKind.ExportKeyword;
  });
}
