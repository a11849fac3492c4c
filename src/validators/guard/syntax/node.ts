/** A node of a syntax tree, copied out of the parser's memory so that nobody has to free it. */
export class Node {
  readonly children: Node[] = [];
  type = "";
  /** The part that it plays in its parent, such as `body`. */
  field: string | null = null;
  isNamed = true;
  start = 0;
  end = 0;

  readonly source: string;
  readonly parent: Node | undefined;

  constructor(source: string, parent?: Node) {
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
  get parts(): Node[] {
    return this.children.filter((child) => child.isNamed && !child.isComment);
  }

  child(field: string): Node | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** Empty where there is no such child. */
  textOf(field: string): string {
    return this.child(field)?.text ?? "";
  }

  /** The nearest node around this one that fits. */
  around(fits: (node: Node) => boolean): Node | undefined {
    let node = this.parent;
    while (node && !fits(node)) node = node.parent;
    return node;
  }

  /** This node and those within it, in the order of the text. Generated code nests too deeply for recursion. */
  walk(enters: (node: Node) => boolean = () => true): Node[] {
    const found: Node[] = [];
    const pending: Node[] = [this];

    for (let node = pending.pop(); node; node = pending.pop()) {
      found.push(node);
      if (enters(node)) for (const child of node.children.toReversed()) pending.push(child);
    }
    return found;
  }
}

/** Reads something off a whole file once, however many of its nodes ask. */
export function perFile<Fact>(read: (root: Node) => Fact): (node: Node) => Fact {
  const facts = new WeakMap<Node, Fact>();
  return (node) => {
    const root = node.around(({ parent }) => !parent) ?? node;
    const fact = facts.get(root) ?? read(root);
    facts.set(root, fact);
    return fact;
  };
}
