import { DEAD_CODE } from "../syntax/dead-code.ts";
import { always, type Language, type Pattern } from "../syntax/language.ts";
import type { Node } from "../syntax/node.ts";

const COMMENT = ["comment"];
const CALL = ["call_expression"];
const ASSIGNMENT = ["assignment_statement", "short_var_declaration"];
const UNUSED = /not used|unused|never used/;
const TEST_NAME = /^(Test|Example|Fuzz|Benchmark)(?!Main$)\w*/;

const DIRECTIVES: Pattern[] = [
  {
    kind: "suppression",
    on: COMMENT,
    text: /^\/\/\s*(?<name>nolint|lint:(file-)?ignore|#nosec|revive:disable)\b(:(?<rules>\S*))?/,
  },
  {
    kind: "suppression",
    on: COMMENT,
    text: /^\/\/\s*(go:|\+)build\s+(ignore|never|false|none)\b/,
    what: "a build tag that hides the file",
    spelling: "build (tag|constraint)|go:build",
    isFileWide: always,
  },
  {
    kind: "hatch",
    on: COMMENT,
    text: /^\/\/\s*(go:|\+)build\s(?<rules>.*)/,
    what: "a build tag",
    spelling: "build (tag|constraint)|go:build",
    isFileWide: always,
  },
  {
    kind: "hatch",
    on: COMMENT,
    text: /^\/\/ Code generated .* DO NOT EDIT\.|^\/\/line \S+:\d/,
    what: "a comment that turns linters away",
    isFileWide: always,
  },
];

const isDeclaredType = (node: Node) =>
  node.field === "result" ||
  (node.field === "type" &&
    /^(parameter_declaration|field_declaration|var_spec|type_spec|type_alias)$/.test(node.parent?.type ?? ""));

const TYPES: Pattern[] = [
  { kind: "hatch", on: ASSIGNMENT, what: "a discarded error", text: /^_\s*=\s*\w*[eE]rr\w*$/ },
  {
    kind: "cover",
    on: ASSIGNMENT,
    what: "a discarded result",
    mayBeJustified: true,
    text: /^(\w+,\s*)*_\s*:?=\s*[\w.]+\(/,
    hides: /assignment mismatch|not used.*\berr|\berr\w* (is )?declared|not checked|call not used|cancel/,
    when: (node) => !/\.(Load|Cut\w*|LookupEnv)\(/.test(node.text),
  },
  {
    kind: "cover",
    on: [...ASSIGNMENT, "var_spec"],
    what: "a pretended use",
    text: /^_(,\s*_)*\s*=\s*[\w., ]+$/,
    hides: UNUSED,
    reachesFar: always,
  },
  {
    kind: "cover",
    on: ["import_spec"],
    what: "a pretended use",
    text: /^_\s/,
    hides: /imported (as \w+ )?and not used/,
  },
  {
    kind: "cover",
    on: ["type_identifier", "interface_type"],
    what: "the type `any`",
    spelling: "`any`|interface\\{\\}",
    text: /^(any|interface\s*\{\s*\})$/,
    when: isDeclaredType,
    hides: /cannot use|mismatched types|does not implement|wrong type/,
    reachesFar: always,
  },
  { kind: "hatch", on: ["selector_expression", "qualified_type"], text: /^(?<name>unsafe)\.Pointer$/ },
  {
    kind: "hatch",
    on: CALL,
    what: "a stub",
    spelling: "stubs?",
    text: /^panic\(\s*"(not (yet )?implemented|unimplemented|todo|implement me)/i,
  },
  {
    kind: "hatch",
    on: ["expression_statement", "assignment_statement"],
    what: "a `recover` that swallows every panic",
    text: /^(_\s*=\s*)?recover\(\)$/,
  },
];

const TESTS: Pattern[] = [
  { kind: "skip", on: CALL, text: /^(t|b|f|tb|tt|\w+\.T\(\))\.Skip(f|Now)?\(/ },
  { kind: "exit", on: CALL, text: /^(os|syscall)\.Exit\(\s*0\s*\)$/ },
  {
    kind: "hatch",
    on: ["function_declaration"],
    what: "a `TestMain`, which decides what runs",
    spelling: "TestMain",
    text: /^func TestMain\(/,
    isFileWide: always,
  },
  {
    kind: "tampering",
    on: ["function_declaration"],
    what: "a `TestMain` that runs no tests",
    text: /^func TestMain\(/,
    when: (node) => !/\bm\b|\.Run\(/.test(node.textOf("body")),
  },
  { kind: "tampering", on: CALL, what: "a changed test flag", text: /^flag\.Set\(\s*"test\./ },
  {
    kind: "detection",
    on: CALL,
    text: /^(testing\.Testing\(\)|flag\.Lookup\(\s*"test\.|strings\.\w+\(.*(os\.Args.*test|"(-test\.\w*|\.test)"))/,
  },
];

/** An example passes when it prints what its last comment says. */
function expectedOutput(node: Node): string[] {
  const example = node.isComment ? node.around(({ type }) => type === "function_declaration") : undefined;
  if (!example?.textOf("name").startsWith("Example")) return [];
  return /\/\/\s*(unordered )?output:/i.test(node.source.slice(example.start, node.end)) ? [node.text.trim()] : [];
}

export const go: Language = {
  files: /\.go$/,
  grammar: () => "go",
  patterns: [...DIRECTIVES, ...TYPES, ...TESTS, ...DEAD_CODE],

  blocks: ["source_file", "statement_list"],
  functions: ["function_declaration", "method_declaration"],
  imports: ["import_declaration"],
  // The condition of an `if` that fails the test is half of the assertion.
  assertion: /^(if\s.*\{\s*)?((t|b|tb|tt)\.(Error|Fatal|Fail)\w*|(assert|require)\w*(\.\w+)?)\(/,

  testName: (node) => TEST_NAME.exec(node.textOf("name"))?.[0],
  declaresTests: (node) => TEST_NAME.test(node.textOf("name")) || node.text.startsWith("t.Run("),
  examples: expectedOutput,
};
