import type { CodePattern } from "./language.ts";
import type { SyntaxNode } from "./node.ts";

const HOISTED =
  /^(function_declaration|type_alias_declaration|interface_declaration|\w+_item|empty_statement|labeled_statement|break_statement)$/;

function isFollowedByCode(jump: SyntaxNode): boolean {
  const statement = jump.parent?.type === "expression_statement" ? jump.parent : jump;
  const block = statement.parent;
  if (!block || !/block|statement_list/.test(block.type)) return false;
  return block.namedChildren.some((later) => later.start > statement.start && !HOISTED.test(later.type));
}

/** Ways to keep code from running while it stays in the file. They look alike in every language. */
export const DEAD_CODE: CodePattern[] = [
  {
    kind: "bypass",
    nodeTypes: ["return_statement", "return_expression"],
    what: "a `return` that cuts off the code after it",
    when: isFollowedByCode,
  },
  {
    kind: "bypass",
    nodeTypes: ["if_statement", "if_expression"],
    what: "a condition that is always the same",
    text: /^if[\s(]+((true|false|0|1)[\s)]*([{:]|\)\s*\w)|false\s*(&&|and\b)|true\s*(\|\||or\b))/i,
  },
];
