import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { withTree } from "../../../syntax/grammars.ts";
import { Node } from "./node.ts";

/** Undefined if the parser ran out of time. What it could not make sense of is in nodes of the type `ERROR`. */
export function parse(grammar: string, source: string): Promise<Node | undefined> {
  return withTree(grammar, source, (tree) => {
    const cursor = tree.walk();
    try {
      return copy(cursor, source);
    } finally {
      cursor.delete();
    }
  });
}

function copy(cursor: TreeSitter.TreeCursor, source: string): Node {
  function current(parent?: Node): Node {
    const node = new Node(source, parent);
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
