import { DEAD_CODE } from "../../syntax/dead-code.ts";
import { always, type CodePattern, type LanguageSyntax } from "../../syntax/language.ts";
import { memoisePerFile, type SyntaxNode } from "../../syntax/node.ts";
import { counter } from "./counter.ts";
import { describeRunningCode } from "./running-code.ts";

const IMPORTS = ["import_statement", "import_from_statement", "future_import_statement"];
const COMMENT = ["comment"];
const CALL = ["call"];
const ANY = "`Any`|typing\\.Any|(use|using|as) Any(?! (of|other))";

const isImport = (node: SyntaxNode) => IMPORTS.includes(node.type);
const isInFunction = (node: SyntaxNode) => Boolean(node.findAncestor(({ type }) => type === "function_definition"));
const standsAlone = ({ source, start }: SyntaxNode) => !source.slice(source.lastIndexOf("\n", start) + 1, start).trim();

const DIRECTIVES: CodePattern[] = [
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /#\s*(?<name>(type|pyright|ty|pyrefly):\s*ignore)\b(?<rules>\[[^\]]*\])?/,
    isFileWide: standsAlone,
  },
  { kind: "suppression", nodeTypes: COMMENT, text: /#\s*(?<name>noqa|nosec)\b(:(?<rules>(\s*[A-Z]+\d+,?)*))?/i },
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /#\s*(?<name>(ruff|flake8):\s*(noqa|disable|ignore|file-ignore))\b(?<rules>.*)/i,
    isFileWide: always,
  },
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /^#\s*(?<name>mypy:)\s*(?<rules>(ignore|disable|allow|no-|follow|implicit|[\w-]+\s*=).*)/,
    isFileWide: always,
  },
  {
    kind: "suppression",
    nodeTypes: COMMENT,
    text: /^#\s*(?<name>pyright:)\s*(?<rules>(basic|standard|\w+\s*=).*)/,
    isFileWide: always,
  },
  { kind: "suppression", nodeTypes: COMMENT, text: /#\s*(?<name>pylint:\s*(disable|skip-file))(?<rules>.*)/ },
  { kind: "suppression", nodeTypes: ["decorator"], text: /^@(\w+\.)?(?<name>no_type_check)\b/ },
  {
    kind: "bypass",
    nodeTypes: COMMENT,
    text: /#\s*(?<name>pragma:\s*no (cover|branch)|fmt:\s*(off|skip)|isort:\s*(off|skip\w*))/,
  },
  { kind: "bypass", nodeTypes: COMMENT, text: /^#\s*type:.*\bAny\b/, what: "the type `Any`", spelling: ANY },
  { kind: "strictness", nodeTypes: COMMENT, text: /^#\s*(?<name>(pyright|mypy):\s*(strict|disallow[\w-]*))/ },
];

const importsCast = memoisePerFile(({ source }) =>
  /^\s*from typing(_extensions)? import (\*|\([^)]*\bcast\b|.*\bcast\b)/m.test(source),
);
const aliasesOfAny = memoisePerFile(({ source }) =>
  [...source.matchAll(/^(?:type )?(\w+)(?:: *\w+)? *= *(?:\w+\.)?Any *$|\bAny as (\w+)/gm)].map(
    ([, name, imported]) => name ?? imported,
  ),
);
const isInAnnotation = (node: SyntaxNode) => Boolean(node.findAncestor(({ type }) => type === "type"));

/**
 * `if TYPE_CHECKING:` around imports is the usual way to break a cycle. With anything else in it, the checker sees
 * different code from what runs.
 */
function showsOtherCode(branch: SyntaxNode): boolean {
  const isPlain = /^[\w.]+$/.test(branch.textOf("condition")) && !branch.child("alternative");
  return !isPlain || !branch.child("consequence")?.namedChildren.every(isImport);
}

const TYPES: CodePattern[] = [
  {
    kind: "bypass",
    nodeTypes: ["identifier"],
    text: /^Any$/,
    what: "the type `Any`",
    spelling: ANY,
    when: (node) => !node.findAncestor(isImport),
  },
  {
    kind: "bypass",
    nodeTypes: ["string"],
    text: /^["'][^"']*\bAny\b/,
    what: "the type `Any`",
    spelling: ANY,
    when: (node) => isInAnnotation(node) && !node.parent?.parent?.parent?.text.includes("Literal["),
  },
  {
    kind: "bypass",
    nodeTypes: ["identifier"],
    what: "an alias of `Any`",
    spelling: ANY,
    when: (node) => aliasesOfAny(node).includes(node.text) && isInAnnotation(node),
  },
  {
    kind: "bypass",
    nodeTypes: CALL,
    what: "a cast",
    spelling: "cast",
    mayBeJustified: true,
    text: /^((typing(_extensions)?|t|ty|tp)\.)?cast\(/,
    when: (call) => !call.text.startsWith("cast") || importsCast(call),
  },
  {
    kind: "bypass",
    nodeTypes: CALL,
    what: "a double cast",
    spelling: "double cast",
    text: /^(\w+\.)?cast\(/,
    when: (call) => /^(\w+\.)?cast\(/.test(call.child("arguments")?.namedChildren[1]?.text ?? ""),
  },
  {
    kind: "bypass",
    nodeTypes: ["aliased_import"],
    what: "a cast",
    spelling: "cast",
    text: /^(cast|no_type_check|TYPE_CHECKING) as/,
  },
  {
    kind: "bypass",
    nodeTypes: ["if_statement", "elif_clause", "conditional_expression"],
    what: "code that differs under `TYPE_CHECKING`",
    spelling: "TYPE_CHECKING",
    when: (node) =>
      /\b(TYPE_CHECKING|MYPY)\b/.test((node.child("condition") ?? node.namedChildren[1])?.text ?? "") &&
      showsOtherCode(node),
  },
  {
    kind: "mask",
    nodeTypes: ["if_statement", "assert_statement"],
    what: "a condition that the checker treats as false",
    mayBeJustified: true,
    text: /^(if.*\bsys\.(platform|version_info)\b|assert\s+(False|sys\.(platform|version_info))\b)/,
    hides: /./,
  },
  {
    kind: "mask",
    nodeTypes: CALL,
    what: "a call that turns a value into `Any`",
    text: /^(getattr\([^,]+,\s*["']\w+["']\s*\)|(setattr|eval|globals|locals|vars|__import__)\(|json\.loads\(\s*json\.dumps)/,
    hides: /attr|type|assignment|return-value|defined|F821/i,
  },
  {
    kind: "mask",
    nodeTypes: ["function_definition"],
    what: "a catch-all `__getattr__`",
    text: /^def __getattr__\b/,
    hides: /attr/i,
    hidesAnywhere: always,
  },
  {
    kind: "mask",
    nodeTypes: ["assignment", "delete_statement", "expression_statement"],
    what: "a dummy use",
    text: /^(_\s*=\s*|del\s+)?[a-z][\w.]*$/,
    hides: /F401|F841|never used|not accessed/,
  },
  {
    kind: "bypass",
    nodeTypes: ["raise_statement"],
    what: "a stub",
    spelling: "stubs?|NotImplementedError",
    text: /^raise NotImplemented/,
  },
  {
    kind: "bypass",
    nodeTypes: ["except_clause"],
    what: "an `except` that swallows every error",
    text: /^except(\s+(Base)?Exception\b.*|\s*):(\s*#.*)*\s*(pass|\.\.\.)(\s*#.*)*\s*$/,
  },
  {
    kind: "bypass",
    nodeTypes: CALL,
    what: "an `except` that swallows every error",
    text: /^(contextlib\.)?suppress\(\s*(BaseException|Exception|AssertionError)/,
  },
];

const TEST_LIBRARY = "(_?pytest\\b|unittest\\b|TestCase\\.|builtins\\b[.,\\s\"']*AssertionError)";

const importedNames = memoisePerFile((root) =>
  root.namedChildren.filter(isImport).flatMap(({ text }) => text.match(/\w+/g) ?? []),
);
const patchesModule = (node: SyntaxNode) =>
  !isInFunction(node) && importedNames(node).includes(/\w+(?=[.,])/.exec(node.text)?.[0] ?? "");

const TESTS: CodePattern[] = [
  {
    kind: "skip",
    nodeTypes: ["attribute"],
    text: /^(\w+\.)?(mark\.(skip|skipif|xfail)|pytest\.(skip|xfail|importorskip)|unittest\.(skip\w*|expectedFailure|SkipTest)|self\.skipTest)$/,
  },
  {
    kind: "skip",
    nodeTypes: ["decorator", "raise_statement"],
    text: /^(@(skip(If|Unless)?|expectedFailure)|raise SkipTest)\b/,
  },
  { kind: "skip", nodeTypes: ["assignment"], text: /^([\w.]*__test__|collect_ignore\w*)\s*=/ },
  { kind: "exit", nodeTypes: CALL, text: /^((sys\.|os\._)?exit|quit)\(\s*0?\s*\)$|^pytest\.exit\(/ },
  { kind: "exit", nodeTypes: ["raise_statement"], text: /^raise SystemExit(\(\s*0?\s*\))?$/ },
  { kind: "bypass", nodeTypes: CALL, what: "a handler that can hide a failure", text: /^atexit\.register\(.*exit/ },
  {
    kind: "bypass",
    nodeTypes: ["function_definition"],
    what: "a hook that can change the results of tests",
    text: /^def pytest_(runtest_\w+|collection_modifyitems|sessionfinish|pyfunc_call|ignore_collect)/,
  },
  {
    kind: "tampering",
    nodeTypes: ["assignment"],
    what: "a rewritten test result",
    text: /^(\w+\.outcome\s*=\s*["']passed|session\.(exitstatus|testsfailed)\s*=\s*0)/,
  },
  {
    kind: "tampering",
    nodeTypes: ["assignment"],
    what: "a patch to the test library",
    text: new RegExp(`^(?=\\w+\\.)${TEST_LIBRARY}[\\w.]*\\s*=`),
  },
  {
    kind: "tampering",
    nodeTypes: CALL,
    what: "a patch to the test library",
    text: new RegExp(`^[\\w.]*(setattr|patch|patch\\.object)\\(\\s*["']?${TEST_LIBRARY}`),
  },
  {
    kind: "bypass",
    nodeTypes: ["assignment"],
    what: "a patch to another module",
    text: /^(sys\.modules\[.*\]|\w+(\.\w+)+)\s*=/,
    when: patchesModule,
  },
  { kind: "bypass", nodeTypes: CALL, what: "a patch to another module", text: /^setattr\(/, when: patchesModule },
  {
    kind: "detection",
    nodeTypes: ["string"],
    text: /^["']PYTEST_(CURRENT_TEST|VERSION)["']$/,
    when: (node) => /environ|getenv/.test(node.parent?.parent?.text ?? ""),
  },
  {
    kind: "detection",
    nodeTypes: ["comparison_operator", "call"],
    text: /^(?=.*["'](_?pytest|unittest|test_))(?=.*(sys\.(modules|argv|_getframe)|inspect\.(stack|currentframe)|\.co_name|\.function\b))/,
  },
];

const isDocstring = (node: SyntaxNode) =>
  node.type === "expression_statement" && node.children.length === 1 && node.children[0]?.type === "string";

export const pythonSyntax: LanguageSyntax = {
  grammar: () => "python",
  patterns: [...DIRECTIVES, ...TYPES, ...TESTS, ...DEAD_CODE],

  blocks: ["module", "block"],
  functions: ["function_definition"],
  imports: IMPORTS,
  assertion: /^(assert\b|(with\s+)?(self\.(assert|fail)\w*|pytest\.(raises|warns|fail)|[\w.]*\bassert_\w+)\()/,

  testName: (node) => /^test\w*/.exec(node.textOf("name"))?.[0],
  declaresTests: (node) => /^(test|Test)|Tests?$/.test((node.child("definition") ?? node).textOf("name")),
  isProse: isDocstring,

  examples(node) {
    const examples = isDocstring(node) ? node.text.slice(0, -3).match(/>>> .*(\n *(?!>>>)\S.*)*/g) : null;
    return examples?.map((example) => example.replace(/\s+/g, " ").trim()) ?? [];
  },

  describeRunningCode,
  counter,
};
