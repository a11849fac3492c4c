import { type Counter, MAX_COUNT, MAX_KIND_SAMPLE } from "../../syntax/counter.ts";
import type { SyntaxNode } from "../../syntax/node.ts";

const isDocstring = ({ type, namedChildren }: SyntaxNode) =>
  type === "expression_statement" && namedChildren[0]?.type === "string";

/** The text before a node on its line. */
const leadOf = ({ source, start }: SyntaxNode) => source.slice(source.lastIndexOf("\n", start) + 1, start);

export const counter: Counter = {
  wrap(node, call) {
    if (node.parent?.type !== "block" || node.type === "case_clause" || isDocstring(node)) return undefined;
    if (!node.findAncestor(({ type }) => type === "function_definition")) return undefined;

    const lead = leadOf(node);
    return [lead.trim() ? `${call}; ` : `${call}\n${lead}`, ""];
  },

  list: (names) => `[${names.join(", ")}]`,

  wrapWithEarlyReturn: (first, _, condition) =>
    leadOf(first).trim() ? undefined : [`if ${condition}: return\n${leadOf(first)}`, ""],

  // The module's own code may call the function while it loads, so it is declared first. It takes what it needs from
  // `builtins`, because the module may define names such as `type` itself.
  declare: (root, name) => [
    {
      at: root.namedChildren.find((node) => !isDocstring(node) && node.type !== "future_import_statement")?.start ?? 0,
      text: `def ${name}(id, values=(), state={}, b=__import__("builtins"), os=__import__("os"), folder=__import__("os").environ.get("GOAL_REPORTS")):
    key = id if not values else "%d" % id
    for value in values:
        of = b.type(value)
        kind = of.__name__
        if value is None or of is b.bool:
            kind = b.repr(value)
        elif of is b.int or of is b.float:
            kind = ("negative " if value < 0 else "" if value else "zero ") + kind
        elif of is b.str and value:
            kind += ":" + "".join(b.sorted({c if c <= "~" else "u" for c in b.set(value[:${MAX_KIND_SAMPLE}]) if c > "~" or c >= " " and not c.isalnum()}))
        elif of.__module__ == "builtins" and kind in ("str", "bytes", "list", "tuple", "dict", "set"):
            kind = ("empty ", "one-item ", "")[b.min(b.len(value), 2)] + kind
        key += "\\t" + kind
    state[key] = state.get(key, 0) + 1
    if folder and state[key] <= (1 if values else ${MAX_COUNT}):
        if "file" not in state:
            state["file"] = os.open(folder + "/counts", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        os.write(state["file"], ("%s\\n" % key).encode())
    return key
`,
    },
  ],
};
