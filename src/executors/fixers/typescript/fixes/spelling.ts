import type TypeScript from "typescript";
import type { Problem } from "../project.ts";
import { type Fix, groupBy, nodeAt, type Subject } from "./fix.ts";
import { isTypo } from "./typo.ts";

const UNKNOWN_NAME = [2304, 2552];
const UNKNOWN_MEMBER = [2551, 2561, 2724];

export function correctSpelling(subject: Subject, errors: Problem[]): Fix[] {
  const unknown = errors.filter(({ code }) => UNKNOWN_NAME.includes(code) || UNKNOWN_MEMBER.includes(code));
  const byName = groupBy(unknown, (error) => nodeAt(subject, error).getText());

  return [...byName].flatMap(([written, uses]) => {
    const mistakes = timesMistaken(subject, written, uses);
    const isRealWord = (word: string) => occursMoreThan(subject, word, mistakes);

    return uses.flatMap((error) => correct(subject, error, written, isRealWord));
  });
}

/** A misspelt import is a single error, however often the file repeats the name. */
function timesMistaken(subject: Subject, written: string, uses: Problem[]): number {
  const isImported = uses.some((error) => subject.ts.isImportSpecifier(nodeAt(subject, error).parent));
  return isImported ? subject.source.text.split(written).length - 1 : uses.length;
}

function correct(subject: Subject, error: Problem, written: string, isRealWord: (word: string) => boolean): Fix[] {
  const { ts } = subject;
  const node = nodeAt(subject, error);
  if (!ts.isIdentifier(node)) return [];

  const known = UNKNOWN_NAME.includes(error.code) ? namesInScope(subject, node) : membersBeside(subject, node);
  const names = new Set(known.map((symbol) => symbol.name));
  const [meant, ...rivals] = [...names].filter((name) => isTypo(written, name, isRealWord));
  if (!meant || rivals.length > 0) return [];

  // In `{ adress }` the word is also a variable, which keeps its name.
  const text = ts.isShorthandPropertyAssignment(node.parent) ? `${meant}: ${written}` : meant;
  const edits = [{ start: error.start, end: node.end, text }];

  return [{ description: `Change spelling of '${written}' to '${meant}'`, errors: [error], edits, revealsType: true }];
}

function namesInScope({ ts, checker }: Subject, node: TypeScript.Node): TypeScript.Symbol[] {
  const { Value, Type, Alias } = ts.SymbolFlags;
  return checker.getSymbolsInScope(node, Value | Type | Alias);
}

function membersBeside({ ts, checker }: Subject, { parent }: TypeScript.Node): TypeScript.Symbol[] {
  const propertiesOf = (type?: TypeScript.Type) => type?.getNonNullableType().getApparentProperties() ?? [];

  if (ts.isPropertyAccessExpression(parent)) return propertiesOf(checker.getTypeAtLocation(parent.expression));
  if (ts.isObjectLiteralExpression(parent.parent)) return propertiesOf(checker.getContextualType(parent.parent));
  if (!ts.isImportSpecifier(parent)) return [];

  const module = checker.getSymbolAtLocation(parent.parent.parent.parent.moduleSpecifier);
  return module ? checker.getExportsOfModule(module) : [];
}

/**
 * The program is its own dictionary, comments and libraries included. A word that turns up anywhere but in the errors
 * is one that somebody meant, so `contact` is not taken for `contract`.
 */
function occursMoreThan({ project }: Subject, word: string, times: number): boolean {
  const capitalised = word.charAt(0).toUpperCase() + word.slice(1);
  const pattern = new RegExp(`(?:(?<![A-Za-z])${word}|${capitalised})(?![a-z])|${word.toUpperCase()}(?![A-Z])`, "g");

  const files = project.program().getSourceFiles();
  return files.reduce((count, file) => count + (file.text.match(pattern)?.length ?? 0), 0) > times;
}
