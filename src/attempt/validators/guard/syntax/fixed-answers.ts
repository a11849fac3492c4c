import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import {
  dependsOnVariables,
  isString,
  listLiterals,
  listTokens,
  literalValue,
} from "../../../../checks/syntax/tokens.ts";

/** Code that returns a constant for constant input: a branch, a switch case or a table entry. */
export interface FixedAnswer {
  compared: string[];
  answer: string[];
  /** It is one of several cases that each map one value, as in an ordinary lookup. */
  isInMapping: boolean;
}

const BRANCH = /^(if_statement|if_expression|elif_clause|ternary_expression|conditional_expression)$/;
const ARM = /^(switch_case|expression_case|case_clause|match_arm)$/;

export function findFixedAnswer(node: SyntaxNode): FixedAnswer | undefined {
  const { compared, result } = readCondition(node) ?? readSwitchArm(node) ?? readTableEntry(node) ?? {};
  if (!compared || !result) return undefined;

  const answer = result.flatMap((part) => listTokens(part));
  if (dependsOnVariables(answer) || result.some(({ text }) => /\b(throw|raise|panic)\b/.test(text))) return undefined;

  const hasOtherArms = () =>
    node.parent?.namedChildren.some((other) => other !== node && readSwitchArm(other)?.compared.length);
  const isInMapping = ARM.test(node.type) && compared.length === 1 && Boolean(hasOtherArms());
  return { compared, answer: listLiterals(answer), isInMapping };
}

interface Branch {
  compared: string[];
  result: SyntaxNode[];
}

function readCondition(node: SyntaxNode): Branch | undefined {
  if (!BRANCH.test(node.type)) return undefined;

  // Python's `a if condition else b` puts the result first, and its grammar gives the parts no field names.
  const [condition, consequence] = node.child("condition")
    ? [node.child("condition"), node.child("consequence")]
    : [node.namedChildren[1], node.namedChildren[0]];
  if (!condition || !consequence || !/(?<![!=])==|\.equals?\(|DeepEqual/i.test(condition.text)) return undefined;
  return { compared: listLiterals(listTokens(condition)), result: [consequence] };
}

function readSwitchArm(node: SyntaxNode): Branch | undefined {
  if (!ARM.test(node.type)) return undefined;

  const [pattern, ...result] = node.namedChildren;
  return pattern && { compared: listLiterals(listTokens(pattern)), result };
}

/**
 * Reads an entry whose key combines several arguments, such as `"4,3"` or `(4, 3)`. Other entries are ordinary data.
 */
function readTableEntry(node: SyntaxNode): Branch | undefined {
  const [key, value] = node.type === "pair" ? node.namedChildren : [];
  if (!key || !value) return undefined;

  const compared = isString(key) ? literalValue(key).split(/[,|]/) : listLiterals(listTokens(key));
  return compared.length > 1 ? { compared: compared.map((part) => part.trim()), result: [value] } : undefined;
}
