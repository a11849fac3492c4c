import { type Counter, MAX_COUNT } from "../../syntax/counter.ts";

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

  // The function is valid as JavaScript and as strict TypeScript, in any module format.
  declare: (root, name) => [
    {
      at: root.source.length,
      text: `
function ${name}(id = 0) {
  const all = Object(globalThis);
  const state = all.goalCounts || (all.goalCounts = {});
  state[id] = (state[id] || 0) + 1;
  if (state[id] > ${MAX_COUNT}) return;
  try {
    const fs = state.fs || (state.fs = all.process.getBuiltinModule("fs"));
    fs.writeSync(state.file || (state.file = fs.openSync(all.process.env.GOAL_REPORTS + "/counts", "a")), id + "\\n");
  } catch {}
}
`,
    },
  ],
};
