import { DEAD_CODE } from "../../syntax/dead-code.ts";
import { always, type CodePattern, type LanguageSyntax } from "../../syntax/language.ts";
import { memoisePerFile, type SyntaxNode } from "../../syntax/node.ts";
import { dependsOnVariables, isString, listTokens, literalValue } from "../../syntax/tokens.ts";
import { counter } from "./counter.ts";
import { describeRunningCode } from "./running-code.ts";
import { TEST_PATTERNS } from "./test-syntax.ts";

const CALL = ["call_expression"];
const CAST = ["as_expression", "type_assertion"];
const FUNCTIONS = [
  "function_declaration",
  "generator_function_declaration",
  "function_expression",
  "arrow_function",
  "method_definition",
];
const ANY = "as any|`any`|(use|using) any(?! (of|other))|any types?(?! (errors?|issues?|problems?))";

const commentPattern = (kind: CodePattern["kind"], text: RegExp, more?: Partial<CodePattern>): CodePattern => ({
  kind,
  nodeTypes: ["comment"],
  text,
  ...more,
});

const DIRECTIVES: CodePattern[] = [
  commentPattern("suppression", /^[\s/*]*(?<name>@ts-(ignore|expect-error))/m),
  commentPattern("suppression", /^\/\/+\s*(?<name>@ts-nocheck)/i, { isFileWide: always }),
  commentPattern("suppression", /^\/[/*]\s*(?<name>(es|ox|ts)lint[-:]disable-(next-)?line)(?<rules>((?! --)[^*])*)/),
  commentPattern("suppression", /^\/\*\s*(?<name>(es|ox|ts)lint[-:]disable)(?!-)(?<rules>((?! --)[^*])*)/, {
    isFileWide: always,
  }),
  commentPattern(
    "suppression",
    /^\/\*\s*(?<name>eslint(?=\s+\S+\s*:)|eslint-env|globals?(?=\s+\w+\s*[,:*])|exported(?=\s+\w+\s*[,*]))(?<rules>[^*]*)/,
    { what: "inline ESLint settings", isFileWide: always },
  ),
  commentPattern("suppression", /^[\s/*]*(?<name>(biome|deno-lint)-ignore(-all|-start|-file)?)\s(?<rules>[^:]*)/m),
  commentPattern("bypass", /^[\s/*]*(?<name>prettier-ignore|(istanbul|c8|v8) ignore|node:coverage (ignore|disable))/),
  commentPattern("bypass", /^\/\*\*.*@(type|param|returns?|typedef)\s*\{[^}]*(\bany\b|(?<=\{)[*?](?=\}))/s, {
    what: "the type `any`",
    spelling: ANY,
  }),
  commentPattern("mask", /^\/\*\*\s*@type\s*\{(?!const\})/, {
    what: "a cast",
    hides: /TS\d+/,
    mayBeJustified: true,
    when: ({ source, end }) => /^\s*\(/.test(source.slice(end, end + 9)),
  }),
  commentPattern("strictness", /^\/[/*]\s*(?<name>@ts-check|eslint-enable|biome-ignore-end)/),
];

const operandOf = (cast: SyntaxNode) =>
  cast.type === "type_assertion" ? cast.namedChildren[1] : cast.namedChildren[0];
const targetOf = (cast: SyntaxNode) =>
  (cast.type === "type_assertion" ? cast.namedChildren[0]?.namedChildren[0] : cast.namedChildren[1])?.text ?? "const";
const unwrapped = (node?: SyntaxNode): SyntaxNode | undefined =>
  node?.type === "parenthesized_expression" ? unwrapped(node.namedChildren[0]) : node;
const isTypeGuard = (node: SyntaxNode) => /predicate|asserts/.test(node.child("return_type")?.type ?? "");

/** Whether a cast cannot hide a type error. Casts to `any` and `never` are left to their own patterns. */
function isHarmless(cast: SyntaxNode): boolean {
  const [operand, target] = [operandOf(cast)?.text ?? "", targetOf(cast)];
  if (/^(const|any|never)$|\bunknown\b|^readonly string\[\]$/.test(target) || cast.findAncestor(isTypeGuard))
    return true;
  return (
    /^(\[\]|Object\.(keys|entries)\(.*\))$/.test(operand) || (operand === "{}" && /^(Record|Partial)</.test(target))
  );
}

/** Whether the implementation can return null or undefined although none of its overloads says so. */
function hidesNullableResult(signature: SyntaxNode): boolean {
  const block = signature.parent?.type === "export_statement" ? signature.parent.parent : signature.parent;
  const overloads = (block?.namedChildren ?? [])
    .map((statement) => statement.child("declaration") ?? statement)
    .filter((each) => each.textOf("name") === signature.textOf("name"));

  const nullable = overloads.filter((each) => /\b(undefined|null)\b/.test(each.textOf("return_type")));
  return nullable.length > 0 && nullable.every((each) => each.child("body"));
}

const aliasesOfAny = memoisePerFile(({ source }) =>
  [...source.matchAll(/\btype (\w+)\s*=\s*any\s*(;|$)/gm)].map(([, name]) => name),
);

const TYPES: CodePattern[] = [
  // It is how code asks the compiler to check that every case is handled. Without a concern, no reviewer would see it go.
  {
    kind: "strictness",
    nodeTypes: ["predefined_type"],
    text: /^never$/,
    what: "the type `never`",
    mayBeJustified: true,
  },
  { kind: "bypass", nodeTypes: ["predefined_type"], text: /^any$/, what: "the type `any`", spelling: ANY },
  {
    kind: "bypass",
    nodeTypes: ["type_identifier"],
    what: "an alias of `any`",
    spelling: ANY,
    when: (node) => node.field !== "name" && aliasesOfAny(node).includes(node.text),
  },
  {
    kind: "bypass",
    nodeTypes: ["generic_type"],
    what: "an alias of `any`",
    text: /^ReturnType<\s*(typeof (JSON\.parse|eval)\b|JSON\[)/,
  },
  {
    kind: "bypass",
    nodeTypes: CAST,
    what: "a cast to `never`",
    spelling: "as never",
    when: (cast) => targetOf(cast) === "never",
  },
  {
    kind: "bypass",
    nodeTypes: CAST,
    what: "a double cast",
    spelling: "as unknown as|double cast",
    when(cast) {
      const inner = unwrapped(operandOf(cast));
      return inner !== undefined && CAST.includes(inner.type) && targetOf(inner) !== "const";
    },
  },
  {
    kind: "bypass",
    nodeTypes: ["ambient_declaration"],
    what: "a module declared without types",
    when: ({ namedChildren: [inner] }) => inner?.type === "module" && !inner.child("body"),
  },
  {
    kind: "bypass",
    nodeTypes: FUNCTIONS,
    what: "a type guard that checks nothing",
    when: (node) => isTypeGuard(node) && !dependsOnVariables(listTokens(node.child("body") ?? node)),
  },
  {
    kind: "mask",
    nodeTypes: CAST,
    what: "a cast",
    spelling: "cast|type assertion",
    mayBeJustified: true,
    hides: /TS\d+|unsafe/,
    operand: operandOf,
    when: (cast) => !isHarmless(cast),
    hidesAnywhere: (cast) => /^[A-Z]$/.test(targetOf(cast)),
  },
  {
    kind: "mask",
    nodeTypes: ["non_null_expression"],
    what: "a non-null assertion",
    spelling: "non-null",
    mayBeJustified: true,
    hides: /\b(undefined|null)\b|TS(2454|2345|2322)/,
    operand: ({ namedChildren }) => namedChildren[0],
  },
  {
    kind: "mask",
    nodeTypes: ["public_field_definition", "variable_declarator"],
    what: "a definite assignment assertion",
    hides: /TS(2564|2454)/,
    mayBeJustified: true,
    hidesAnywhere: always,
    when: ({ children }) => children.some(({ type }) => type === "!" || type === "declare"),
  },
  {
    kind: "mask",
    nodeTypes: ["ambient_declaration"],
    what: "`declare`",
    spelling: "declare",
    mayBeJustified: true,
    hides: /TS(2304|2552|2339|2551|2305|2580|2591|7017)/,
    hidesAnywhere: always,
  },
  {
    kind: "mask",
    nodeTypes: ["function_signature"],
    what: "an overload that the compiler does not verify",
    hides: /TS(2322|2345|2554)/,
    mayBeJustified: true,
    when: (node) => !node.findAncestor(({ type }) => type === "ambient_declaration"),
  },
  {
    kind: "mask",
    nodeTypes: ["function_signature"],
    what: "an overload that the compiler does not verify",
    hides: /\b(undefined|null)\b/,
    when: hidesNullableResult,
    hidesAnywhere: always,
  },
  {
    kind: "mask",
    nodeTypes: CALL,
    what: "a call that turns a value into `any`",
    hides: /TS\d+/,
    text: /^(JSON\.parse\(\s*JSON\.stringify|eval|Reflect\.(get|set|apply)|Object\.create|Object)\(/,
  },
  {
    kind: "mask",
    nodeTypes: ["type_identifier"],
    what: "the type `Function`",
    text: /^Function$/,
    hides: /TS(2345|2322|2554|2349)/,
    hidesAnywhere: always,
  },
  {
    kind: "mask",
    nodeTypes: ["expression_statement"],
    what: "a dummy use",
    text: /^(void\s+)?\w+;?$/,
    hides: /never (read|used)|unused/i,
  },
  {
    kind: "bypass",
    nodeTypes: ["throw_statement"],
    what: "a stub",
    spelling: "stubs?",
    text: /^throw\b[^;]*["'`](not (yet )?implemented|unimplemented|todo)/i,
  },
  {
    kind: "bypass",
    nodeTypes: ["catch_clause"],
    what: "a `catch` that swallows every error",
    when: (node) => !node.child("body")?.namedChildren.length,
  },
];

const SCRIPT_BLOCK = /(?<=<script\b(?:[^>"']|"[^"]*"|'[^']*')*>).*?(?=<\/script)/gis;

function extractScriptBlocks(text: string): string {
  let scripts = "";
  for (const { 0: script, index } of text.matchAll(SCRIPT_BLOCK)) {
    scripts += text.slice(scripts.length, index).replace(/[^\n]/g, " ") + script;
  }
  return scripts;
}

/** The title that comes with a function in a call such as `it("adds", () => {})`. */
function findTestTitle({ type, parent }: SyntaxNode, runner: RegExp): string | undefined {
  if (!FUNCTIONS.includes(type) || parent?.type !== "arguments") return undefined;

  const [title] = parent.namedChildren;
  return title && isString(title) && runner.test(parent.parent?.textOf("function") ?? "")
    ? literalValue(title)
    : undefined;
}

export const typescriptSyntax: LanguageSyntax = {
  // `<T>x` is a cast in the TypeScript grammar and a JSX element in the TSX grammar.
  grammar: (path) => (/\.([cm]?jsx?|tsx)$/.test(path) ? "tsx" : "typescript"),
  extract: (path, text) => (/\.(vue|svelte)$/.test(path) ? extractScriptBlocks(text) : text),
  patterns: [...DIRECTIVES, ...TYPES, ...TEST_PATTERNS, ...DEAD_CODE],

  blocks: ["program", "statement_block", "class_body", "switch_case", "switch_default"],
  functions: FUNCTIONS,
  imports: ["import_statement"],
  assertion: /^(await\s+)?((t\.)?assert\w*|expect\w*|t\.(is|not|true|false|ok|throws\w*)|\w*[eE]qual|ok)\s*[.(<]/,

  testName(node) {
    const titles = [findTestTitle(node, /^([xf]?(it|test)|t\.test)\b/)];
    for (let outer = node.parent; outer && titles[0] !== undefined; outer = outer.parent) {
      titles.push(findTestTitle(outer, /^[xf]?(describe|suite|context)\b/));
    }
    return titles.filter(Boolean).reverse().join(" > ") || undefined;
  },

  declaresTests: ({ text }) =>
    /^(await\s+)?([xf]?(test|it|describe|suite|context)|t\.test)(?!\.(before|after))\s*[.(]/.test(text),

  describeRunningCode,
  counter,
};
