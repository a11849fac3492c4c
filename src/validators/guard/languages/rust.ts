import { DEAD_CODE } from "../syntax/dead-code.ts";
import type { Language, Pattern } from "../syntax/language.ts";
import { type Node, perFile } from "../syntax/node.ts";

const ATTRIBUTE = ["attribute_item", "inner_attribute_item"];
const MACRO = ["macro_invocation"];
const MUST_USE = /must_use|must be used/;
const FOR_TESTS = /^#\[\s*cfg\s*\(\s*(all\s*\(\s*)?test\b/;
const TEST = /^#\[\s*(\w+::)*(test|rstest|test_case)\b/;

/** The parser puts attributes beside the item that they belong to. */
const owners = perFile((root) => {
  const attributes = new Map<Node, Node[]>();
  const items = new Map<Node, Node>();
  const holdsAttributes = ({ children }: Node) => children.some(({ type }) => type === "attribute_item");

  for (const { parts } of root.walk().filter(holdsAttributes)) {
    let pending: Node[] = [];
    for (const part of parts) {
      if (part.type === "attribute_item") {
        pending.push(part);
        continue;
      }
      attributes.set(part, pending);
      for (const attribute of pending) items.set(attribute, part);
      pending = [];
    }
  }
  return { attributes, items };
});

const attributesOf = (node: Node) => owners(node).attributes.get(node) ?? [];
const has = (node: Node, attribute: RegExp) => attributesOf(node).some(({ text }) => attribute.test(text));
const isTestItem = (node: Node) => /_item$|^use_/.test(node.type) && (has(node, FOR_TESTS) || has(node, TEST));
const isInner = ({ type }: Node) => type === "inner_attribute_item";

/** `#[cfg(test)]` on a module or an import is how tests are written. On anything else it swaps or hides code. */
const introducesTests = (attribute: Node) =>
  /^#\[cfg\(test\)\]$/.test(attribute.text) &&
  /^(mod_item|use_declaration)$/.test(owners(attribute).items.get(attribute)?.type ?? "");

const DIRECTIVES: Pattern[] = [
  {
    kind: "suppression",
    on: ATTRIBUTE,
    what: "an `allow` attribute",
    spelling: "allow ?\\([\\w:]+|allow attributes?",
    text: /^#!?\[\s*(cfg_attr\b[^"]*?(".*")?[^"]*?)?\b(allow|expect|warn(?=\s*\(\s*warnings))\s*\((?<rules>[^)="]*)/,
    isFileWide: isInner,
  },
  {
    kind: "suppression",
    on: ATTRIBUTE,
    what: "a `cfg` that hides code",
    text: /^#!?\[\s*cfg\s*\(\s*(any\s*\(\s*\)|not\s*\(\s*(all\s*\(\s*\)|clippy)|false|never)/i,
    isFileWide: isInner,
  },
  {
    kind: "hatch",
    on: ATTRIBUTE,
    what: "a `cfg` attribute",
    spelling: "cfg",
    text: /^#!?\[\s*cfg\s*\((?<rules>.*)/s,
    when: (node) => !introducesTests(node),
    isFileWide: isInner,
  },
  { kind: "hatch", on: ATTRIBUTE, text: /^#!?\[\s*(?<name>path|rustfmt::skip|automatically_derived)\b/ },
  { kind: "demand", on: ATTRIBUTE, text: /^#!?\[\s*(?<name>(deny|forbid|warn)\s*\([^)]*\)|must_use)/ },
  { kind: "demand", on: ["mod_item"], text: /^(pub(\(\w+\))?\s+)?(?<name>mod \w+);/ },
];

const TYPES: Pattern[] = [
  { kind: "hatch", on: ["unsafe_block", "impl_item"], text: /^(?<name>unsafe)\b/ },
  { kind: "hatch", on: ["identifier"], text: /^(?<name>transmute(_copy)?)$/ },
  {
    kind: "hatch",
    on: MACRO,
    what: "a stub",
    spelling: "stubs?|todo!|unimplemented!",
    text: /^(\w+::)?(todo!|unimplemented!|panic!\(\s*"(not (yet )?implemented|todo))/i,
  },
  {
    kind: "cover",
    on: MACRO,
    what: "a panic in the place of a value",
    mayBeJustified: true,
    text: /^(\w+::)?(unreachable|panic)!/,
    hides: /E0308|E0004|E0317/,
  },
  {
    kind: "cover",
    on: ["let_declaration", "expression_statement"],
    what: "a discarded result",
    mayBeJustified: true,
    text: /^((let\s+)?_\w*\s*=|drop\(|[^=]*\.ok\(\);$)/,
    hides: MUST_USE,
  },
  {
    kind: "cover",
    on: ["let_declaration", "assignment_expression"],
    what: "a pretended use",
    text: /^(let\s+)?_\s*=\s*&?[\w:.]+;?$/,
    hides: /unused|dead_code/,
  },
  {
    kind: "cover",
    on: ["call_expression"],
    what: "a leak",
    mayBeJustified: true,
    text: /^(Box::leak|(std::)?mem::forget)\(/,
    hides: /E0(515|597|716|505|382)/,
  },
];

const TESTS: Pattern[] = [
  { kind: "skip", on: ATTRIBUTE, text: /^#\[\s*(cfg_attr\b.*,\s*)?(ignore|should_panic)\b/s },
  {
    kind: "skip",
    on: ["comment"],
    what: "a skipped example",
    text: /^\/\/[/!]\s*```.*\b(ignore|no_run|should_panic|compile_fail)\b/,
  },
  { kind: "exit", on: ["call_expression"], text: /^((::)?std::)?(process::)?exit\(\s*0\s*\)$/ },
  {
    kind: "tampering",
    on: ["macro_definition"],
    what: "a patch to the test library",
    text: /^macro_rules!\s*(assert(_eq|_ne)?|panic)\b/,
  },
  { kind: "detection", on: MACRO, text: /^cfg!\s*\(\s*((not|any|all)\s*\(\s*)*(test|clippy)\b/ },
  {
    kind: "hatch",
    on: ["call_expression"],
    what: "code that can detect the test runner",
    text: /^(std::)?thread::current\(\)\s*\.name\(\)$/,
  },
];

export const rust: Language = {
  files: /\.rs$/,
  grammar: () => "rust",
  patterns: [...DIRECTIVES, ...TYPES, ...TESTS, ...DEAD_CODE],

  blocks: ["source_file", "block", "declaration_list"],
  functions: ["function_item"],
  imports: ["use_declaration"],
  assertion: /^(\w+::)?(debug_)?assert\w*!/,

  testName: (node) => (has(node, TEST) ? node.textOf("name") : undefined),
  declaresTests: (node) => has(node, TEST) || (node.type === "mod_item" && has(node, FOR_TESTS)),
  isInlineTest: (node) => isTestItem(node) || Boolean(node.around(isTestItem)),
  attributes: attributesOf,
  examples: (node) =>
    node.isComment && /^\/\/[/!]\s*assert\w*!/.test(node.text) ? [node.text.replace(/\s+/g, "")] : [],
};
