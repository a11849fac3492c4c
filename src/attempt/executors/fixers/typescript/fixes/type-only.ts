import type TypeScript from "typescript";
import { groupBy } from "../../../../../base/group-by.ts";
import { insertText } from "../edits.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, type TypeFix } from "./fix.ts";

const NEEDS_TYPE_KEYWORD = [1205, 1444, 1446, 1448, 1484, 1485];

export function markTypeOnly(context: FixContext, errors: CompilerError[]): TypeFix[] {
  const { ts } = context;
  const isDeclaration = (node: TypeScript.Node) => ts.isImportDeclaration(node) || ts.isExportDeclaration(node);

  const relevant = errors.filter((error) => NEEDS_TYPE_KEYWORD.includes(error.code));
  const byDeclaration = groupBy(relevant, (error) => ts.findAncestor(findNodeAt(context, error), isDeclaration));

  return [...byDeclaration].flatMap(([declaration, flagged]) => markDeclaration(context, declaration, flagged) ?? []);
}

function markDeclaration(
  { ts }: FixContext,
  declaration: TypeScript.ImportDeclaration | TypeScript.ExportDeclaration,
  flagged: CompilerError[],
): TypeFix | undefined {
  const isImport = ts.isImportDeclaration(declaration);
  const clause = isImport ? declaration.importClause : declaration.exportClause;
  const list = isImport ? declaration.importClause?.namedBindings : declaration.exportClause;
  const hasDefault = isImport && declaration.importClause?.name !== undefined;
  if (!clause) return undefined;

  // Marking the whole statement is better where possible: `import { type A }` still loads the module at run time.
  const isWhole = list ? !hasDefault && "elements" in list && list.elements.length === flagged.length : true;
  const errors = flagged.filter((error) => !list || error.start > list.getStart());
  if (errors.length === 0) return undefined;

  const positions = isWhole ? [clause.getStart()] : errors.map((error) => error.start);
  const edits = positions.map((position) => insertText(position, "type "));
  return { errors, edits };
}
