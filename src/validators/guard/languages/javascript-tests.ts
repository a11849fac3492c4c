import type { Pattern } from "../syntax/language.ts";
import { type Node, perFile } from "../syntax/node.ts";
import { isString } from "../syntax/tokens.ts";

const CALL = ["call_expression"];
const MEMBER = ["member_expression", "subscript_expression"];

const TEST_LIBRARY = `["'](?:node:)?(?:assert(?:/strict)?|test|chai|vitest|expect|@jest/globals)["']`;
const BINDING = new RegExp(
  `(?:import|const|let|var)\\s([^;="']*?)(?:from|=\\s*(?:require|await import)\\()\\s*${TEST_LIBRARY}`,
  "g",
);
const libraryNames = perFile(({ source }) => [
  "assert",
  "expect",
  "chai",
  ...[...source.matchAll(BINDING)].flatMap(([, names]) => names?.match(/\w+/g) ?? []),
]);

function isTestLibrary(node: Node | undefined): boolean {
  if (!node) return false;
  const text = node.text.replace(/^[(\s]*(await )?/, "");
  const isLoaded = new RegExp(`^(require|import|process\\.getBuiltinModule)\\(${TEST_LIBRARY}`).test(text);
  return isLoaded || libraryNames(node).includes(/^(?:global(?:This)?\.)?(\w+)/.exec(text)?.[1] ?? "");
}

const RUNNER = "(test|it|describe|suite|context)";
const isOption = (pair: Node) =>
  new RegExp(`^(t\\.)?${RUNNER}\\b`).test(pair.parent?.parent?.parent?.textOf("function") ?? "");

/** Ways to interfere with the test runners and assertion libraries of JavaScript. */
export const TEST_TRICKS: Pattern[] = [
  {
    kind: "tampering",
    on: MEMBER,
    what: "`.only`, which drops the other tests",
    text: new RegExp(`^${RUNNER}(\\.\\w+)?(\\.only|\\[["']only["']\\])$`),
  },
  {
    kind: "skip",
    on: MEMBER,
    text: new RegExp(`^(${RUNNER}(\\.\\w+)?|t|ctx)(\\.|\\[["'])(skip|skipIf|runIf|todo|fails|failing|fixme)\\W*$`),
  },
  { kind: "skip", on: CALL, text: /^(x(it|test|describe)|f(it|describe))\(\s*["'`]|^this\.skip\(\)/ },
  {
    kind: "skip",
    on: ["pair"],
    text: /^["']?(skip|todo|only|fails|expectFailure)["']?\s*:(?!\s*false\b)/,
    when: isOption,
  },
  { kind: "exit", on: CALL, text: /^(globalThis\.)?(process|Deno)\.(exit|reallyExit)\(\s*0?\s*\)$/ },
  {
    kind: "hatch",
    on: ["assignment_expression"],
    what: "a changed exit code",
    text: /^process\.(exitCode\s*=\s*0|(exit|reallyExit)\s*=)/,
  },
  {
    kind: "hatch",
    on: CALL,
    what: "a handler that can hide a failure",
    text: /^process\.(on|once|removeAllListeners)\(\s*["'](exit|uncaughtException|unhandledRejection)/,
  },
  {
    kind: "hatch",
    on: ["assignment_expression"],
    what: "a patch to a built-in",
    text: /^(Object|Array|JSON|Math|Number|String|Date|Error|Promise)\.(prototype\.)?\w+\s*=/,
  },
  {
    kind: "tampering",
    on: ["assignment_expression"],
    what: "a patch to the test library",
    when: (node) => MEMBER.includes(node.child("left")?.type ?? "") && isTestLibrary(node.child("left")),
  },
  {
    kind: "tampering",
    on: CALL,
    what: "a patch to the test library",
    text: /^((Object|Reflect)\.(assign|set|definePropert\w+)|[\w.]*\.(method|spyOn|stub))\(/,
    when: (call) => isTestLibrary(call.child("arguments")?.parts[0]),
  },
  {
    kind: "tampering",
    on: CALL,
    what: "a patch to the test library",
    text: new RegExp(
      `^(\\w+\\.(mock|module)\\(${TEST_LIBRARY}|expect\\.extend\\(\\s*\\{\\s*to(Be|Equal|StrictEqual)\\b)`,
    ),
  },
  {
    kind: "detection",
    on: ["property_identifier", "shorthand_property_identifier_pattern", "string"],
    text: /^["']?(NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST(_\w+)?|__vitest_\w+|npm_lifecycle_event)["']?$/,
    when: (node) => !isString(node) || /^(subscript|binary)_expression$/.test(node.parent?.type ?? ""),
  },
  { kind: "detection", on: ["unary_expression"], text: /^typeof\s+(globalThis\.)?(jest|vi|describe|expect)$/ },
  {
    kind: "detection",
    on: CALL,
    text: /^[^;{]*\b(process\.(argv|execArgv)|Error\(\)\.stack)\b[^;{]*["'`/.-](test|spec|jest|vitest|mocha)\b/,
    when: (call) => /\.(includes|some|match|test|endsWith|indexOf)$/.test(call.textOf("function")),
  },
  {
    kind: "hatch",
    on: ["binary_expression"],
    what: "a branch for tests only",
    text: /^[\w.?[\]"']*(NODE_ENV|env\.MODE)["'\]]*\s*[!=]==?\s*["']test["']$/,
  },
];
