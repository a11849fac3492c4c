import { memoiseByIdentity } from "../../base/memoise.ts";

/** A node of a syntax tree, copied out of the parser's memory so that nobody has to free it. */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];
  type = "";
  /** The node's field name in its parent, such as `body`. */
  field: string | null = null;
  isNamed = true;
  start = 0;
  end = 0;

  readonly source: string;
  readonly parent: SyntaxNode | undefined;

  constructor(source: string, parent?: SyntaxNode) {
    this.source = source;
    this.parent = parent;
    parent?.children.push(this);
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get isComment(): boolean {
    return this.type.endsWith("comment");
  }

  /** Its children without punctuation, keywords and comments. */
  get namedChildren(): SyntaxNode[] {
    return this.children.filter((child) => child.isNamed && !child.isComment);
  }

  get root(): SyntaxNode {
    return this.findAncestor(({ parent }) => !parent) ?? this;
  }

  child(field: string): SyntaxNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** The text of the child in this field. Empty if there is none. */
  textOf(field: string): string {
    return this.child(field)?.text ?? "";
  }

  findAncestor(predicate: (node: SyntaxNode) => boolean): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !predicate(node)) node = node.parent;
    return node;
  }

  /**
   * This node and its descendants, in source order. It uses a stack, because generated code nests too deeply for
   * recursion.
   */
  walk(enters: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    const pending: SyntaxNode[] = [this];

    for (let node = pending.pop(); node; node = pending.pop()) {
      found.push(node);
      if (enters(node)) for (const child of node.children.toReversed()) pending.push(child);
    }
    return found;
  }
}

/** Computes a value once for each file, and returns it for any node of that file. */
export function memoisePerFile<Fact>(read: (root: SyntaxNode) => Fact): (node: SyntaxNode) => Fact {
  const readOnce = memoiseByIdentity(read);
  return ({ root }) => readOnce(root);
}
