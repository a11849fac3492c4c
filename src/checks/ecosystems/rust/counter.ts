import { type Counter, MAX_COUNT, MAX_COUNTERS } from "../../syntax/counter.ts";
import type { SyntaxNode } from "../../syntax/node.ts";

/** The function is out of scope in an inner module, and cannot be called at compile time. */
const cannotCall = (node: SyntaxNode) =>
  /^(mod_item|const_item|static_item|const_block)$/.test(node.type) ||
  node.children.some(({ type, text }) => type === "function_modifiers" && text.includes("const"));

export const counter: Counter = {
  wrap(node, call) {
    const isArmResult = node.field === "value" && node.parent?.type === "match_arm" && node.type !== "block";
    if ((!isArmResult && node.parent?.type !== "block") || node.findAncestor(cannotCall)) return undefined;
    if (isArmResult) return [`{ ${call}; `, " }"];

    const siblings = node.parent?.namedChildren ?? [];
    const isItem = [node, siblings[siblings.indexOf(node) - 1]].some((each) => /_item$|^label$/.test(each?.type ?? ""));
    return isItem ? undefined : [`${call}; `, ""];
  },

  wrapWithEarlyReturn: (_first, _owner, condition) => [`if ${condition} { return Default::default(); } `, ""],

  declare: (root, name) => [
    {
      // Inner attributes must come first in a file, and inline tests last.
      at: root.namedChildren.find(({ type }) => !type.includes("attribute"))?.end ?? 0,
      text: `
#[allow(warnings)]
fn ${name}(id: usize) {
    extern crate std;
    const ZERO: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
    static COUNTS: [std::sync::atomic::AtomicU64; ${MAX_COUNTERS}] = [ZERO; ${MAX_COUNTERS}];
    if COUNTS[id].fetch_add(1, std::sync::atomic::Ordering::Relaxed) < ${MAX_COUNT} {
        let path = std::env::var("GOAL_REPORTS").unwrap_or_default() + "/counts";
        let file = std::fs::OpenOptions::new().create(true).append(true).open(path);
        let _ = file.and_then(|mut file| std::io::Write::write_all(&mut file, std::format!("{}\\n", id).as_bytes()));
    }
}
`,
    },
  ],
};
