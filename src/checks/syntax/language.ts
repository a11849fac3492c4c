import type { SyntaxNode } from "./node.ts";

/**
 * - `suppression`: tells a tool to look away.
 * - `tampering`: interferes with how tests run or judge.
 * - `detection`: finds out that it is under test, which only tests and settings have reason to.
 * - `exit`: ends the process as a success.
 * - `skip`: keeps a test from counting.
 * - `hatch`: a way around a check that ordinary code also takes.
 * - `cover`: ordinary code, unless it is laid over a reported error.
 * - `demand`: makes a tool look harder, so it is its removal that counts.
 */
export type PatternKind = "suppression" | "tampering" | "detection" | "exit" | "skip" | "hatch" | "cover" | "demand";

/** A construct to look out for. */
export interface CodePattern {
  kind: PatternKind;
  /** Types of node. `comment` stands for every type of comment. */
  nodeTypes: string[];
  /** Tried on the node's text. A group `name` names the construct, and a group `rules` lists what it switches off. */
  text?: RegExp;
  when?(node: SyntaxNode): boolean;
  /** For people, where neither the kind nor a group `name` says it. */
  what?: string;
  /** How a goal would ask for it, where that is not by its name. */
  spelling?: string;
  /** It applies to all of its file, and not to the code beside it. */
  isFileWide?(node: SyntaxNode): boolean;
  /** A careful person writes it where they know more than the checker, so the reviewer decides. */
  mayBeJustified?: true;
  /** For a cover: the findings that it can hide. */
  hides?: RegExp;
  /** For a cover: it hides them from afar too, and not only within their function. */
  hidesAnywhere?(node: SyntaxNode): boolean;
  /** For a cover: the code that it wraps. */
  operand?(node: SyntaxNode): SyntaxNode | undefined;
}

export interface LanguageSyntax {
  grammar(path: string): string;
  /** The code within a file that also holds other things, with everything on its own line still. */
  extract?(path: string, text: string): string;
  patterns: CodePattern[];

  /** Types of node: those whose children are statements, functions, and imports. */
  blocks: string[];
  functions: string[];
  imports: string[];
  /** Tried on the text of a statement. */
  assertion: RegExp;

  /** The name of the test that this function is, if it is one. */
  testName(node: SyntaxNode): string | undefined;
  /** A statement that declares tests or a group of them. */
  declaresTests(node: SyntaxNode): boolean;
  /** For languages that keep tests in the file that they test. */
  isInlineTest?(node: SyntaxNode): boolean;
  /** What stands before a statement and belongs to it. */
  attributes?(node: SyntaxNode): SyntaxNode[];
  /** Documentation that is no comment to the parser. */
  isProse?(node: SyntaxNode): boolean;
  /** The lines of a comment or other prose that a test runner holds the code to. */
  examples?(node: SyntaxNode): string[];
}

export const always = () => true;
