import type { Node } from "@vscode/tree-sitter-wasm";
import { withTree } from "../syntax/grammars.ts";

/** `set -e` alone goes on after a failure of `a && b` or `! a`. */
const EXIT_ON_FAILURE = "case $? in 0) ;; *) exit ;; esac; ";
const READS_STATUS = /\$\{?(\?|PIPESTATUS)/;
/** These only pass output on, so their status says nothing. After `| grep`, the last status is the one that is meant. */
const OUTPUT_FILTER = /^(tee|cat|head|tail|sed|sort|uniq|cut|tr)(\s|$)/;

/** Commands to run along the way, if the script has several. */
interface Marks {
  beforeFirst: string;
  beforeLast: string;
}

type Insertion = [index: number, text: string];

/**
 * Rewrites a shell script so that it fails at the first command that fails. A command is exempt when the script handles
 * its status: with `||`, in a condition, or by reading `$?` next. `set +e` leaves the whole script as it is.
 */
export async function strictScript(script: string, marks?: Marks): Promise<string> {
  if (!/[\n;|]/.test(script.trim()) || /^\s*set \+e\b/m.test(script)) return script;

  const insertions = await withTree("bash", script, ({ rootNode }) =>
    rootNode.hasError ? [] : insertionsFor(childrenOf(rootNode), marks),
  );
  const rewritten = (insertions ?? []).reduceRight(
    (text, [index, added]) => text.slice(0, index) + added + text.slice(index),
    script,
  );
  // This reaches the bodies of loops and conditions.
  return READS_STATUS.test(script) ? rewritten : `set -e; ${rewritten}`;
}

const childrenOf = (node: Node) =>
  node.namedChildren.flatMap((child) => (child && child.type !== "comment" ? child : []));

/** In the order of the text. */
function insertionsFor(statements: Node[], marks: Marks | undefined): Insertion[] {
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
    return [[statement.startIndex, prefix], ...wrappers];
  });
}

/** Pipelines such as `npm test | tee log`, whose status should be that of the first command. */
function filteredPipelines(node: Node): Node[] {
  const children = childrenOf(node);
  if (node.type === "list" || node.type === "redirected_statement") return children.flatMap(filteredPipelines);
  if (node.type !== "pipeline" || /^!|<</.test(node.text)) return [];
  return children.slice(1).every(({ text }) => OUTPUT_FILTER.test(text)) ? [node] : [];
}
