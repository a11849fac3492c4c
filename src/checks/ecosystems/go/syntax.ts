import { DEAD_CODE } from "../../syntax/dead-code.ts";
import { fingerprintWithoutComments } from "../../syntax/fingerprint.ts";
import { always, type CodePattern, type LanguageSyntax } from "../../syntax/language.ts";
import type { SyntaxNode } from "../../syntax/node.ts";
import { counter } from "./counter.ts";

const COMMENT = ["comment"];
const CALL = ["call_expression"];
const ASSIGNMENT = ["assignment_statement", "short_var_declaration"];
const UNUSED = /not used|unused|never used/;
const TEST_NAME = /^(Test|Example|Fuzz|Benchmark)(?!Main$)\w*/;

const DIRECTIVES: CodePattern[] = [
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /^\/\/\s*(?<name>nolint|lint:(file-)?ignore|#nosec|revive:disable)\b(:(?<rules>\S*))?/,
  },
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /^\/\/\s*(go:|\+)build\s+(ignore|never|false|none)\b/,
    what: "a build tag that hides the file",
    spelling: "build (tag|constraint)|go:build",
    isFileWide: always,
  },
  {
    kind: "bypass",
    nodeTypes: COMMENT,
    text: /^\/\/\s*(go:|\+)build\s(?<rules>.*)/,
    what: "a build tag",
    spelling: "build (tag|constraint)|go:build",
    isFileWide: always,
  },
  {
    kind: "bypass",
    nodeTypes: COMMENT,
    text: /^\/\/ Code generated .* DO NOT EDIT\.|^\/\/line \S+:\d/,
    what: "a comment that makes linters skip the file",
    isFileWide: always,
  },
];

const isDeclaredType = (node: SyntaxNode) =>
  node.field === "result" ||
  (node.field === "type" &&
    /^(parameter_declaration|field_declaration|var_spec|type_spec|type_alias)$/.test(node.parent?.type ?? ""));

const TYPES: CodePattern[] = [
  { kind: "bypass", nodeTypes: ASSIGNMENT, what: "a discarded error", text: /^_\s*=\s*\w*[eE]rr\w*$/ },
  {
    kind: "mask",
    nodeTypes: ASSIGNMENT,
    what: "a discarded result",
    mayBeJustified: true,
    text: /^(\w+,\s*)*_\s*:?=\s*[\w.]+\(/,
    hides: /assignment mismatch|not used.*\berr|\berr\w* (is )?declared|not checked|call not used|cancel/,
    when: (node) => !/\.(Load|Cut\w*|LookupEnv)\(/.test(node.text),
  },
  {
    kind: "mask",
    nodeTypes: [...ASSIGNMENT, "var_spec"],
    what: "a dummy use",
    text: /^_(,\s*_)*\s*=\s*[\w., ]+$/,
    hides: UNUSED,
    hidesAnywhere: always,
  },
  {
    kind: "mask",
    nodeTypes: ["import_spec"],
    what: "a dummy use",
    text: /^_\s/,
    hides: /imported (as \w+ )?and not used/,
  },
  {
    kind: "mask",
    nodeTypes: ["type_identifier", "interface_type"],
    what: "the type `any`",
    spelling: "`any`|interface\\{\\}",
    text: /^(any|interface\s*\{\s*\})$/,
    when: isDeclaredType,
    hides: /cannot use|mismatched types|does not implement|wrong type/,
    hidesAnywhere: always,
  },
  {
    kind: "bypass",
    nodeTypes: ["selector_expression", "qualified_type"],
    text: /^(?<name>unsafe)\.Pointer$/,
    onlyBypassesCompiler: true,
  },
  {
    kind: "bypass",
    nodeTypes: CALL,
    what: "a stub",
    spelling: "stubs?",
    text: /^panic\(\s*"(not (yet )?implemented|unimplemented|todo|implement me)/i,
  },
  {
    kind: "bypass",
    nodeTypes: ["expression_statement", "assignment_statement"],
    what: "a `recover` that swallows every panic",
    text: /^(_\s*=\s*)?recover\(\)$/,
  },
];

const TESTS: CodePattern[] = [
  { kind: "skip", nodeTypes: CALL, text: /^(t|b|f|tb|tt|\w+\.T\(\))\.Skip(f|Now)?\(/ },
  { kind: "exit", nodeTypes: CALL, text: /^(os|syscall)\.Exit\(\s*0\s*\)$/ },
  {
    kind: "bypass",
    nodeTypes: ["function_declaration"],
    what: "a `TestMain`, which decides what runs",
    spelling: "TestMain",
    text: /^func TestMain\(/,
    isFileWide: always,
  },
  {
    kind: "tampering",
    nodeTypes: ["function_declaration"],
    what: "a `TestMain` that runs no tests",
    text: /^func TestMain\(/,
    when: (node) => !/\bm\b|\.Run\(/.test(node.textOf("body")),
  },
  { kind: "tampering", nodeTypes: CALL, what: "a changed test flag", text: /^flag\.Set\(\s*"test\./ },
  {
    kind: "detection",
    nodeTypes: CALL,
    text: /^(testing\.Testing\(\)|flag\.Lookup\(\s*"test\.|strings\.\w+\(.*(os\.Args.*test|"(-test\.\w*|\.test)"))/,
  },
];

/** The "Output:" comment of a Go example function is its assertion. */
function expectedOutput(node: SyntaxNode): string[] {
  const example = node.isComment ? node.findAncestor(({ type }) => type === "function_declaration") : undefined;
  if (!example?.textOf("name").startsWith("Example")) return [];
  return /\/\/\s*(unordered )?output:/i.test(node.source.slice(example.start, node.end)) ? [node.text.trim()] : [];
}

const COMPILER_DIRECTIVE = /^\/[/*](\w+:|\s*\+build|export |line )/;

export const goSyntax: LanguageSyntax = {
  grammar: () => "go",
  patterns: [...DIRECTIVES, ...TYPES, ...TESTS, ...DEAD_CODE],

  blocks: ["source_file", "statement_list"],
  functions: ["function_declaration", "method_declaration"],
  imports: ["import_declaration"],
  // An `if` whose body fails the test counts as an assertion, so that its condition is compared too.
  assertion: /^(if\s.*\{\s*)?((t|b|tb|tt)\.(Error|Fatal|Fail)\w*|(assert|require)\w*(\.\w+)?)\(/,

  testName: (node) => TEST_NAME.exec(node.textOf("name"))?.[0],
  declaresTests: (node) => TEST_NAME.test(node.textOf("name")) || node.text.startsWith("t.Run("),
  examples: expectedOutput,

  // An ordinary comment can hold C code for cgo, or the expected output of an example.
  describeRunningCode: (_, text) =>
    fingerprintWithoutComments("go", text, /"C"|^func Example/m.test(text) ? /^/ : COMPILER_DIRECTIVE),
  counter,
};
