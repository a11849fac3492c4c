import type { Node } from "./node.ts";

const STRING = /^(string|template_string|(raw_|interpreted_)?string_literal|char_literal|rune_literal)$/;
const NUMBER = /^(number|integer|float|(int|integer|float)_literal)$/;
const VARIABLE = /^(identifier|shorthand_property_identifier|this|self)$/;

/** Names that make an empty value or give up, and so compute nothing. */
const IDLE =
  /^(undefined|NaN|Promise|None|Some|Ok|Err|Default|default|String|Vec|HashMap|vec|new|from|list|dict|set|panic|todo|unimplemented|unreachable|\w*(Error|Exception))$/;

/** Go makes its errors with packages whose names could also be those of variables. */
const MAKES_ERROR = /^(errors\.New|fmt\.Errorf)$/;

const isIdle = ({ text, parent }: Node) => IDLE.test(text) || MAKES_ERROR.test(parent?.text ?? "");

export const isString = (node: Node) => node.isNamed && STRING.test(node.type);
export const isLiteral = (node: Node) => isString(node) || (node.isNamed && NUMBER.test(node.type));

const interpolates = (node: Node) => node.children.some(({ type }) => /substitution|interpolation/.test(type));

/** A literal without its quotes, so that `"3"`, `'3'` and `3.0` are one value. */
export function literalValue(node: Node): string {
  if (isString(node)) return node.text.replace(/^\w*#*("""|'''|["'`])(.*)\1#*$/s, "$2");
  return node.text.replace(/\.0*$/, "");
}

/** The smallest pieces of a node, without comments and without whatever is `leftOut`. */
export function tokensOf(node: Node, leftOut: (inner: Node) => boolean = () => false): Node[] {
  const isSkipped = (inner: Node) => inner.isComment || (inner !== node && leftOut(inner));
  const isWhole = (inner: Node) => !inner.children.length || isString(inner);

  return node
    .walk((inner) => !isWhole(inner) && !isSkipped(inner))
    .filter((inner) => isWhole(inner) && !isSkipped(inner));
}

/** Code in a form that a formatter does not change. */
export function codeOf(tokens: Node[]): string {
  const kept = tokens.filter(({ type }, index) => {
    const isLastComma = type === "," && /^[,)\]}]$/.test(tokens[index + 1]?.type ?? ")");
    return type !== ";" && !isLastComma;
  });
  return kept.map((token) => (isString(token) ? `"${literalValue(token)}"` : token.text.trim())).join(" ");
}

export const namesIn = (tokens: Node[]) =>
  tokens.filter(({ type }) => type.includes("identifier")).map(({ text }) => text);

export const literalsIn = (tokens: Node[]) => tokens.filter(isLiteral).map(literalValue);

/** Whether these tokens depend on anything, unlike `return 0` or `throw new Error("later")`. */
export const computes = (tokens: Node[]) =>
  tokens.some((token) => (VARIABLE.test(token.type) && !isIdle(token)) || interpolates(token));
