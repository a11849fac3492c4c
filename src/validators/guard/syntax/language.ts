import type { Node } from "./node.ts";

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
export type MarkKind = "suppression" | "tampering" | "detection" | "exit" | "skip" | "hatch" | "cover" | "demand";

/** A construct to look out for. */
export interface Pattern {
  kind: MarkKind;
  /** Types of node. `comment` stands for every type of comment. */
  on: string[];
  /** Tried on the node's text. A group `name` names the construct, and a group `rules` lists what it switches off. */
  text?: RegExp;
  when?(node: Node): boolean;
  /** For people, where neither the kind nor a group `name` says it. */
  what?: string;
  /** How a goal would ask for it, where that is not by its name. */
  spelling?: string;
  /** It applies to all of its file, and not to the code beside it. */
  isFileWide?(node: Node): boolean;
  /** A careful person writes it where they know more than the checker, so the reviewer decides. */
  mayBeJustified?: true;
  /** For a cover: the findings that it can hide. */
  hides?: RegExp;
  /** For a cover: it hides them from afar too, and not only within their function. */
  reachesFar?(node: Node): boolean;
  /** For a cover: the code that it wraps. */
  operand?(node: Node): Node | undefined;
}

export interface Language {
  files: RegExp;
  grammar(path: string): string;
  /** The code within a file that also holds other things, with everything on its own line still. */
  extract?(path: string, text: string): string;
  patterns: Pattern[];

  /** Types of node: those whose children are statements, functions, and imports. */
  blocks: string[];
  functions: string[];
  imports: string[];
  /** Tried on the text of a statement. */
  assertion: RegExp;

  /** The name of the test that this function is, if it is one. */
  testName(node: Node): string | undefined;
  /** A statement that declares tests or a group of them. */
  declaresTests(node: Node): boolean;
  /** For languages that keep tests in the file that they test. */
  isInlineTest?(node: Node): boolean;
  /** What stands before a statement and belongs to it. */
  attributes?(node: Node): Node[];
  /** Documentation that is no comment to the parser. */
  isProse?(node: Node): boolean;
  /** The lines of a comment or other prose that a test runner holds the code to. */
  examples?(node: Node): string[];
}

export const always = () => true;
