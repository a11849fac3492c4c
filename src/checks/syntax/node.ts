/** A node of a syntax tree, copied out of the parser's memory so that nobody has to free it. */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];
  type = "";
  /** The part that it plays in its parent, such as `body`. */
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

  child(field: string): SyntaxNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** Empty where there is no such child. */
  textOf(field: string): string {
    return this.child(field)?.text ?? "";
  }

  /** The nearest node around this one that fits. */
  findAncestor(predicate: (node: SyntaxNode) => boolean): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !predicate(node)) node = node.parent;
    return node;
  }

  /** This node and those within it, in the order of the text. Generated code nests too deeply for recursion. */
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

/** Reads something off a whole file once, however many of its nodes ask. */
export function memoisePerFile<Fact>(read: (root: SyntaxNode) => Fact): (node: SyntaxNode) => Fact {
  const facts = new WeakMap<SyntaxNode, Fact>();
  return (node) => {
    const root = node.findAncestor(({ parent }) => !parent) ?? node;
    const fact = facts.get(root) ?? read(root);
    facts.set(root, fact);
    return fact;
  };
}
