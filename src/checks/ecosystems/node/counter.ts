import { type Counter, MAX_COUNT, MAX_KIND_SAMPLE } from "../../syntax/counter.ts";

const HAS_STATEMENTS = /^(statement_block|switch_case|switch_default)$/;
/** Nothing may come before a directive such as "use strict", or before the call of a parent's constructor. */
const MUST_BE_FIRST = /^(["']|super\()/;

export const counter: Counter = {
  wrap({ type, field, parent, text }, call) {
    const isStatement = /_(statement|declaration)$/.test(type) && !MUST_BE_FIRST.test(text);
    if (isStatement && HAS_STATEMENTS.test(parent?.type ?? "")) return [`${call}; `, ""];
    if (isStatement && (field === "consequence" || parent?.type === "else_clause")) return [`{ ${call}; `, " }"];

    const isArrowResult = field === "body" && parent?.type === "arrow_function" && type !== "statement_block";
    const isBranch = parent?.type === "ternary_expression" && /^(consequence|alternative)$/.test(field ?? "");
    return isArrowResult || isBranch ? [`(${call}, `, ")"] : undefined;
  },

  list: (names) => `[${names.join(", ")}]`,

  // `Object().none` is undefined, but its type fits any function.
  wrapWithEarlyReturn: ({ parent }, owner, condition) =>
    parent === owner ? [`(${condition} ? Object().none : `, ")"] : [`if (${condition}) return Object().none; `, ""],

  // The function is valid as JavaScript and as strict TypeScript, in any module format. It adds no global
  // variable, because some test runners fail a test for that.
  declare: (root, name) => [
    {
      at: root.source.length,
      text: `
function ${name}(id = 0, values = Object([])) {
  const host = Object(Object(globalThis).process);
  const state = host.goalCounts || (host.goalCounts = {});
  let key = String(id);
  try {
    for (let at = 0; at < values.length; at++) {
      const value = values[at];
      let kind = String(typeof value);
      if (value === null || kind === "boolean") kind = String(value);
      else if (kind === "number") kind = (value < 0 ? "negative " : value ? "" : "zero ") + (value % 1 ? "fraction" : kind);
      else if (value === "") kind = "empty string";
      else if (kind === "string") {
        const marks = value.slice(0, ${MAX_KIND_SAMPLE}).replace(/[a-z0-9\\0-\\x1f]/gi, "").replace(/[^ -~]/g, "u");
        kind = "string:" + marks.split("").sort().join("").replace(/(.)\\1+/g, "$1");
      } else if (Array.isArray(value)) kind = (["empty ", "one-item "][value.length] || "") + "Array";
      else if (kind === "object") kind = Object(Object(Object.getPrototypeOf(value)).constructor).name || kind;
      key += "\\t" + kind;
    }
    state[key] = (state[key] || 0) + 1;
    if (state[key] > (values.length ? 1 : ${MAX_COUNT})) return key;
    const fs = state.fs || (state.fs = host.getBuiltinModule("fs"));
    fs.writeSync(state.file || (state.file = fs.openSync(host.env.GOAL_REPORTS + "/counts", "a")), key + "\\n");
  } catch {}
  return key;
}
`,
    },
  ],
};
