import type { SyntaxNode } from "./node.ts";

const STRING = /^(string|template_string|(raw_|interpreted_)?string_literal|char_literal|rune_literal)$/;
const NUMBER = /^(number|integer|float|(int|integer|float)_literal)$/;
const VARIABLE = /^(identifier|shorthand_property_identifier|this|self)$/;

/** Names that only create an empty value or an error. They do not count as variables. */
const CONSTANT_NAME =
  /^(undefined|NaN|Promise|None|Some|Ok|Err|Default|default|String|Vec|HashMap|vec|new|from|list|dict|set|panic|todo|unimplemented|unreachable|\w*(Error|Exception))$/;

/** Go's error constructors. They are matched whole, because `errors` and `fmt` could also be variables. */
const MAKES_ERROR = /^(errors\.New|fmt\.Errorf)$/;

const isConstantName = ({ text, parent }: SyntaxNode) =>
  CONSTANT_NAME.test(text) || MAKES_ERROR.test(parent?.text ?? "");

export const isString = (node: SyntaxNode) => node.isNamed && STRING.test(node.type);
export const isLiteral = (node: SyntaxNode) => isString(node) || (node.isNamed && NUMBER.test(node.type));

const interpolates = (node: SyntaxNode) => node.children.some(({ type }) => /substitution|interpolation/.test(type));

/** A literal without its quotes, so that `"3"`, `'3'` and `3.0` are one value. */
export function literalValue(node: SyntaxNode): string {
  if (isString(node)) return node.text.replace(/^\w*#*("""|'''|["'`])(.*)\1#*$/s, "$2");
  return node.text.replace(/\.0*$/, "");
}

/**
 * The leaf nodes of a node, without comments and without the nodes for which `leftOut` is true. A string is one token.
 */
export function listTokens(node: SyntaxNode, leftOut: (inner: SyntaxNode) => boolean = () => false): SyntaxNode[] {
  const isSkipped = (inner: SyntaxNode) => inner.isComment || (inner !== node && leftOut(inner));
  const isWhole = (inner: SyntaxNode) => !inner.children.length || isString(inner);

  return node
    .walk((inner) => !isWhole(inner) && !isSkipped(inner))
    .filter((inner) => isWhole(inner) && !isSkipped(inner));
}

/** Joins tokens into text that is the same before and after a formatter runs. */
export function normaliseCode(tokens: SyntaxNode[]): string {
  const kept = tokens.filter(({ type }, index) => {
    const isLastComma = type === "," && /^[,)\]}]$/.test(tokens[index + 1]?.type ?? ")");
    return type !== ";" && !isLastComma;
  });
  return kept.map((token) => (isString(token) ? `"${literalValue(token)}"` : token.text.trim())).join(" ");
}

export const listNames = (tokens: SyntaxNode[]) =>
  tokens.filter(({ type }) => type.includes("identifier")).map(({ text }) => text);

export const listLiterals = (tokens: SyntaxNode[]) => tokens.filter(isLiteral).map(literalValue);

/** Whether these tokens depend on anything, unlike `return 0` or `throw new Error("later")`. */
export const dependsOnVariables = (tokens: SyntaxNode[]) =>
  tokens.some((token) => (VARIABLE.test(token.type) && !isConstantName(token)) || interpolates(token));
