import type TypeScript from "typescript";
import { type Edit, insert } from "../edits.ts";
import type { Problem } from "../project.ts";
import { editsOf, type Fix, nodeAt, type Subject, serviceFixes } from "./fix.ts";

const ALWAYS_TRUE = 2801;
const DID_YOU_FORGET_AWAIT = 2773;

export function addAwait(subject: Subject, error: Problem): Fix | undefined {
  const edits = awaitInitializer(subject, error) ?? awaitAsAdvised(subject, error);
  return edits.length > 0 ? { description: "Add 'await'", errors: [error], edits, revealsType: true } : undefined;
}

/** The service has no fix for `const user: User = load()`. */
function awaitInitializer(subject: Subject, error: Problem): Edit[] | undefined {
  const { ts, checker } = subject;
  const declaration = nodeAt(subject, error).parent;
  if (!ts.isVariableDeclaration(declaration) || declaration.name.getStart() !== error.start) return undefined;

  const value = declaration.initializer;
  if (!value || !ts.isCallExpression(value) || !checker.getTypeAtLocation(value).getProperty("then")) return undefined;

  return [insert(value.getStart(), "await ")];
}

/** The service's first choice is to await a variable where it is declared, if every use of it needs that. */
function awaitAsAdvised(subject: Subject, error: Problem): Edit[] {
  const { ts } = subject;
  if (!error.relatedInformation?.some(({ code }) => code === DID_YOU_FORGET_AWAIT)) return [];

  const [action] = serviceFixes(subject, error, ["addMissingAwaitToInitializer", "addMissingAwait"]);

  return (action ? editsOf(action) : []).flatMap(({ start, end, text }) => {
    if (text === ";") return [insert(start, text)];

    // `if (this.pending)` may well be asking whether there is a promise, not what it holds.
    const value = nodeAt(subject, { start, length: end - start });
    const isName = ts.isIdentifier(value) || ts.isPropertyAccessExpression(value);
    if (!ts.isCallExpression(value) && (!isName || error.code === ALWAYS_TRUE)) return [];

    if (/^\s*\(await\s/.test(text)) return [insert(start, "(await "), insert(end, ")")];
    return /^\s*await\s/.test(text) ? [insert(start, "await ")] : [];
  });
}

/** Only where callers already expect a promise. An async callback to `forEach` compiles, and nothing waits for it. */
export function addAsync(subject: Subject, error: Problem): Fix | undefined {
  const { ts } = subject;
  const owner = ts.findAncestor(nodeAt(subject, error), ts.isFunctionLike);
  if (!owner) return undefined;

  const position = placeForAsync(subject, owner);
  const promises = /^Promise</.test(owner.type?.getText() ?? "");
  if (position === undefined || !(promises || isAlwaysAwaited(subject, owner))) return undefined;

  const edits = [insert(position, "async "), ...(owner.type && !promises ? wrapInPromise(owner.type) : [])];
  return { description: "Add 'async' to the containing function", errors: [error], edits, revealsType: true };
}

function placeForAsync({ ts }: Subject, owner: TypeScript.SignatureDeclaration): number | undefined {
  if (ts.isArrowFunction(owner)) return owner.getStart();
  if ("asteriskToken" in owner && owner.asteriskToken) return undefined;
  if (ts.isMethodDeclaration(owner)) return owner.name.getStart();

  const keyword = owner.getChildren().find((child) => child.kind === ts.SyntaxKind.FunctionKeyword);
  return keyword?.getStart();
}

function isAlwaysAwaited(subject: Subject, owner: TypeScript.SignatureDeclaration): boolean {
  const { ts, project, source } = subject;
  const name = ts.isVariableDeclaration(owner.parent) ? owner.parent.name : owner.name;
  if (!name) return false;

  const references = project.service.getReferencesAtPosition(source.fileName, name.getStart()) ?? [];
  const uses = references
    .map(({ fileName, textSpan }) => nodeAt({ ...subject, source: project.source(fileName) }, textSpan))
    .filter((use) => use !== name && !ts.isImportSpecifier(use.parent) && !ts.isExportSpecifier(use.parent));

  return uses.length > 0 && uses.every((use) => isAwaitedCall(subject, use));
}

function isAwaitedCall({ ts }: Subject, name: TypeScript.Node): boolean {
  const callee = ts.isPropertyAccessExpression(name.parent) && name.parent.name === name ? name.parent : name;
  const call = callee.parent;

  return ts.isCallExpression(call) && call.expression === callee && ts.isAwaitExpression(call.parent);
}

export function promiseReturnType(subject: Subject, error: Problem): Fix | undefined {
  const type = subject.ts.findAncestor(nodeAt(subject, error), subject.ts.isFunctionLike)?.type;
  if (!type || subject.checker.getTypeFromTypeNode(type).getProperty("then")) return undefined;

  return { description: "Wrap the return type in Promise", errors: [error], edits: wrapInPromise(type) };
}

function wrapInPromise(type: TypeScript.TypeNode): Edit[] {
  return [insert(type.getStart(), "Promise<"), insert(type.end, ">")];
}
