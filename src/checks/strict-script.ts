import type { Node } from "@vscode/tree-sitter-wasm";
import { withSyntaxTree } from "./syntax/grammars.ts";

/** `set -e` alone goes on after a failure of `a && b` or `! a`. */
const EXIT_ON_FAILURE = "case $? in 0) ;; *) exit ;; esac; ";
const READS_STATUS = /\$\{?(\?|PIPESTATUS)/;
/**
 * These programs only pass output on, so their exit status says nothing. `grep` is not listed, because its status is
 * meant.
 */
const OUTPUT_FILTER = /^(tee|cat|head|tail|sed|sort|uniq|cut|tr)(\s|$)/;
/** `grep` exits with 1 when nothing matches. In `count=$(grep -c TODO notes.txt)` that is not a failure. */
const SEARCH = /^(git grep|[ef]?grep|rg)\s/;
const ALLOW_NO_MATCH = " || [ $? = 1 ]";

/** Commands to insert before the first and the last command of a script that has several. */
interface ProgressMarks {
  beforeFirst: string;
  beforeLast: string;
}

type Insertion = [index: number, text: string];

/**
 * Rewrites a shell script so that it fails at the first command that fails. A command is exempt when the script handles
 * its status: with `||`, in a condition, or by reading `$?` next. `set +e` leaves the whole script as it is.
 */
export async function makeScriptStrict(script: string, marks?: ProgressMarks): Promise<string> {
  if (!/[\n;|]/.test(script.trim()) || /^\s*set \+e\b/m.test(script)) return script;

  const insertions = await withSyntaxTree("bash", script, ({ rootNode }) =>
    rootNode.hasError ? [] : planInsertions(childrenOf(rootNode), marks),
  );
  const rewritten = (insertions ?? []).reduceRight(
    (text, [index, added]) => text.slice(0, index) + added + text.slice(index),
    script,
  );
  // `set -e` also covers the bodies of loops and conditions.
  return READS_STATUS.test(script) ? rewritten : `set -e; ${rewritten}`;
}

const childrenOf = (node: Node) =>
  node.namedChildren.flatMap((child) => (child && child.type !== "comment" ? child : []));

/** Returns the insertions in the order of their positions. */
function planInsertions(statements: Node[], marks: ProgressMarks | undefined): Insertion[] {
  const guarded = statements.filter((statement, index) => index > 0 && !READS_STATUS.test(statement.text));

  return statements.flatMap((statement, index): Insertion[] => {
    let prefix = guarded.includes(statement) ? EXIT_ON_FAILURE : "";
    if (marks && guarded.length && index === 0) prefix += `${marks.beforeFirst}; `;
    if (marks && statement === guarded.at(-1)) prefix += `${marks.beforeLast}; `;

    const pipes = /PIPESTATUS/.test(statements[index + 1]?.text ?? "") ? [] : filteredPipelines(statement);
    const wrappers = pipes.flatMap(({ startIndex, endIndex }): Insertion[] => [
      [startIndex, "(set -o pipefail; "],
      [endIndex, ")"],
    ]);
    const isChecked = guarded.some((each) => each === statements[index + 1]);
    const suffix = isChecked && storesSearch(statement) ? ALLOW_NO_MATCH : "";
    return [[statement.startIndex, prefix], ...wrappers, [statement.endIndex, suffix]];
  });
}

/** Whether a statement assigns the output of a search, or of a pipe that ends in one. */
function storesSearch(statement: Node): boolean {
  if (statement.type !== "variable_assignment") return false;

  const substitution = statement.descendantsOfType("command_substitution")[0];
  const [body, ...more] = substitution ? childrenOf(substitution) : [];
  const last = body?.type === "pipeline" ? childrenOf(body).at(-1) : body;
  return !more.length && last?.type !== "list" && SEARCH.test(last?.text ?? "");
}

/** Pipelines such as `npm test | tee log`, whose status should be that of the first command. */
function filteredPipelines(node: Node): Node[] {
  const children = childrenOf(node);
  if (node.type === "list" || node.type === "redirected_statement") return children.flatMap(filteredPipelines);
  if (node.type !== "pipeline" || /^!|<</.test(node.text)) return [];
  return children.slice(1).every(({ text }) => OUTPUT_FILTER.test(text)) ? [node] : [];
}
