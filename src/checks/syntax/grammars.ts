import { createRequire } from "node:module";
import type * as TreeSitter from "@vscode/tree-sitter-wasm";

const require = createRequire(import.meta.url);
const PACKAGE = "@vscode/tree-sitter-wasm";

/** Recovering from syntax errors can take the parser minutes on a text that is not in its language. */
const MAX_PARSE_MS = 10_000;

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

/** Parses source, passes the tree to `read`, and then frees it. Returns undefined if the parser ran out of time. */
export async function withSyntaxTree<Result>(
  grammar: string,
  source: string,
  read: (tree: TreeSitter.Tree) => Result,
): Promise<Result | undefined> {
  const loading = parsers.get(grammar) ?? loadParser(grammar);
  parsers.set(grammar, loading);
  const parser = await loading;

  const deadline = performance.now() + MAX_PARSE_MS;
  parser.reset();
  const tree = parser.parse(source, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) return undefined;
  try {
    return read(tree);
  } finally {
    tree.delete();
  }
}
