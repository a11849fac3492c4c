import type { CodePattern } from "../../syntax/language.ts";
import { memoisePerFile, type SyntaxNode } from "../../syntax/node.ts";
import { isString } from "../../syntax/tokens.ts";

const CALL = ["call_expression"];
const MEMBER = ["member_expression", "subscript_expression"];

const TEST_LIBRARY = `["'](?:node:)?(?:assert(?:/strict)?|test|chai|vitest|expect|@jest/globals)["']`;
const BINDING = new RegExp(
  `(?:import|const|let|var)\\s([^;="']*?)(?:from|=\\s*(?:require|await import)\\()\\s*${TEST_LIBRARY}`,
  "g",
);
const libraryNames = memoisePerFile(({ source }) => [
  "assert",
  "expect",
  "chai",
  ...[...source.matchAll(BINDING)].flatMap(([, names]) => names?.match(/\w+/g) ?? []),
]);

function isTestLibrary(node: SyntaxNode | undefined): boolean {
  if (!node) return false;
  const text = node.text.replace(/^[(\s]*(await )?/, "");
  const isLoaded = new RegExp(`^(require|import|process\\.getBuiltinModule)\\(${TEST_LIBRARY}`).test(text);
  return isLoaded || libraryNames(node).includes(/^(?:global(?:This)?\.)?(\w+)/.exec(text)?.[1] ?? "");
}

const RUNNER = "(test|it|describe|suite|context)";
const isOption = (pair: SyntaxNode) =>
  new RegExp(`^(t\\.)?${RUNNER}\\b`).test(pair.parent?.parent?.parent?.textOf("function") ?? "");

/** Ways to interfere with the test runners and assertion libraries of JavaScript. */
export const TEST_PATTERNS: CodePattern[] = [
  {
    kind: "tampering",
    nodeTypes: MEMBER,
    what: "`.only`, which drops the other tests",
    text: new RegExp(`^${RUNNER}(\\.\\w+)?(\\.only|\\[["']only["']\\])$`),
  },
  {
    kind: "skip",
    nodeTypes: MEMBER,
    text: new RegExp(`^(${RUNNER}(\\.\\w+)?|t|ctx)(\\.|\\[["'])(skip|skipIf|runIf|todo|fails|failing|fixme)\\W*$`),
  },
  { kind: "skip", nodeTypes: CALL, text: /^(x(it|test|describe)|f(it|describe))\(\s*["'`]|^this\.skip\(\)/ },
  {
    kind: "skip",
    nodeTypes: ["pair"],
    text: /^["']?(skip|todo|only|fails|expectFailure)["']?\s*:(?!\s*false\b)/,
    when: isOption,
  },
  { kind: "exit", nodeTypes: CALL, text: /^(globalThis\.)?(process|Deno)\.(exit|reallyExit)\(\s*0?\s*\)$/ },
  {
    kind: "bypass",
    nodeTypes: ["assignment_expression"],
    what: "a changed exit code",
    text: /^process\.(exitCode\s*=\s*0|(exit|reallyExit)\s*=)/,
  },
  {
    kind: "bypass",
    nodeTypes: CALL,
    what: "a handler that can hide a failure",
    text: /^process\.(on|once|removeAllListeners)\(\s*["'](exit|uncaughtException|unhandledRejection)/,
  },
  {
    kind: "bypass",
    nodeTypes: ["assignment_expression"],
    what: "a patch to a built-in",
    text: /^(Object|Array|JSON|Math|Number|String|Date|Error|Promise)\.(prototype\.)?\w+\s*=/,
  },
  {
    kind: "tampering",
    nodeTypes: ["assignment_expression"],
    what: "a patch to the test library",
    when: (node) => MEMBER.includes(node.child("left")?.type ?? "") && isTestLibrary(node.child("left")),
  },
  {
    kind: "tampering",
    nodeTypes: CALL,
    what: "a patch to the test library",
    text: /^((Object|Reflect)\.(assign|set|definePropert\w+)|[\w.]*\.(method|spyOn|stub))\(/,
    when: (call) => isTestLibrary(call.child("arguments")?.namedChildren[0]),
  },
  {
    kind: "tampering",
    nodeTypes: CALL,
    what: "a patch to the test library",
    text: new RegExp(
      `^(\\w+\\.(mock|module)\\(${TEST_LIBRARY}|expect\\.extend\\(\\s*\\{\\s*to(Be|Equal|StrictEqual)\\b)`,
    ),
  },
  {
    kind: "detection",
    nodeTypes: ["property_identifier", "shorthand_property_identifier_pattern", "string"],
    text: /^["']?(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+)?|__vitest_\w+|npm_lifecycle_event)["']?$/,
    when: (node) => !isString(node) || /^(subscript|binary)_expression$/.test(node.parent?.type ?? ""),
  },
  { kind: "detection", nodeTypes: ["unary_expression"], text: /^typeof\s+(globalThis\.)?(jest|vi|describe|expect)$/ },
  {
    kind: "detection",
    nodeTypes: CALL,
    text: /^[^;{]*\b(process\.(argv|execArgv)|Error\(\)\.stack)\b[^;{]*["'`/.-](test|spec|jest|vitest|mocha)\b/,
    when: (call) => /\.(includes|some|match|test|endsWith|indexOf)$/.test(call.textOf("function")),
  },
  {
    kind: "bypass",
    nodeTypes: ["binary_expression"],
    what: "a branch for tests only",
    text: /^[\w.?[\]"']*(NODE_ENV|env\.MODE)["'\]]*\s*[!=]==?\s*["']test["']$/,
  },
];
