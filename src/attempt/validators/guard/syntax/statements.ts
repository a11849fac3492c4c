import type { LanguageSyntax } from "../../../../checks/syntax/language.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import {
  dependsOnVariables,
  isLiteral,
  listLiterals,
  listNames,
  listTokens,
  literalValue,
  normaliseCode,
} from "../../../../checks/syntax/tokens.ts";

/** A `row` is one case in a table of tests. A `jump` leaves a function or a loop. */
type StatementRole = "import" | "definition" | "test" | "row" | "assertion" | "jump" | "other";

/** One statement or declaration, without the statements within it. */
export interface StatementContent {
  role: StatementRole;
  code: string;
  names: string[];
  literals: string[];
  /** The name that it defines, if any. */
  defines: string | undefined;
  /** Its value, or its right-hand side, depends on no variable. */
  isConstant: boolean;
  /** It is constant and assigns nothing. */
  hasNoEffect: boolean;
  /** For an assertion: the values that it compares with. */
  expected: string[];
}

const NO_STATEMENT = /^(attribute_item|decorator|empty_statement|hash_bang_line)$/;
const LIST = /^(array|list|tuple|literal_value|array_expression)$/;
const TABLE =
  /^(for\b|.*\b(parametrize|each)\b|[^=]*(cases|tests|table|rows|scenarios|examples|\btcs?|\btts?)\b[^=]*=)/is;
const JUMP = /^(return|continue|break|goto)$/;
const DEFINITION = /(declaration|definition|_item|signature|^export_statement)$/;

const isInBlock = (node: SyntaxNode, language: LanguageSyntax) =>
  node.isNamed &&
  language.blocks.includes(node.parent?.type ?? "") &&
  node.field !== "value" &&
  !node.isComment &&
  !NO_STATEMENT.test(node.type) &&
  !language.isProse?.(node);

/**
 * Finds the nodes that are statements. Each row of a test table counts as one, so adding a row does not change the
 * table's statement.
 */
export function findStatements(
  nodes: SyntaxNode[],
  language: LanguageSyntax,
  isTestCode: (node: SyntaxNode) => boolean,
): Set<SyntaxNode> {
  const statements = new Set<SyntaxNode>();
  const tables = new Set<SyntaxNode>();

  for (const node of nodes) {
    if (isInBlock(node, language)) statements.add(node);
    if (!LIST.test(node.type) || !node.isNamed || !isTestCode(node)) continue;

    const holder = node.findAncestor((outer) => statements.has(outer) || LIST.test(outer.type));
    const lead = holder && statements.has(holder) && !tables.has(holder.parent ?? holder) ? holder : undefined;
    if (!lead || !TABLE.test(node.source.slice(lead.start, Math.min(node.start, lead.start + 500)))) continue;

    tables.add(node);
    for (const row of node.namedChildren) statements.add(row);
  }
  return statements;
}

export function describeStatement(
  node: SyntaxNode,
  language: LanguageSyntax,
  statements: Set<SyntaxNode>,
): StatementContent {
  const isForeign = (inner: SyntaxNode) =>
    statements.has(inner) ||
    Boolean(language.isProse?.(inner)) ||
    (inner.type === "attribute_item" && language.blocks.includes(inner.parent?.type ?? ""));
  const tokens = listTokens(node, isForeign);
  const attributes = language.attributes?.(node).flatMap((attribute) => listTokens(attribute)) ?? [];
  const role = classifyStatement(node, tokens, language);

  const assignment = tokens.findIndex(({ type }) => type === "=" || type === ":=");
  const isConstant = !dependsOnVariables(tokens.slice(assignment + 1));
  return {
    role,
    code: normaliseCode([...attributes, ...tokens]),
    names: listNames(tokens),
    literals: listLiterals(tokens.slice(assignment + 1)),
    defines: findDefinedName(node, tokens, role),
    isConstant,
    hasNoEffect: isConstant && assignment < 0,
    expected: role === "assertion" ? listExpectedValues(tokens) : [],
  };
}

function classifyStatement(node: SyntaxNode, tokens: SyntaxNode[], language: LanguageSyntax): StatementRole {
  if (!language.blocks.includes(node.parent?.type ?? "")) return "row";
  if (language.imports.includes(node.type) || /^(const|let|var)\b[^=]*=\s*require\(/.test(node.text)) return "import";
  if (language.declaresTests(node)) return "test";
  if (language.assertion.test(node.text)) return "assertion";
  if (tokens.some(({ type }) => JUMP.test(type))) return "jump";
  return DEFINITION.test(node.type) || /^\w+\s*(:[^=\n]+)?=(?!=)/.test(node.text) ? "definition" : "other";
}

function findDefinedName(node: SyntaxNode, tokens: SyntaxNode[], role: StatementRole): string | undefined {
  if (role !== "definition" && role !== "test") return undefined;

  const inner = node.child("definition") ?? node.child("declaration") ?? node;
  return inner.child("name")?.text ?? (role === "test" ? undefined : listNames(tokens)[0]);
}

/** The literals that an assertion compares with. Arguments to the code under test and format strings are left out. */
function listExpectedValues(tokens: SyntaxNode[]): string[] {
  const ownDepth = /^(assert|if)$/.test(tokens[0]?.type ?? "") ? 0 : 1;
  const expected: string[] = [];
  let depth = 0;

  for (const token of tokens) {
    if (token.type === "(") depth++;
    else if (token.type === ")") depth--;
    else if (depth <= ownDepth && isLiteral(token) && !/[%{]/.test(token.text)) expected.push(literalValue(token));
  }
  return expected;
}
