import type TypeScript from "typescript";
import { groupBy } from "../../../../../base/group-by.ts";
import type { TextEdit } from "../../../../../base/text.ts";
import { insertText } from "../edits.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, type TypeFix } from "./fix.ts";
import type { ImportableName, ImportSource } from "./import-sources.ts";
import { detectStyle } from "./style.ts";

interface NeededImport extends ImportSource {
  name: string;
  errors: CompilerError[];
  isTypeOnly: boolean;
}

/** Comments that only work, or only belong, at the very top of a file. */
const HEADER = /^\/\/\/|^\/\*!|@jsx|@license|@file|@ts-nocheck|-environment|copyright|SPDX|eslint-disable(?!-)/i;

/** Returns one fix for each module, so that its names share an import statement. */
export function addImports(context: FixContext, names: ImportableName[]): TypeFix[] {
  // An import would turn a file of global declarations into a module.
  if (context.source.isDeclarationFile && !context.ts.isExternalModule(context.source)) return [];

  const wanted = names
    .flatMap(({ name, errors, importSource }) =>
      importSource
        ? { ...importSource, name, errors, isTypeOnly: shouldImportAsType(context, importSource, errors) }
        : [],
    )
    .sort((first, second) => first.name.localeCompare(second.name, "en"));
  const groups = groupBy(wanted, ({ specifier, isDefault, name }) => (isDefault ? `${specifier} ${name}` : specifier));

  return [...groups.values()].flatMap((group) => {
    const [first] = group;
    if (!first) return [];

    return {
      errors: group.flatMap(({ errors }) => errors),
      edits: extendExistingImport(context, first, group) ?? addImportStatement(context, first, group),
      revealsType: true,
    };
  });
}

function shouldImportAsType(context: FixContext, { symbol }: ImportSource, uses: CompilerError[]): boolean {
  const { ts, project, source } = context;
  const isCustomary = project.program().getCompilerOptions().verbatimModuleSyntax || /^import type /m.test(source.text);
  if (!isCustomary) return false;

  const isOnlyAType = symbol !== undefined && !(symbol.flags & ts.SymbolFlags.Value);
  return isOnlyAType || uses.every((error) => ts.isPartOfTypeNode(findNodeAt(context, error)));
}

function extendExistingImport(
  context: FixContext,
  { specifier, isDefault }: NeededImport,
  group: NeededImport[],
): TextEdit[] | undefined {
  const { ts, source } = context;
  if (isDefault) return undefined;

  for (const { moduleSpecifier, importClause } of source.statements.filter(ts.isImportDeclaration)) {
    const list = importClause?.namedBindings;
    if (moduleSpecifier.getText().slice(1, -1) !== specifier || !list || !ts.isNamedImports(list)) continue;

    const last = list.elements.at(-1);
    if (!last || (importClause.isTypeOnly && !group.every((each) => each.isTypeOnly))) continue;

    const gap = /\r?\n[ \t]*$/.exec(source.text.slice(last.pos, last.getStart()))?.[0] ?? " ";

    return group.map((wanted) => {
      const text = importClause.isTypeOnly ? wanted.name : formatSpecifier(wanted);
      const next = list.elements.find((element) => element.name.text.localeCompare(wanted.name, "en") > 0);
      return next ? insertText(next.getStart(), `${text},${gap}`) : insertText(last.end, `,${gap}${text}`);
    });
  }

  return undefined;
}

function formatSpecifier({ name, isTypeOnly }: NeededImport): string {
  return isTypeOnly ? `type ${name}` : name;
}

function addImportStatement(
  context: FixContext,
  { specifier, isDefault, name }: NeededImport,
  group: NeededImport[],
): TextEdit[] {
  const { ts, source } = context;
  const { newline, quote, semicolon } = detectStyle(context);

  const allTypes = group.every((each) => each.isTypeOnly);
  const list = group.map((each) => (allTypes ? each.name : formatSpecifier(each))).join(", ");
  const clause = `${allTypes ? "type " : ""}${isDefault ? name : `{ ${list} }`}`;
  const statement = `import ${clause} from ${quote}${specifier}${quote}${semicolon}${newline}`;

  const isDirective = (node: TypeScript.Node) => ts.isExpressionStatement(node) && ts.isStringLiteral(node.expression);
  const codeIndex = source.statements.findIndex((node) => !ts.isImportDeclaration(node) && !isDirective(node));
  const code = source.statements[codeIndex];
  const previous = source.statements[codeIndex - 1];
  if (!code) return [];

  // Insert after the other imports, so that their modules still load in the same order.
  if (previous && ts.isImportDeclaration(previous)) {
    const nextLine = source.text.indexOf("\n", previous.end) + 1;
    return [insertText(nextLine > 0 ? Math.min(nextLine, code.getStart()) : code.getStart(), statement)];
  }

  const position = findStartWithComments(context, code);
  return [insertText(position, statement), insertText(position, newline)];
}

/** Where a statement starts, counting the comments that are about it and not about the file. */
function findStartWithComments({ ts, source }: FixContext, statement: TypeScript.Statement): number {
  let start = statement.getStart();

  for (const { pos, end } of ts.getLeadingCommentRanges(source.text, statement.pos)?.reverse() ?? []) {
    if (/\n\s*\n/.test(source.text.slice(end, start)) || HEADER.test(source.text.slice(pos, end))) break;
    start = pos;
  }

  return start;
}
