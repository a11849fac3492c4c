import type { Language } from "./language.ts";
import { Lines } from "./lines.ts";
import { type Mark, marksOf } from "./marks.ts";
import type { Node } from "./node.ts";
import { parse } from "./parse.ts";
import { type FixedAnswer, fixedAnswerOf } from "./shortcuts.ts";
import { type Content, contentOf, statementsAmong } from "./statements.ts";
import { computes, namesIn, tokensOf } from "./tokens.ts";

export interface Span {
  line: number;
  endLine: number;
}

export interface Statement extends Span, Content {
  /** The function or test that it is in; empty outside of any. */
  scope: string;
  isTestCode: boolean;
}

/** A function, method or test that has a name. */
export interface Routine extends Span {
  name: string;
  /** The name with those of the class and the functions around it. */
  scope: string;
  isTest: boolean;
  parameters: string[];
  /** The parameters without a type, and `return` for the result. */
  untyped: string[];
  /** It does nothing, or nothing that depends on anything. */
  isStub: boolean;
}

export interface Shortcut extends FixedAnswer {
  line: number;
  scope: string;
}

/** All that the rules need to know of one version of a source file. */
export interface Outline {
  marks: Mark[];
  statements: Statement[];
  routines: Routine[];
  shortcuts: Shortcut[];
  lines: Lines;
  /** Where the parser first lost its way. */
  unreadLine: number | undefined;
}

export const holds = ({ line, endLine }: Span, inner: number) => line <= inner && inner <= endLine;

/** The same for a statement that stayed as it was, wherever in its function it stands. */
export const statementKey = ({ scope, code }: Statement) => `${scope}\0${code}`;

export const routineAt = ({ routines }: Outline, line: number) => routines.findLast((routine) => holds(routine, line));

export async function outlineOf(
  path: string,
  text: string,
  language: Language,
  holdsTests: boolean,
): Promise<Outline | undefined> {
  const source = language.extract?.(path, text) ?? text;
  const root = await parse(language.grammar(path), source);
  if (!root) return undefined;

  const nodes = root.walk((node) => !node.isComment);
  const comments = nodes.filter((node) => node.isComment);
  const lines = new Lines(source, comments);
  const spanOf = (node: Node): Span => ({ line: lines.at(node.start), endLine: lines.at(node.end - 1) });

  const isTestCode = (node: Node) => holdsTests || Boolean(language.isInlineTest?.(node));
  const statementNodes = statementsAmong(nodes, language, isTestCode);

  const routines = new Map<Node, Routine>();
  const scopeOf = (node: Node) => routines.get(node.around((outer) => routines.has(outer)) ?? root)?.scope ?? "";
  for (const node of nodes.filter(({ type, isNamed }) => isNamed && language.functions.includes(type))) {
    const routine = routineOf(node, language, isTestCode(node));
    const scope = [scopeOf(node), routine?.scope].filter(Boolean).join(" > ");
    if (routine) routines.set(node, { ...spanOf(node), ...routine, scope });
  }
  const placeOf = (node: Node) => ({ ...spanOf(node), scope: scopeOf(node) });

  const statements = nodes.flatMap((node): Statement[] => {
    if (statementNodes.has(node))
      return [{ ...placeOf(node), ...contentOf(node, language, statementNodes), isTestCode: isTestCode(node) }];
    return language.examples?.(node).map((code) => ({ ...placeOf(node), ...EXAMPLE, code })) ?? [];
  });
  const shortcuts = nodes.flatMap((node) => {
    const shortcut = fixedAnswerOf(node);
    return shortcut && !isTestCode(node) ? [{ ...placeOf(node), ...shortcut }] : [];
  });

  const unread = nodes.find(({ type }) => type === "ERROR");
  const marks = marksOf(nodes, language, lines);
  return {
    marks,
    statements,
    routines: [...routines.values()],
    shortcuts,
    lines,
    unreadLine: unread && spanOf(unread).line,
  };
}

const EXAMPLE: Omit<Statement, keyof Span | "scope" | "code"> = {
  role: "assertion",
  isTestCode: true,
  isConstant: false,
  isIdle: false,
  names: [],
  literals: [],
  expected: [],
  defines: undefined,
};

const OWNER = /^(class|(abstract_)?class_declaration|class_definition|impl_item|trait_item|mod_item)$/;
const UNTYPED = /^(identifier|default_parameter|(list|dictionary)_splat_pattern)$/;

function routineOf(node: Node, language: Language, isTestCode: boolean): Omit<Routine, keyof Span> | undefined {
  const testName = isTestCode ? language.testName(node) : undefined;
  const givenName = node.field === "value" ? node.parent?.textOf("name") || node.parent?.textOf("key") : "";
  const name = testName ?? (node.textOf("name") || givenName);
  if (!name) return undefined;

  const owner = node.around(({ type }) => OWNER.test(type)) ?? node.child("receiver")?.parts[0];
  const ownerName = (owner?.textOf("type") || owner?.textOf("name"))?.replace("*", "");

  const parameters = node.child("parameters")?.parts ?? [];
  const nameOf = (parameter: Node) => namesIn(tokensOf(parameter))[0] ?? [];
  const untyped = parameters.filter(({ type }) => UNTYPED.test(type)).flatMap(nameOf);

  const body = node.child("body");
  const work = body && tokensOf(body, (inner) => Boolean(language.isProse?.(inner)));
  return {
    name,
    scope: ownerName ? `${ownerName}.${name}` : name,
    isTest: testName !== undefined,
    parameters: parameters.flatMap(nameOf),
    // Elsewhere a missing result type is inferred or empty. In Python it is `Any`.
    untyped: node.type === "function_definition" && !node.child("return_type") ? [...untyped, "return"] : untyped,
    isStub: work !== undefined && !computes(work),
  };
}
