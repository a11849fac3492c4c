import type TypeScript from "typescript";
import type { TextEdit } from "../../../../../base/text.ts";
import { insertText } from "../edits.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, getServiceFixes, type TypeFix, toTextEdits } from "./fix.ts";

const ALWAYS_TRUE = 2801;
const DID_YOU_FORGET_AWAIT = 2773;

export function addAwait(context: FixContext, error: CompilerError): TypeFix | undefined {
  const edits = awaitInitializer(context, error) ?? awaitAsAdvised(context, error);
  return edits.length > 0 ? { errors: [error], edits, revealsType: true } : undefined;
}

/** Handles `const user: User = load()`, for which the language service has no fix. */
function awaitInitializer(context: FixContext, error: CompilerError): TextEdit[] | undefined {
  const { ts, checker } = context;
  const declaration = findNodeAt(context, error).parent;
  if (!ts.isVariableDeclaration(declaration) || declaration.name.getStart() !== error.start) return undefined;

  const value = declaration.initializer;
  if (!value || !ts.isCallExpression(value) || !checker.getTypeAtLocation(value).getProperty("then")) return undefined;

  return [insertText(value.getStart(), "await ")];
}

/** Uses the language service's fix. It prefers to await a variable at its declaration, if every use needs that. */
function awaitAsAdvised(context: FixContext, error: CompilerError): TextEdit[] {
  const { ts } = context;
  if (!error.relatedInformation?.some(({ code }) => code === DID_YOU_FORGET_AWAIT)) return [];

  const [action] = getServiceFixes(context, error, ["addMissingAwaitToInitializer", "addMissingAwait"]);

  return (action ? toTextEdits(action) : []).flatMap(({ start, end, text }) => {
    if (text === ";") return [insertText(start, text)];

    // `if (this.pending)` may be testing whether a promise exists, so it is left alone.
    const value = findNodeAt(context, { start, length: end - start });
    const isName = ts.isIdentifier(value) || ts.isPropertyAccessExpression(value);
    if (!ts.isCallExpression(value) && (!isName || error.code === ALWAYS_TRUE)) return [];

    if (/^\s*\(await\s/.test(text)) return [insertText(start, "(await "), insertText(end, ")")];
    return /^\s*await\s/.test(text) ? [insertText(start, "await ")] : [];
  });
}

/**
 * Adds `async` only where callers already expect a promise. An async callback to `forEach` would compile, but nothing
 * would wait for it.
 */
export function addAsync(context: FixContext, error: CompilerError): TypeFix | undefined {
  const { ts } = context;
  const owner = ts.findAncestor(findNodeAt(context, error), ts.isFunctionLike);
  if (!owner) return undefined;

  const position = findAsyncPosition(context, owner);
  const promises = /^Promise</.test(owner.type?.getText() ?? "");
  if (position === undefined || !(promises || isAlwaysAwaited(context, owner))) return undefined;

  const edits = [insertText(position, "async "), ...(owner.type && !promises ? wrapInPromise(owner.type) : [])];
  return { errors: [error], edits, revealsType: true };
}

function findAsyncPosition({ ts }: FixContext, owner: TypeScript.SignatureDeclaration): number | undefined {
  if (ts.isArrowFunction(owner)) return owner.getStart();
  if ("asteriskToken" in owner && owner.asteriskToken) return undefined;
  if (ts.isMethodDeclaration(owner)) return owner.name.getStart();

  const keyword = owner.getChildren().find((child) => child.kind === ts.SyntaxKind.FunctionKeyword);
  return keyword?.getStart();
}

function isAlwaysAwaited(context: FixContext, owner: TypeScript.SignatureDeclaration): boolean {
  const { ts, project, source } = context;
  const name = ts.isVariableDeclaration(owner.parent) ? owner.parent.name : owner.name;
  if (!name) return false;

  const references = project.service.getReferencesAtPosition(source.fileName, name.getStart()) ?? [];
  const uses = references
    .map(({ fileName, textSpan }) => findNodeAt({ ...context, source: project.source(fileName) }, textSpan))
    .filter((use) => use !== name && !ts.isImportSpecifier(use.parent) && !ts.isExportSpecifier(use.parent));

  return uses.length > 0 && uses.every((use) => isAwaitedCall(context, use));
}

function isAwaitedCall({ ts }: FixContext, name: TypeScript.Node): boolean {
  const callee = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  const call = callee.parent;

  return ts.isCallExpression(call) && call.expression === callee && ts.isAwaitExpression(call.parent);
}

export function addPromiseReturnType(context: FixContext, error: CompilerError): TypeFix | undefined {
  const type = context.ts.findAncestor(findNodeAt(context, error), context.ts.isFunctionLike)?.type;
  if (!type || context.checker.getTypeFromTypeNode(type).getProperty("then")) return undefined;

  return { errors: [error], edits: wrapInPromise(type) };
}

function wrapInPromise(type: TypeScript.TypeNode): TextEdit[] {
  return [insertText(type.getStart(), "Promise<"), insertText(type.end, ">")];
}
