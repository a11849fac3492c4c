import type TypeScript from "typescript";
import { groupBy } from "../../../../../base/group-by.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, type TypeFix } from "./fix.ts";
import { isTypo } from "./typo.ts";

const UNKNOWN_NAME = [2304, 2552];
const UNKNOWN_MEMBER = [2551, 2561, 2724];

export function correctSpelling(context: FixContext, errors: CompilerError[]): TypeFix[] {
  const unknown = errors.filter(({ code }) => UNKNOWN_NAME.includes(code) || UNKNOWN_MEMBER.includes(code));
  const byName = groupBy(unknown, (error) => findNodeAt(context, error).getText());

  return [...byName].flatMap(([written, uses]) => {
    const mistakes = countMisspellings(context, written, uses);
    const isRealWord = (word: string) => occursMoreThan(context, word, mistakes);

    return uses.flatMap((error) => correctName(context, error, written, isRealWord));
  });
}

/** A misspelt import is a single error, however often the file repeats the name. */
function countMisspellings(context: FixContext, written: string, uses: CompilerError[]): number {
  const isImported = uses.some((error) => context.ts.isImportSpecifier(findNodeAt(context, error).parent));
  return isImported ? context.source.text.split(written).length - 1 : uses.length;
}

function correctName(
  context: FixContext,
  error: CompilerError,
  written: string,
  isRealWord: (word: string) => boolean,
): TypeFix[] {
  const { ts } = context;
  const node = findNodeAt(context, error);
  if (!ts.isIdentifier(node)) return [];

  const known = UNKNOWN_NAME.includes(error.code) ? listNamesInScope(context, node) : listSiblingMembers(context, node);
  const names = new Set(known.map((symbol) => symbol.name));
  const [meant, ...otherMatches] = [...names].filter((name) => isTypo(written, name, isRealWord));
  if (!meant || otherMatches.length > 0) return [];

  // In `{ adress }` the word is also a variable, which keeps its name.
  const text = ts.isShorthandPropertyAssignment(node.parent) ? `${meant}: ${written}` : meant;
  const edits = [{ start: error.start, end: node.end, text }];

  return [{ errors: [error], edits, revealsType: true }];
}

function listNamesInScope({ ts, checker }: FixContext, node: TypeScript.Node): TypeScript.Symbol[] {
  const { Value, Type, Alias } = ts.SymbolFlags;
  return checker.getSymbolsInScope(node, Value | Type | Alias);
}

function listSiblingMembers({ ts, checker }: FixContext, { parent }: TypeScript.Node): TypeScript.Symbol[] {
  const propertiesOf = (type?: TypeScript.Type) => type?.getNonNullableType().getApparentProperties() ?? [];

  if (ts.isPropertyAccessExpression(parent)) return propertiesOf(checker.getTypeAtLocation(parent.expression));
  if (ts.isObjectLiteralExpression(parent.parent)) return propertiesOf(checker.getContextualType(parent.parent));
  if (!ts.isImportSpecifier(parent)) return [];

  const module = checker.getSymbolAtLocation(parent.parent.parent.parent.moduleSpecifier);
  return module ? checker.getExportsOfModule(module) : [];
}

/**
 * Uses the program's text, including comments and libraries, as a dictionary. A word that also occurs outside the
 * errors is a real word, so `contact` is not corrected to `contract`.
 */
function occursMoreThan({ project }: FixContext, word: string, times: number): boolean {
  const capitalised = word.charAt(0).toUpperCase() + word.slice(1);
  const pattern = new RegExp(`(?:(?<![A-Za-z])${word}|${capitalised})(?![a-z])|${word.toUpperCase()}(?![A-Z])`, "g");

  const files = project.program().getSourceFiles();
  return files.reduce((count, file) => count + (file.text.match(pattern)?.length ?? 0), 0) > times;
}
