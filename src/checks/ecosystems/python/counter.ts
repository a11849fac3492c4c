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
      text: `def ${name}(id, state={}, os=__import__("os"), folder=__import__("os").environ.get("GOAL_REPORTS")):
    state[id] = state.get(id, 0) + 1
    if folder and state[id] <= ${MAX_COUNT}:
        if "file" not in state:
            state["file"] = os.open(folder + "/counts", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(state["file"], b"%d\\n" % id)
`,
    },
  ],
};
