import type { LanguageSyntax } from "../../../../checks/syntax/language.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { parseSyntaxTree } from "../../../../checks/syntax/parse.ts";
import { dependsOnVariables, listNames, listTokens } from "../../../../checks/syntax/tokens.ts";
import { type FixedAnswer, findFixedAnswer } from "./fixed-answers.ts";
import { SourceLines } from "./lines.ts";
import { matchPatterns, type PatternMatch } from "./match-patterns.ts";
import { describeStatement, findStatements, type StatementContent } from "./statements.ts";

interface LineSpan {
  line: number;
  endLine: number;
}

export interface Statement extends LineSpan, StatementContent {
  /** The function or test that contains the statement. Empty at the top level. */
  scope: string;
  isTestCode: boolean;
}

/** A function, method or test that has a name. */
export interface FunctionInfo extends LineSpan {
  name: string;
  /** The name, qualified with those of the enclosing class and functions. */
  scope: string;
  isTest: boolean;
  parameters: string[];
  /** The names of the parameters that have no type, plus "return" if the result has none. */
  untyped: string[];
  /** The body is empty, or depends on no variable. */
  isStub: boolean;
}

export interface ScopedFixedAnswer extends FixedAnswer {
  line: number;
  scope: string;
}

/** What the guard's rules need to know about one version of a source file. */
export interface Outline {
  matches: PatternMatch[];
  statements: Statement[];
  functions: FunctionInfo[];
  fixedAnswers: ScopedFixedAnswer[];
  lines: SourceLines;
  /** The line of the first syntax error. */
  firstErrorLine: number | undefined;
}

export const spansLine = ({ line, endLine }: LineSpan, inner: number) => line <= inner && inner <= endLine;

/** Identifies a statement by its code and its function, so that moving it within the function changes nothing. */
export const statementKey = ({ scope, code }: Statement) => `${scope}\0${code}`;

export const findFunctionAt = ({ functions }: Outline, line: number) =>
  functions.findLast((func) => spansLine(func, line));

export async function parseOutline(
  path: string,
  text: string,
  language: LanguageSyntax,
  isTestFile: boolean,
): Promise<Outline | undefined> {
  const source = language.extract?.(path, text) ?? text;
  const root = await parseSyntaxTree(language.grammar(path), source);
  if (!root) return undefined;

  const nodes = root.walk((node) => !node.isComment);
  const comments = nodes.filter((node) => node.isComment);
  const lines = new SourceLines(source, comments);
  const spanOf = (node: SyntaxNode): LineSpan => ({ line: lines.at(node.start), endLine: lines.at(node.end - 1) });

  const isTestCode = (node: SyntaxNode) => isTestFile || Boolean(language.isInlineTest?.(node));
  const statementNodes = findStatements(nodes, language, isTestCode);

  const functions = new Map<SyntaxNode, FunctionInfo>();
  const scopeOf = (node: SyntaxNode) =>
    functions.get(node.findAncestor((outer) => functions.has(outer)) ?? root)?.scope ?? "";
  for (const node of nodes.filter(({ type, isNamed }) => isNamed && language.functions.includes(type))) {
    const func = describeFunction(node, language, isTestCode(node));
    const scope = [scopeOf(node), func?.scope].filter(Boolean).join(" > ");
    if (func) functions.set(node, { ...spanOf(node), ...func, scope });
  }
  const placeOf = (node: SyntaxNode) => ({ ...spanOf(node), scope: scopeOf(node) });

  const statements = nodes.flatMap((node): Statement[] => {
    if (statementNodes.has(node))
      return [{ ...placeOf(node), ...describeStatement(node, language, statementNodes), isTestCode: isTestCode(node) }];
    return language.examples?.(node).map((code) => ({ ...placeOf(node), ...EXAMPLE, code })) ?? [];
  });
  const fixedAnswers = nodes.flatMap((node) => {
    const answer = findFixedAnswer(node);
    return answer && !isTestCode(node) ? [{ ...placeOf(node), ...answer }] : [];
  });

  const unread = nodes.find(({ type }) => type === "ERROR");
  const matches = matchPatterns(nodes, language, lines);
  return {
    matches,
    statements,
    functions: [...functions.values()],
    fixedAnswers,
    lines,
    firstErrorLine: unread && spanOf(unread).line,
  };
}

const EXAMPLE: Omit<Statement, keyof LineSpan | "scope" | "code"> = {
  role: "assertion",
  isTestCode: true,
  isConstant: false,
  hasNoEffect: false,
  names: [],
  literals: [],
  expected: [],
  defines: undefined,
};

const OWNER = /^(class|(abstract_)?class_declaration|class_definition|impl_item|trait_item|mod_item)$/;
const UNTYPED = /^(identifier|default_parameter|(list|dictionary)_splat_pattern)$/;

function describeFunction(
  node: SyntaxNode,
  language: LanguageSyntax,
  isTestCode: boolean,
): Omit<FunctionInfo, keyof LineSpan> | undefined {
  const testName = isTestCode ? language.testName(node) : undefined;
  const givenName = node.field === "value" ? node.parent?.textOf("name") || node.parent?.textOf("key") : "";
  const name = testName ?? (node.textOf("name") || givenName);
  if (!name) return undefined;

  const owner = node.findAncestor(({ type }) => OWNER.test(type)) ?? node.child("receiver")?.namedChildren[0];
  const ownerName = (owner?.textOf("type") || owner?.textOf("name"))?.replace("*", "");

  const parameters = node.child("parameters")?.namedChildren ?? [];
  const nameOf = (parameter: SyntaxNode) => listNames(listTokens(parameter))[0] ?? [];
  const untyped = parameters.filter(({ type }) => UNTYPED.test(type)).flatMap(nameOf);

  const body = node.child("body");
  const work = body && listTokens(body, (inner) => Boolean(language.isProse?.(inner)));
  return {
    name,
    scope: ownerName ? `${ownerName}.${name}` : name,
    isTest: testName !== undefined,
    parameters: parameters.flatMap(nameOf),
    // In Python a missing result type means `Any`. The other languages infer it or return nothing.
    untyped: node.type === "function_definition" && !node.child("return_type") ? [...untyped, "return"] : untyped,
    isStub: work !== undefined && !dependsOnVariables(work),
  };
}
