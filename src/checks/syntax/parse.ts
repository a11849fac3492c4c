import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { withSyntaxTree } from "./grammars.ts";
import { SyntaxNode } from "./node.ts";

/** Returns undefined if the parser ran out of time. Syntax errors become nodes of the type `ERROR`. */
export function parseSyntaxTree(grammar: string, source: string): Promise<SyntaxNode | undefined> {
  return withSyntaxTree(grammar, source, (tree) => {
    const cursor = tree.walk();
    try {
      return copyTree(cursor, source);
    } finally {
      cursor.delete();
    }
  });
}

function copyTree(cursor: TreeSitter.TreeCursor, source: string): SyntaxNode {
  function current(parent?: SyntaxNode): SyntaxNode {
    const node = new SyntaxNode(source, parent);
    node.type = cursor.nodeType;
    node.field = cursor.currentFieldName;
    node.isNamed = cursor.nodeIsNamed;
    node.start = cursor.startIndex;
    node.end = cursor.endIndex;
    return node;
  }

  let node = current();
  for (;;) {
    if (cursor.gotoFirstChild()) {
      node = current(node);
      continue;
    }
    while (!cursor.gotoNextSibling()) {
      if (!node.parent) return node;
      cursor.gotoParent();
      node = node.parent;
    }
    node = current(node.parent);
  }
}
