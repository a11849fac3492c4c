// Lists the small faults that can be planted in a file. Tree-sitter's grammars name most constructs alike, so one set of
// rules serves every language. A fault that does not compile is skipped later.
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { isString, listTokens } from "../../../../checks/syntax/tokens.ts";

export interface Mutation {
  node: SyntaxNode;
  replacement: string;
  /** The code whose tests would notice the fault. For a branch that is never taken, that is the branch. */
  witness: SyntaxNode;
  /** The fault matters only for some of the inputs that reach it, as with `<` for `<=`. */
  isSubtle: boolean;
}

/** The grammars of languages that run without a check of their types. */
export const INTERPRETED = /python|script|tsx|ruby|php/;

const OPERATOR_SWAPS: Record<string, string> = {
  ...{ "<": "<=", "<=": "<", ">": ">=", ">=": ">" },
  ...{ "==": "!=", "!=": "==", "===": "!==", "!==": "===" },
  ...{ "+": "-", "-": "+", "*": "/", "/": "*", "%": "*", "+=": "-=", "-=": "+=" },
};
const BOOLEAN_SWAPS: Record<string, string> = { true: "false", false: "true", True: "False", False: "True" };
const LOGICAL_OPERATOR = /^(&&|\|\||\?\?|and|or)$/;
const HAS_OPERATOR = /^(binary|comparison|augmented_assignment|compound_assignment|assignment_statement)/;
const CONDITIONAL = /^(if(_statement|_expression)?|elif_clause|(ternary|conditional)_expression)$/;
const REMOVABLE =
  /^(expression|throw|raise|break|continue|delete|assignment|inc|dec|defer)_statement$|^(call|assignment)$/;
const NOT_RUN = /^type$|type_(annotation|alias|arguments|parameters)|interface|import|include|attribute_item|^use_/;

const MAX_QUOTED_LENGTH = 100;

/** Returns the file's text with the mutation. With `isHarmless`, a space is put in the same place instead. */
export function applyMutation({ node, replacement }: Mutation, isHarmless = false): string {
  const { source, start, end } = node;
  if (!isHarmless) return source.slice(0, start) + replacement + source.slice(end);
  const at = listTokens(node)[0]?.end ?? end;
  return `${source.slice(0, at)} ${source.slice(at)}`;
}

export function describeMutation({ node, replacement }: Mutation): string {
  // Long code is left out and not cut, because half of a secret would not be recognised and masked.
  const quote = (code: string) => (code.length > MAX_QUOTED_LENGTH ? "some code" : `\`${code.replace(/\s+/g, " ")}\``);
  if (/^(;|pass)$/.test(replacement)) return `with ${quote(node.text)} removed`;
  return `with ${quote(node.text)} changed${replacement.length > MAX_QUOTED_LENGTH ? "" : ` to ${quote(replacement)}`}`;
}

/** `isSkipped` leaves out a node and everything in it. */
export function listMutations(root: SyntaxNode, grammar: string, isSkipped: (node: SyntaxNode) => boolean): Mutation[] {
  const isCode = (node: SyntaxNode) => !node.isComment && !NOT_RUN.test(node.type) && !isSkipped(node);
  return root
    .walk((node) => isCode(node) && !isString(node))
    .filter((node) => node.isNamed && isCode(node))
    .flatMap((node) => [
      ...forceCondition(node, grammar),
      ...listReplacements(node, grammar).map((replacement) => ({
        node,
        replacement,
        witness: node,
        isSubtle: isSubtle(node),
      })),
    ]);
}

const isSubtle = ({ type, children: [, operator] }: SyntaxNode) =>
  !type.endsWith("_statement") && !/^[=!]==?$|^[-+*/]=?$/.test(operator?.text ?? "");

