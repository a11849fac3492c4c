// Fixes that add a missing keyword, prefix or extension, where the compiler's error allows only one answer.
import type TypeScript from "typescript";
import { insertText } from "../edits.ts";
import type { CompilerError } from "../project.ts";
import { type FixContext, findNodeAt, getServiceFixes, type TypeFix, toTextEdits } from "./fix.ts";
import { detectStyle } from "./style.ts";

export function addOverride(context: FixContext, error: CompilerError): TypeFix | undefined {
  const [action] = getServiceFixes(context, error, ["fixOverrideModifier"]);
  return action && { errors: [error], edits: toTextEdits(action) };
}

export function addNew(context: FixContext, error: CompilerError): TypeFix | undefined {
  const call = findNodeAt(context, error);

  // In `new pick()()`, the `new` would go to the wrong call.
  if (!context.ts.isCallExpression(call) || !/^[\w$.]+$/.test(call.expression.getText())) return undefined;

  return { errors: [error], edits: [insertText(error.start, "new ")], revealsType: true };
}

export function addThis(context: FixContext, error: CompilerError): TypeFix | undefined {
  const name = findNodeAt(context, error);
  if (wouldReferToItself(context, name)) return undefined;

  const [action] = getServiceFixes(context, error, ["forgottenThisPropertyAccess"]);
  const owner = action && /[\w$]+\./.exec(toTextEdits(action)[0]?.text ?? "")?.[0];
  if (!owner) return undefined;

  return { errors: [error], edits: [insertText(error.start, owner)], revealsType: true };
}

/**
 * Whether adding `this.` would give `this.size = this.size`, or a method that calls itself. Both compile, but the real
 * mistake there is a missing parameter or import.
 */
export function wouldReferToItself({ ts }: FixContext, name: TypeScript.Node): boolean {
  const isSource = (node: TypeScript.Node) =>
    ts.isBinaryExpression(node) &&
    node.operatorToken.kind === ts.SyntaxKind.EqualsToken &&
    node.left.getText() === `this.${name.getText()}`;
  const isInside = (node: TypeScript.Node) => ts.isClassElement(node) && node.name?.getText() === name.getText();

  return ts.findAncestor(name, (node) => isSource(node) || isInside(node)) !== undefined;
}

export function addExtension(context: FixContext, error: CompilerError): TypeFix | undefined {
  const { ts, project } = context;
  const specifier = findNodeAt(context, error);
  if (!ts.isStringLiteral(specifier)) return undefined;

  // The compiler suggests nothing for a folder, so try its index file. If there is none, the fix is dropped later.
  const suggested = /Did you mean '(.+)'\?/.exec(ts.flattenDiagnosticMessageText(error.messageText, " "))?.[1];
  const extension = project.program().getCompilerOptions().allowImportingTsExtensions ? "ts" : "js";
  const path = suggested ?? `${specifier.text.replace(/\/$/, "")}/index.${extension}`;

  const edits = [{ start: error.start + 1, end: specifier.end - 1, text: path }];
  return { errors: [error], edits, revealsType: true };
}

export function useBrackets(context: FixContext, error: CompilerError): TypeFix | undefined {
  const access = findNodeAt(context, error).parent;
  if (!context.ts.isPropertyAccessExpression(access)) return undefined;

  const start = access.questionDotToken ? error.start : error.start - 1;
  if (context.source.text[error.start - 1] !== ".") return undefined;

  const { quote } = detectStyle(context);
  const text = `[${quote}${access.name.text}${quote}]`;
  return { errors: [error], edits: [{ start, end: access.end, text }] };
}
