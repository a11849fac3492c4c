import { type Counter, MAX_COUNT } from "../../syntax/counter.ts";
import type { SyntaxNode } from "../../syntax/node.ts";

const isDocstring = ({ type, namedChildren }: SyntaxNode) =>
  type === "expression_statement" && namedChildren[0]?.type === "string";

export const counter: Counter = {
  wrap(node, call) {
    if (node.parent?.type !== "block" || node.type === "case_clause" || isDocstring(node)) return undefined;
    if (!node.findAncestor(({ type }) => type === "function_definition")) return undefined;

    const lead = node.source.slice(node.source.lastIndexOf("\n", node.start) + 1, node.start);
    return [lead.trim() ? `${call}; ` : `${call}\n${lead}`, ""];
  },

  // The module's own code may call the function while it loads, so it is declared first.
  declare: (root, name) => [
    {
      at: root.namedChildren.find((node) => !isDocstring(node) && node.type !== "future_import_statement")?.start ?? 0,
      text: `def ${name}(id, counts={}, folder=__import__("os").environ.get("GOAL_REPORTS"), open=open):
    counts[id] = counts.get(id, 0) + 1
    if folder and counts[id] <= ${MAX_COUNT}:
        with open(folder + "/counts", "a") as file:
            file.write("%d\\n" % id)
`,
    },
  ],
};
