// Fixes that write out a word or a suffix where the compiler leaves no doubt about it.
import type TypeScript from "typescript";
import { insert } from "../edits.ts";
import type { Problem } from "../project.ts";
import { editsOf, type Fix, nodeAt, type Subject, serviceFixes } from "./fix.ts";
import { styleOf } from "./style.ts";

export function addOverride(subject: Subject, error: Problem): Fix | undefined {
  const [action] = serviceFixes(subject, error, ["fixOverrideModifier"]);
  return action && { description: "Add 'override' modifier", errors: [error], edits: editsOf(action) };
}

export function addNew(subject: Subject, error: Problem): Fix | undefined {
  const call = nodeAt(subject, error);

  // In `new pick()()`, the `new` would go to the wrong call.
  if (!subject.ts.isCallExpression(call) || !/^[\w$.]+$/.test(call.expression.getText())) return undefined;

  return { description: "Add missing 'new'", errors: [error], edits: [insert(error.start, "new ")], revealsType: true };
}

export function addThis(subject: Subject, error: Problem): Fix | undefined {
  const name = nodeAt(subject, error);
  if (wouldReferToItself(subject, name)) return undefined;

  const [action] = serviceFixes(subject, error, ["forgottenThisPropertyAccess"]);
  const owner = action && /[\w$]+\./.exec(editsOf(action)[0]?.text ?? "")?.[0];
  if (!owner) return undefined;

  const description = `Add '${owner}' to '${name.getText()}'`;
  return { description, errors: [error], edits: [insert(error.start, owner)], revealsType: true };
}

/** `this.size = this.size` compiles, as does a method that only calls itself. There a parameter or import is missing. */
export function wouldReferToItself({ ts }: Subject, name: TypeScript.Node): boolean {
  const isSource = (node: TypeScript.Node) =>
    ts.isBinaryExpression(node) &&
    node.operatorToken.kind === ts.SyntaxKind.EqualsToken &&
    node.left.getText() === `this.${name.getText()}`;
  const isInside = (node: TypeScript.Node) => ts.isClassElement(node) && node.name?.getText() === name.getText();

  return ts.findAncestor(name, (node) => isSource(node) || isInside(node)) !== undefined;
}

export function addExtension(subject: Subject, error: Problem): Fix | undefined {
  const { ts, project } = subject;
  const specifier = nodeAt(subject, error);
  if (!ts.isStringLiteral(specifier)) return undefined;

  // The compiler suggests nothing for a folder. If the folder has no index, the trial will say so.
  const suggested = /Did you mean '(.+)'\?/.exec(ts.flattenDiagnosticMessageText(error.messageText, " "))?.[1];
  const extension = project.program().getCompilerOptions().allowImportingTsExtensions ? "ts" : "js";
  const path = suggested ?? `${specifier.text.replace(/\/$/, "")}/index.${extension}`;

  const edits = [{ start: error.start + 1, end: specifier.end - 1, text: path }];
  return { description: `Import "${path}" by its full name`, errors: [error], edits, revealsType: true };
}

export function useBrackets(subject: Subject, error: Problem): Fix | undefined {
  const access = nodeAt(subject, error).parent;
  if (!subject.ts.isPropertyAccessExpression(access)) return undefined;

  const start = access.questionDotToken ? error.start : error.start - 1;
  if (subject.source.text[error.start - 1] !== ".") return undefined;

  const { quote } = styleOf(subject);
  const text = `[${quote}${access.name.text}${quote}]`;
  return {
    description: `Use ${text} for an index signature`,
    errors: [error],
    edits: [{ start, end: access.end, text }],
  };
}
