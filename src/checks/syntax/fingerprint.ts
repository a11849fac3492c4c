import type { SyntaxNode } from "./node.ts";
import { parseSyntaxTree } from "./parse.ts";

/** White space inside these is part of their value, so they are compared as text. */
const VERBATIM = /string|^(regex|char_literal|rune_literal|jsx_element|jsx_self_closing_element)$/;
const CLOSING = /^[)\]}]$/;

interface FingerprintRules {
  /** Nodes that have no effect on the running code. Comments are erased unless they match `directive`. */
  isErased?(node: SyntaxNode): boolean;
  /** Matches the comments that a compiler, a bundler or a test runner acts on. */
  directive: RegExp;
  /** Whether `'a'` and `"a"` are the same value, and parentheses only group. */
  isScript?: boolean;
}

/** Parses source, or returns undefined if it has a syntax error. */
export async function parseWithoutErrors(grammar: string, source: string): Promise<SyntaxNode | undefined> {
  const root = await parseSyntaxTree(grammar, source);
  // The parser recovers from a missing token by inserting an empty one.
  const isError = ({ type, start, end, isNamed }: SyntaxNode) => type === "ERROR" || (!isNamed && start === end);
  return root?.walk().some(isError) ? undefined : root;
}

/** Lists a syntax tree in a way that comments and formatting do not affect. Equal lists mean equal code. */
export function fingerprintSyntax(root: SyntaxNode, { isErased, directive, isScript }: FingerprintRules): string[] {
  const parts: string[] = [];
  const pending: (SyntaxNode | string)[] = [root];

  for (let node = pending.pop(); node; node = pending.pop()) {
    if (typeof node === "string") parts.push(node);
    else if (node.isComment) parts.push(...(directive.test(node.text) ? [node.text.trim()] : []));
    else if (isErased?.(node) || isOptionalComma(node)) continue;
    else if (node.isNamed && VERBATIM.test(node.type)) parts.push(isScript ? withOneQuote(node.text) : node.text);
    else if (!node.children.length && node.parent) parts.push(node.text);
    else if (isScript && isOnlyGrouping(node)) pending.push(...node.children.slice(1, -1).reverse());
    else for (const part of ["</>", ...node.children.toReversed(), `<${node.type}>`]) pending.push(part);
  }
  return parts;
}

const withOneQuote = (text: string) => text.replace(/^(\w*)'([^'"]*)'$/, '$1"$2"');

/** A formatter adds a comma after a list's last item. In `x[a,]`, `(a,)` and `[,]` it has a meaning. */
function isOptionalComma(node: SyntaxNode): boolean {
  if (node.type !== "," || /subscript|tuple|token_tree/.test(node.parent?.type ?? "")) return false;
  // Only the end of the list is looked at, because a list can have many thousands of items.
  const siblings = node.parent?.children.slice(-5).filter(({ isComment }) => !isComment) ?? [];
  return siblings.at(-2) === node && CLOSING.test(siblings.at(-1)?.type ?? "") && Boolean(siblings.at(-3)?.isNamed);
}

/** `(a?.b).c` differs from `a?.b.c`, and `("use strict")` is not a directive. */
const isOnlyGrouping = ({ type, text, parent }: SyntaxNode) =>
  type === "parenthesized_expression" && !text.includes("?.") && parent?.type !== "expression_statement";

/** For a language in which only comments and formatting have no effect. */
export async function fingerprintWithoutComments(grammar: string, text: string, directive: RegExp) {
  const root = await parseWithoutErrors(grammar, text);
  return root && fingerprintSyntax(root, { directive });
}
