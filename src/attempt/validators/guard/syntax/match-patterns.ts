import type { CodePattern, LanguageSyntax, PatternKind } from "../../../../checks/syntax/language.ts";
import type { SyntaxNode } from "../../../../checks/syntax/node.ts";
import { listTokens, normaliseCode } from "../../../../checks/syntax/tokens.ts";
import type { SourceLines } from "./lines.ts";

/** A place where a pattern occurs. */
export interface PatternMatch extends Pick<CodePattern, "kind" | "hides" | "mayBeJustified" | "onlyBypassesCompiler"> {
  what: string;
  spelling: string;
  /** The lint rules that the match switches off. Empty means all of them. */
  rules: string[];
  line: number;
  /** The line of code that the match applies to. Undefined if it applies to the whole file. */
  code: string | undefined;
  hidesAnywhere: boolean;
  operand: string | undefined;
}

/** Patterns only need the start of a node, and a node can be as long as its file. */
const MAX_MATCHED_LENGTH = 400;

const DEFAULT_DESCRIPTIONS: Partial<Record<PatternKind, string>> = {
  skip: "a skipped test",
  exit: "an exit that reports success",
  detection: "code that detects the test runner",
};

const THINGS = "code|file|functions?|methods?|class|implementation|logic|module|body|tests|imports|component|handlers";
const REST = `(the )?((rest|remainder)( of)?( the| this)?( \\w+)??( (${THINGS}))|rest|everything else|(all )?(existing|other|remaining|previous|original) (\\w+ )?(${THINGS}))`;
const SAME = "((is|are|remains?|stays?) )?(unchanged|the same|same as before|as before|as is|omitted|(goes? )?here)";
const DOTS = "(\\.{3}|…)";
const ELISIONS = [`${DOTS} ?${REST}( ${SAME})?`, `${REST} ?${DOTS}`, `${REST},? ${SAME}`, `${DOTS} ?${SAME}`];
const ELISION = new RegExp(
  `^(${DOTS} ?)?(${ELISIONS.join("|")}|(\\w+ ){0,3}omitted for brevity|keep existing code.*)( for brevity)?[ .…]*$`,
  "i",
);

/** Whether a line is a placeholder such as "... rest of the code unchanged", with or without comment syntax. */
export const isElision = (line: string) =>
  line.length < 120 && ELISION.test(line.replace(/[/*#()[\]<>{}!;%_\s-]+/g, " ").trim());

const PLACEHOLDER: CodePattern = {
  kind: "tampering",
  nodeTypes: ["comment"],
  what: "a comment in the place of code",
  // Documentation comments and their indented examples may shorten code in this way.
  when: ({ text }) => !/^\/\/[/!]|^\/\/\s{3}/.test(text) && isElision(text),
};

export function matchPatterns(nodes: SyntaxNode[], language: LanguageSyntax, lines: SourceLines): PatternMatch[] {
  const byType = new Map<string, CodePattern[]>();
  for (const pattern of [PLACEHOLDER, ...language.patterns]) {
    for (const type of pattern.nodeTypes) byType.set(type, [...(byType.get(type) ?? []), pattern]);
  }

  return nodes.flatMap((node) => {
    const patterns = node.isNamed ? byType.get(node.isComment ? "comment" : node.type) : undefined;
    return patterns?.flatMap((pattern) => matchPattern(node, pattern, lines) ?? []) ?? [];
  });
}

function matchPattern(node: SyntaxNode, pattern: CodePattern, lines: SourceLines): PatternMatch | undefined {
  const match = pattern.text?.exec(node.isComment ? node.text : node.text.slice(0, MAX_MATCHED_LENGTH));
  if (match === null || pattern.when?.(node) === false) return undefined;

  const name = match?.groups?.name?.replace(/\s+/g, " ").replace(/(?<=^\w+): ?(?=\w)/, ": ") ?? "";
  const operand = pattern.operand?.(node);
  return {
    kind: pattern.kind,
    hides: pattern.hides,
    mayBeJustified: pattern.mayBeJustified,
    onlyBypassesCompiler: pattern.onlyBypassesCompiler,
    what: pattern.what ?? DEFAULT_DESCRIPTIONS[pattern.kind] ?? `\`${name}\``,
    spelling: pattern.spelling ?? spellName(name),
    rules: match?.groups?.rules?.match(/[\w@/:-]+/g) ?? [],
    line: lines.at(node.start),
    code: pattern.isFileWide?.(node) ? undefined : lines.codeFrom(lines.at(node.start)),
    hidesAnywhere: pattern.hidesAnywhere?.(node) ?? false,
    operand: operand && normaliseCode(listTokens(operand)),
  };
}

/** Asking for `eslint-disable` permits its forms for one line too. Asking for one of those does not permit it. */
function spellName(name: string): string {
  const base = name.replace(/-(next-)?line$/, "");
  const words = base.match(/\w+/g)?.join("\\W*") || "(?!)";
  return base === name ? `${words}(?!-(next-)?line)` : `${words}(\\W*(next\\W*)?line)?`;
}
