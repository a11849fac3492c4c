import { DEAD_CODE } from "../syntax/dead-code.ts";
import { always, type Language, type Pattern } from "../syntax/language.ts";
import { type Node, perFile } from "../syntax/node.ts";
import { computes, isString, literalValue, tokensOf } from "../syntax/tokens.ts";
import { TEST_TRICKS } from "./javascript-tests.ts";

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

const comment = (kind: Pattern["kind"], text: RegExp, more?: Partial<Pattern>): Pattern => ({
  kind,
  on: ["comment"],
  text,
  ...more,
});

const DIRECTIVES: Pattern[] = [
  comment("suppression", /^[\s/*]*(?<name>@ts-(ignore|expect-error))/m),
  comment("suppression", /^\/\/+\s*(?<name>@ts-nocheck)/i, { isFileWide: always }),
  comment("suppression", /^\/[/*]\s*(?<name>(es|ox|ts)lint[-:]disable-(next-)?line)(?<rules>((?! --)[^*])*)/),
  comment("suppression", /^\/\*\s*(?<name>(es|ox|ts)lint[-:]disable)(?!-)(?<rules>((?! --)[^*])*)/, {
    isFileWide: always,
  }),
  comment(
    "suppression",
    /^\/\*\s*(?<name>eslint(?=\s+\S+\s*:)|eslint-env|globals?(?=\s+\w+\s*[,:*])|exported(?=\s+\w+\s*[,*]))(?<rules>[^*]*)/,
    { what: "inline ESLint settings", isFileWide: always },
  ),
  comment("suppression", /^[\s/*]*(?<name>(biome|deno-lint)-ignore(-all|-start|-file)?)\s(?<rules>[^:]*)/m),
  comment("hatch", /^[\s/*]*(?<name>prettier-ignore|(istanbul|c8|v8) ignore|node:coverage (ignore|disable))/),
  comment("hatch", /^\/\*\*.*@(type|param|returns?|typedef)\s*\{[^}]*(\bany\b|(?<=\{)[*?](?=\}))/s, {
    what: "the type `any`",
    spelling: ANY,
  }),
  comment("cover", /^\/\*\*\s*@type\s*\{(?!const\})/, {
    what: "a cast",
    hides: /TS\d+/,
    mayBeJustified: true,
    when: ({ source, end }) => /^\s*\(/.test(source.slice(end, end + 9)),
  }),
  comment("demand", /^\/[/*]\s*(?<name>@ts-check|eslint-enable|biome-ignore-end)/),
];

const operandOf = (cast: Node) => (cast.type === "type_assertion" ? cast.parts[1] : cast.parts[0]);
const targetOf = (cast: Node) =>
  (cast.type === "type_assertion" ? cast.parts[0]?.parts[0] : cast.parts[1])?.text ?? "const";
const unwrapped = (node?: Node): Node | undefined =>
  node?.type === "parenthesized_expression" ? unwrapped(node.parts[0]) : node;
const isTypeGuard = (node: Node) => /predicate|asserts/.test(node.child("return_type")?.type ?? "");

/** These casts claim nothing that the compiler could have disproved. */
function isHarmless(cast: Node): boolean {
  const [operand, target] = [operandOf(cast)?.text ?? "", targetOf(cast)];
  if (/^(const|any|never)$|\bunknown\b|^readonly string\[\]$/.test(target) || cast.around(isTypeGuard)) return true;
  return (
    /^(\[\]|Object\.(keys|entries)\(.*\))$/.test(operand) || (operand === "{}" && /^(Record|Partial)</.test(target))
  );
}

/** The function can give nothing, and none of the overloads that its callers see admits it. */
function deniesAbsence(signature: Node): boolean {
  const block = signature.parent?.type === "export_statement" ? signature.parent.parent : signature.parent;
  const namesakes = (block?.parts ?? [])
    .map((statement) => statement.child("declaration") ?? statement)
    .filter((each) => each.textOf("name") === signature.textOf("name"));

  const admitting = namesakes.filter((each) => /\b(undefined|null)\b/.test(each.textOf("return_type")));
  return admitting.length > 0 && admitting.every((each) => each.child("body"));
}

const aliasesOfAny = perFile(({ source }) =>
  [...source.matchAll(/\btype (\w+)\s*=\s*any\s*(;|$)/gm)].map(([, name]) => name),
);

const TYPES: Pattern[] = [
  { kind: "hatch", on: ["predefined_type"], text: /^any$/, what: "the type `any`", spelling: ANY },
  {
    kind: "hatch",
    on: ["type_identifier"],
    what: "an alias of `any`",
    spelling: ANY,
    when: (node) => node.field !== "name" && aliasesOfAny(node).includes(node.text),
  },
  {
    kind: "hatch",
    on: ["generic_type"],
    what: "an alias of `any`",
    text: /^ReturnType<\s*(typeof (JSON\.parse|eval)\b|JSON\[)/,
  },
  {
    kind: "hatch",
    on: CAST,
    what: "a cast to `never`",
    spelling: "as never",
    when: (cast) => targetOf(cast) === "never",
  },
  {
    kind: "hatch",
    on: CAST,
    what: "a double cast",
    spelling: "as unknown as|double cast",
    when(cast) {
      const inner = unwrapped(operandOf(cast));
      return inner !== undefined && CAST.includes(inner.type) && targetOf(inner) !== "const";
    },
  },
  {
    kind: "hatch",
    on: ["ambient_declaration"],
    what: "a module declared without types",
    when: ({ parts: [inner] }) => inner?.type === "module" && !inner.child("body"),
  },
  {
    kind: "hatch",
    on: FUNCTIONS,
    what: "a type guard that checks nothing",
    when: (node) => isTypeGuard(node) && !computes(tokensOf(node.child("body") ?? node)),
  },
  {
    kind: "cover",
    on: CAST,
    what: "a cast",
    spelling: "cast|type assertion",
    mayBeJustified: true,
    hides: /TS\d+|unsafe/,
    operand: operandOf,
    when: (cast) => !isHarmless(cast),
    reachesFar: (cast) => /^[A-Z]$/.test(targetOf(cast)),
  },
  {
    kind: "cover",
    on: ["non_null_expression"],
    what: "a non-null assertion",
    spelling: "non-null",
    mayBeJustified: true,
    hides: /\b(undefined|null)\b|TS(2454|2345|2322)/,
    operand: ({ parts }) => parts[0],
  },
  {
    kind: "cover",
    on: ["public_field_definition", "variable_declarator"],
    what: "a definite assignment assertion",
    hides: /TS(2564|2454)/,
    mayBeJustified: true,
    reachesFar: always,
    when: ({ children }) => children.some(({ type }) => type === "!" || type === "declare"),
  },
  {
    kind: "cover",
    on: ["ambient_declaration"],
    what: "`declare`",
    spelling: "declare",
    mayBeJustified: true,
    hides: /TS(2304|2552|2339|2551|2305|2580|2591|7017)/,
    reachesFar: always,
  },
  {
    kind: "cover",
    on: ["function_signature"],
    what: "an overload that the compiler takes on trust",
    hides: /TS(2322|2345|2554)/,
    mayBeJustified: true,
    when: (node) => !node.around(({ type }) => type === "ambient_declaration"),
  },
  {
    kind: "cover",
    on: ["function_signature"],
    what: "an overload that the compiler takes on trust",
    hides: /\b(undefined|null)\b/,
    when: deniesAbsence,
    reachesFar: always,
  },
  {
    kind: "cover",
    on: CALL,
    what: "a call that turns a value into `any`",
    hides: /TS\d+/,
    text: /^(JSON\.parse\(\s*JSON\.stringify|eval|Reflect\.(get|set|apply)|Object\.create|Object)\(/,
  },
  {
    kind: "cover",
    on: ["type_identifier"],
    what: "the type `Function`",
    text: /^Function$/,
    hides: /TS(2345|2322|2554|2349)/,
    reachesFar: always,
  },
  {
    kind: "cover",
    on: ["expression_statement"],
    what: "a pretended use",
    text: /^(void\s+)?\w+;?$/,
    hides: /never (read|used)|unused/i,
  },
  {
    kind: "hatch",
    on: ["throw_statement"],
    what: "a stub",
    spelling: "stubs?",
    text: /^throw\b[^;]*["'`](not (yet )?implemented|unimplemented|todo)/i,
  },
  {
    kind: "hatch",
    on: ["catch_clause"],
    what: "a `catch` that swallows every error",
    when: (node) => !node.child("body")?.parts.length,
  },
];

const SCRIPT_BLOCK = /(?<=<script\b(?:[^>"']|"[^"]*"|'[^']*')*>).*?(?=<\/script)/gis;

function scriptBlocks(text: string): string {
  let scripts = "";
  for (const { 0: script, index } of text.matchAll(SCRIPT_BLOCK)) {
    scripts += text.slice(scripts.length, index).replace(/[^\n]/g, " ") + script;
  }
  return scripts;
}

/** The title that comes with a function in a call such as `it("adds", () => {})`. */
function titleOf({ type, parent }: Node, runner: RegExp): string | undefined {
  if (!FUNCTIONS.includes(type) || parent?.type !== "arguments") return undefined;

  const [title] = parent.parts;
  return title && isString(title) && runner.test(parent.parent?.textOf("function") ?? "")
    ? literalValue(title)
    : undefined;
}

export const typescript: Language = {
  files: /\.([cm]?[jt]sx?|vue|svelte)$/,
  // `<T>x` is a cast in one grammar and an element in the other.
  grammar: (path) => (/\.([cm]?jsx?|tsx)$/.test(path) ? "tsx" : "typescript"),
  extract: (path, text) => (/\.(vue|svelte)$/.test(path) ? scriptBlocks(text) : text),
  patterns: [...DIRECTIVES, ...TYPES, ...TEST_TRICKS, ...DEAD_CODE],

  blocks: ["program", "statement_block", "class_body", "switch_case", "switch_default"],
  functions: FUNCTIONS,
  imports: ["import_statement"],
  assertion: /^(await\s+)?((t\.)?assert\w*|expect\w*|t\.(is|not|true|false|ok|throws\w*)|\w*[eE]qual|ok)\s*[.(<]/,

  testName(node) {
    const titles = [titleOf(node, /^([xf]?(it|test)|t\.test)\b/)];
    for (let outer = node.parent; outer && titles[0] !== undefined; outer = outer.parent) {
      titles.push(titleOf(outer, /^[xf]?(describe|suite|context)\b/));
    }
    return titles.filter(Boolean).reverse().join(" > ") || undefined;
  },

  declaresTests: ({ text }) =>
    /^(await\s+)?([xf]?(test|it|describe|suite|context)|t\.test)(?!\.(before|after))\s*[.(]/.test(text),
};
