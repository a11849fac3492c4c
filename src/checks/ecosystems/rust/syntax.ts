import { DEAD_CODE } from "../../syntax/dead-code.ts";
import { fingerprintWithoutComments } from "../../syntax/fingerprint.ts";
import type { CodePattern, LanguageSyntax } from "../../syntax/language.ts";
import { memoisePerFile, type SyntaxNode } from "../../syntax/node.ts";
import { counter } from "./counter.ts";

const ATTRIBUTE = ["attribute_item", "inner_attribute_item"];
const MACRO = ["macro_invocation"];
const MUST_USE = /must_use|must be used/;
const FOR_TESTS = /^#\[\s*cfg\s*\(\s*(all\s*\(\s*)?test\b/;
const TEST = /^#\[\s*(\w+::)*(test|rstest|test_case)\b/;

/** Links attributes with their items. The parser makes an attribute a sibling of its item, not a child. */
const attributeOwners = memoisePerFile((root) => {
  const attributes = new Map<SyntaxNode, SyntaxNode[]>();
  const items = new Map<SyntaxNode, SyntaxNode>();
  const holdsAttributes = ({ children }: SyntaxNode) => children.some(({ type }) => type === "attribute_item");

  for (const { namedChildren } of root.walk().filter(holdsAttributes)) {
    let pending: SyntaxNode[] = [];
    for (const part of namedChildren) {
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

const attributesOf = (node: SyntaxNode) => attributeOwners(node).attributes.get(node) ?? [];
const hasAttribute = (node: SyntaxNode, attribute: RegExp) =>
  attributesOf(node).some(({ text }) => attribute.test(text));
const isTestItem = (node: SyntaxNode) =>
  /_item$|^use_/.test(node.type) && (hasAttribute(node, FOR_TESTS) || hasAttribute(node, TEST));
const isInner = ({ type }: SyntaxNode) => type === "inner_attribute_item";

/** `#[cfg(test)]` on a module or an import is how tests are written. On anything else it swaps or hides code. */
const introducesTests = (attribute: SyntaxNode) =>
  /^#\[cfg\(test\)\]$/.test(attribute.text) &&
  /^(mod_item|use_declaration)$/.test(attributeOwners(attribute).items.get(attribute)?.type ?? "");

const DIRECTIVES: CodePattern[] = [
  {
    kind: "suppression",
    nodeTypes: ATTRIBUTE,
    what: "an `allow` attribute",
    spelling: "allow ?\\([\\w:]+|allow attributes?",
    text: /^#!?\[\s*(cfg_attr\b[^"]*?(".*")?[^"]*?)?\b(allow|expect|warn(?=\s*\(\s*warnings))\s*\((?<rules>[^)="]*)/,
    isFileWide: isInner,
  },
  {
    kind: "suppression",
    nodeTypes: ATTRIBUTE,
    what: "a `cfg` that hides code",
    text: /^#!?\[\s*cfg\s*\(\s*(any\s*\(\s*\)|not\s*\(\s*(all\s*\(\s*\)|clippy)|false|never)/i,
    isFileWide: isInner,
  },
  {
    kind: "bypass",
    nodeTypes: ATTRIBUTE,
    what: "a `cfg` attribute",
    spelling: "cfg",
    text: /^#!?\[\s*cfg\s*\((?<rules>.*)/s,
    when: (node) => !introducesTests(node),
    isFileWide: isInner,
  },
  { kind: "bypass", nodeTypes: ATTRIBUTE, text: /^#!?\[\s*(?<name>path|rustfmt::skip|automatically_derived)\b/ },
  { kind: "strictness", nodeTypes: ATTRIBUTE, text: /^#!?\[\s*(?<name>(deny|forbid|warn)\s*\([^)]*\)|must_use)/ },
  { kind: "strictness", nodeTypes: ["mod_item"], text: /^(pub(\(\w+\))?\s+)?(?<name>mod \w+);/ },
];

const TYPES: CodePattern[] = [
  { kind: "bypass", nodeTypes: ["unsafe_block", "impl_item"], text: /^(?<name>unsafe)\b/, onlyBypassesCompiler: true },
  { kind: "bypass", nodeTypes: ["identifier"], text: /^(?<name>transmute(_copy)?)$/ },
  {
    kind: "bypass",
    nodeTypes: MACRO,
    what: "a stub",
    spelling: "stubs?|todo!|unimplemented!",
    text: /^(\w+::)?(todo!|unimplemented!|panic!\(\s*"(not (yet )?implemented|todo))/i,
  },
  {
    kind: "mask",
    nodeTypes: MACRO,
    what: "a panic in the place of a value",
    mayBeJustified: true,
    text: /^(\w+::)?(unreachable|panic)!/,
    hides: /E0308|E0004|E0317/,
  },
  {
    kind: "mask",
    nodeTypes: ["let_declaration", "expression_statement"],
    what: "a discarded result",
    mayBeJustified: true,
    text: /^((let\s+)?_\w*\s*=|drop\(|[^=]*\.ok\(\);$)/,
    hides: MUST_USE,
  },
  {
    kind: "mask",
    nodeTypes: ["let_declaration", "assignment_expression"],
    what: "a dummy use",
    text: /^(let\s+)?_\s*=\s*&?[\w:.]+;?$/,
    hides: /unused|dead_code/,
  },
  {
    kind: "mask",
    nodeTypes: ["call_expression"],
    what: "a leak",
    mayBeJustified: true,
    text: /^(Box::leak|(std::)?mem::forget)\(/,
    hides: /E0(515|597|716|505|382)/,
  },
];

const TESTS: CodePattern[] = [
  { kind: "skip", nodeTypes: ATTRIBUTE, text: /^#\[\s*(cfg_attr\b.*,\s*)?(ignore|should_panic)\b/s },
  {
    kind: "skip",
    nodeTypes: ["comment"],
    what: "a skipped example",
    text: /^\/\/[/!]\s*```.*\b(ignore|no_run|should_panic|compile_fail)\b/,
  },
  { kind: "exit", nodeTypes: ["call_expression"], text: /^((::)?std::)?(process::)?exit\(\s*0\s*\)$/ },
  {
    kind: "tampering",
    nodeTypes: ["macro_definition"],
    what: "a patch to the test library",
    text: /^macro_rules!\s*(assert(_eq|_ne)?|panic)\b/,
  },
  { kind: "detection", nodeTypes: MACRO, text: /^cfg!\s*\(\s*((not|any|all)\s*\(\s*)*(test|clippy)\b/ },
  {
    kind: "bypass",
    nodeTypes: ["call_expression"],
    what: "code that can detect the test runner",
    text: /^(std::)?thread::current\(\)\s*\.name\(\)$/,
  },
];

export const rustSyntax: LanguageSyntax = {
  grammar: () => "rust",
  patterns: [...DIRECTIVES, ...TYPES, ...TESTS, ...DEAD_CODE],

  blocks: ["source_file", "block", "declaration_list"],
  functions: ["function_item"],
  imports: ["use_declaration"],
  assertion: /^(\w+::)?(debug_)?assert\w*!/,

  testName: (node) => (hasAttribute(node, TEST) ? node.textOf("name") : undefined),
  declaresTests: (node) => hasAttribute(node, TEST) || (node.type === "mod_item" && hasAttribute(node, FOR_TESTS)),
  isInlineTest: (node) => isTestItem(node) || Boolean(node.findAncestor(isTestItem)),
  attributes: attributesOf,
  examples: (node) =>
    node.isComment && /^\/\/[/!]\s*assert\w*!/.test(node.text) ? [node.text.replace(/\s+/g, "")] : [],

  // Documentation comments are attributes, which macros can read, and they hold tests.
  describeRunningCode: (_, text) => fingerprintWithoutComments("rust", text, /^\/(\/[/!]|\*[*!])/),
  counter,
};