/** The condition is kept in the code, because some compilers refuse a variable that is no longer used. */
function forceCondition(conditional: SyntaxNode, grammar: string): Mutation[] {
  if (!CONDITIONAL.test(conditional.type)) return [];
  // Python's `a if condition else b` has no field names.
  const node = conditional.child("condition") ?? conditional.namedChildren[1];
  if (!node || node.type.startsWith("let_")) return [];

  const taken = conditional.child("consequence") ?? conditional;
  const witness = /block|compound/.test(taken.type) ? firstStatement(taken) : taken;
  const [never, always] = grammar === "python" ? ["and False", "or True"] : ["&& false", "|| true"];
  const isEnclosed = /^(parenthesized_expression|condition_clause)$/.test(node.type);
  const force = (tail: string) => (isEnclosed ? `(${node.text} ${tail})` : `(${node.text}) ${tail}`);
  return [
    { node, replacement: force(never), witness, isSubtle: false },
    { node, replacement: force(always), witness: findOtherPath(conditional), isSubtle: false },
  ];
}

function firstStatement(block: SyntaxNode): SyntaxNode {
  const [first = block] = block.namedChildren;
  return first !== block && /block|statement_list/.test(first.type) ? firstStatement(first) : first;
}

/** What runs if a condition is false: the `else` branch, or the next statement. */
function findOtherPath(conditional: SyntaxNode): SyntaxNode {
  const other = conditional.child("alternative");
  if (other) return /else|block/.test(other.type) ? firstStatement(other) : other;

  const statement = conditional.parent?.type === "expression_statement" ? conditional.parent : conditional;
  const isInBlock = /block|statement_list/.test(statement.parent?.type ?? "");
  return (isInBlock && statement.parent?.namedChildren.find(({ start }) => start > statement.start)) || conditional;
}

function listReplacements(node: SyntaxNode, grammar: string): string[] {
  const { type, text, children, parent } = node;
  const isPython = grammar === "python";

  if (isString(node))
    return /["']$/.test(text) && !/char|rune/.test(type) ? [text.replace(/(["'])\1{2}$|.$/, "X$&")] : [];
  if (Object.hasOwn(BOOLEAN_SWAPS, text) && !parent?.type.includes("boolean_literal"))
    return [BOOLEAN_SWAPS[text] ?? ""];
  if (/number|int|float/.test(type) && /^\d{1,15}(\.\d+)?$/.test(text))
    return [text.replace(/^\d+/, (n) => `${+n + 1}`)];

  const [left, operator, right, ...more] = children.filter(({ isComment }) => !isComment);
  if (left && operator && right && !more.length) {
    if (LOGICAL_OPERATOR.test(operator.text)) return [left.text, right.text];
    const swapped = HAS_OPERATOR.test(type) && Object.hasOwn(OPERATOR_SWAPS, operator.text);
    if (swapped) return [`${left.text} ${OPERATOR_SWAPS[operator.text]} ${right.text}`];
  }

  if (type === "return_statement" && node.namedChildren.length && /python|script|tsx/.test(grammar)) return ["return;"];
  if (node.field === "body" && parent?.type === "arrow_function" && type !== "statement_block") return ["undefined"];
  const isStatement = type.endsWith("_statement") || parent?.type === "body_statement";
  if (isStatement && REMOVABLE.test(type) && !CONDITIONAL.test(left?.type ?? "")) return [isPython ? "pass" : ";"];

  // A call's operand seldom has the type of its result, so this fault would not compile in other languages.
  const isCall = /^call(_expression)?$/.test(type) && parent?.type !== "expression_statement";
  const operand = isCall && INTERPRETED.test(grammar) && findOperand(node);
  return operand ? [operand.text] : [];
}

/** What a call works on, so that the call can be left out: `text` in `text.trim()`, and `n` in `Math.abs(n)`. */
function findOperand(call: SyntaxNode): SyntaxNode | undefined {
  const callee = call.child("function");
  const receiver = /member|attribute|field|selector/.test(callee?.type ?? "") ? callee?.namedChildren[0] : undefined;
  const [input, ...more] = call.child("arguments")?.namedChildren ?? [];
  return input && !more.length && !receiver?.children.length ? input : receiver;
}
