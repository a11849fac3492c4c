// Compares two versions of a file node by node, and turns a changed node into a template.
import { diffArrays } from "diff";
import { indentAt, locate, type Node } from "./match.ts";

/** A node of the old version that differs from its counterpart. */
export interface ChangedNode {
  old: Node;
  now: Node;
  parent?: ChangedNode;
}

/** A change with a variable in place of each part that could be different elsewhere. */
export interface Template {
  pattern: string;
  replacement: string;
  /** The text of each variable, by its name as it is written in the pattern. */
  values: Record<string, string>;
}

const LIST = /argument|parameters$|parameter_list|block$|body$|declaration_list/;
/** A variable cannot stand for these, because they begin with a keyword or with punctuation. */
const FRAGMENT = /annotation|clause|initializer/;
const MAX_VARIABLES = 26;

export const identify = (node: Node) => `${locate(node).start} ${locate(node).end} ${node.kind()}`;

/** Returns every changed node by `identify`, and the innermost of them. */
export function diffTrees(oldRoot: Node, newRoot: Node) {
  const changed = new Map<string, ChangedNode>();
  const innermost: ChangedNode[] = [];

  function visit(pair: ChangedNode): void {
    changed.set(identify(pair.old), pair);
    const [before, after] = pair.old.kind() === pair.now.kind() ? [pair.old.children(), pair.now.children()] : [[], []];
    const parts = diffArrays(
      before.map((node) => node.text()),
      after.map((node) => node.text()),
    );
    let isInnermost = !before.length;

    for (let [index, oldAt, newAt] = [0, 0, 0]; index < parts.length; index++) {
      const { added, removed, count = 0 } = parts[index] ?? {};
      const addedCount = added ? count : removed && parts[index + 1]?.added ? (parts[++index]?.count ?? 0) : 0;
      const [olds, news] = [before.slice(oldAt, oldAt + (removed ? count : 0)), after.slice(newAt, newAt + addedCount)];
      oldAt += added ? 0 : count;
      newAt += added || removed ? addedCount : count;

      // Where something was also added or removed, the nodes are paired in order by their kind.
      const isSameCount = olds.length === news.length;
      isInnermost ||= !isSameCount;
      for (const old of olds) {
        const at = isSameCount ? 0 : news.findIndex((node) => node.kind() === old.kind());
        const now = at < 0 ? undefined : news.splice(0, at + 1).at(-1);
        if (now && old.isNamed()) visit({ old, now, parent: pair });
        else isInnermost = true;
      }
    }
    if (isInnermost) innermost.push(pair);
  }
  visit({ old: oldRoot, now: newRoot });
  return { changed, innermost };
}

/** Undefined if the change has too many parts. */
export function toTemplate(
  { old, now }: ChangedNode,
  sources: { before: string; after: string },
): Template | undefined {
  const listParts = (node: Node): Node[] => [
    node,
    ...node
      .children()
      .filter((child) => child.isNamed())
      .flatMap(listParts),
  ];
  const kept = new Set(listParts(now).map((node) => node.text()));
  const variables = new Map<string, string>();

  /** The text that a variable would replace. For a list in brackets, that is what is between them. */
  function toSlot(node: Node) {
    const isList = LIST.test(String(node.kind())) && !/keyword/.test(String(node.kind()));
    const inset = Number(isList && /^[([{<]$/.test(node.child(0)?.text() ?? ""));
    const text = node.text().slice(inset, inset ? -1 : undefined);
    const start = locate(node).start + inset + (text.length - text.trimStart().length);
    return { start, end: start + text.trim().length, text: text.trim(), prefix: isList ? "$$$" : "$" };
  }

  function render(root: Node, source: string, isVariable: (node: Node) => boolean): string {
    const { start, end } = locate(root);
    const dedent = (text: string) => text.replaceAll("\r\n", "\n").replaceAll(`\n${indentAt(source, start)}`, "\n");
    let [result, copied] = ["", start];
    (function visit(node: Node): void {
      if (!node.isNamed()) return;
      if (FRAGMENT.test(String(node.kind())) || !isVariable(node)) {
        for (const child of node.children()) visit(child);
        return;
      }
      const slot = toSlot(node);
      if (!variables.has(slot.text)) variables.set(slot.text, slot.prefix + String.fromCharCode(65 + variables.size));
      result += dedent(source.slice(copied, slot.start)) + variables.get(slot.text);
      copied = slot.end;
    })(root);
    return result + dedent(source.slice(copied, end));
  }

  const pattern = render(old, sources.before, (node) => kept.has(node.text()) || !node.children().length);
  const replacement = render(now, sources.after, (node) => variables.has(toSlot(node).text));
  const values = Object.fromEntries([...variables].map(([text, name]) => [name, text]));
  return variables.size <= MAX_VARIABLES ? { pattern, replacement, values } : undefined;
}
