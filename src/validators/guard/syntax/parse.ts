import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";
import { Node } from "./node.ts";

const require = createRequire(import.meta.url);
const PACKAGE = "@vscode/tree-sitter-wasm";

/** Recovering from syntax errors can take the parser minutes on a text that is not in its language. */
const LONGEST_PARSE_MS = 10_000;

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers = new Map<string, Promise<TreeSitter.Parser>>();

async function loadParser(grammar: string): Promise<TreeSitter.Parser> {
  runtime ??= (async () => {
    const loaded: typeof TreeSitter = require(PACKAGE);
    await loaded.Parser.init();
    return loaded;
  })();

  const { Language, Parser } = await runtime;
  const language = await Language.load(require.resolve(`${PACKAGE}/wasm/tree-sitter-${grammar}.wasm`));
  return new Parser().setLanguage(language);
}

/** Undefined if the parser ran out of time. What it could not make sense of is in nodes of the type `ERROR`. */
export async function parse(grammar: string, source: string): Promise<Node | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;

  const deadline = performance.now() + LONGEST_PARSE_MS;
  parser.reset();
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return undefined;

  const cursor = tree.walk();
  try {
    return copy(cursor, source);
  } finally {
    cursor.delete();
    tree.delete();
  }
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
