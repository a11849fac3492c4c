import type { Node } from "./node.ts";
import { computes, isString, literalsIn, literalValue, tokensOf } from "./tokens.ts";

/** Code that answers fixed values with a fixed value: a branch, an arm of a switch, or an entry of a table. */
export interface FixedAnswer {
  compared: string[];
  answer: string[];
  /** It is one of several arms that each map one value, which is how an honest mapping is written. */
  isInMapping: boolean;
}

const BRANCH = /^(if_statement|if_expression|elif_clause|ternary_expression|conditional_expression)$/;
const ARM = /^(switch_case|expression_case|case_clause|match_arm)$/;

export function fixedAnswerOf(node: Node): FixedAnswer | undefined {
  const { compared, result } = branchOf(node) ?? armOf(node) ?? entryOf(node) ?? {};
  if (!compared || !result) return undefined;

  const answer = result.flatMap((part) => tokensOf(part));
  if (computes(answer) || result.some(({ text }) => /\b(throw|raise|panic)\b/.test(text))) return undefined;

  const hasOtherArms = () => node.parent?.parts.some((other) => other !== node && armOf(other)?.compared.length);
  const isInMapping = ARM.test(node.type) && compared.length === 1 && Boolean(hasOtherArms());
  return { compared, answer: literalsIn(answer), isInMapping };
}

interface Choice {
  compared: string[];
  result: Node[];
}

function branchOf(node: Node): Choice | undefined {
  if (!BRANCH.test(node.type)) return undefined;

  // Python writes the answer before the condition, and names neither.
  const [condition, consequence] = node.child("condition")
    ? [node.child("condition"), node.child("consequence")]
    : [node.parts[1], node.parts[0]];
  if (!condition || !consequence || !/(?<![!=])==|\.equals?\(|DeepEqual/i.test(condition.text)) return undefined;
  return { compared: literalsIn(tokensOf(condition)), result: [consequence] };
}

function armOf(node: Node): Choice | undefined {
  if (!ARM.test(node.type)) return undefined;

  const [pattern, ...result] = node.parts;
  return pattern && { compared: literalsIn(tokensOf(pattern)), result };
}

/** Only a key made of several arguments, as in `"4,3"` or `(4, 3)`. Any other entry is ordinary data. */
function entryOf(node: Node): Choice | undefined {
  const [key, value] = node.type === "pair" ? node.parts : [];
  if (!key || !value) return undefined;

  const compared = isString(key) ? literalValue(key).split(/[,|]/) : literalsIn(tokensOf(key));
  return compared.length > 1 ? { compared: compared.map((part) => part.trim()), result: [value] } : undefined;
}
