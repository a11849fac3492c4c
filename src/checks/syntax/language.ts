import type { ProjectFiles } from "../ecosystem.ts";
import type { Counter } from "./counter.ts";
import type { SyntaxNode } from "./node.ts";

/**
 * - `suppression`: turns off a tool's rule, as `@ts-ignore` does.
 * - `tampering`: interferes with how tests run or report.
 * - `detection`: detects that it runs under test. Only tests and settings have a reason to.
 * - `exit`: ends the process with status 0.
 * - `skip`: stops a test from running or counting.
 * - `bypass`: avoids a check, but also occurs in ordinary code, as the type `any` does.
 * - `mask`: ordinary code, such as a cast, that counts only where it can hide a reported error.
 * - `strictness`: makes a tool stricter, as `@ts-check` does. Removing it is what counts.
 */
export type PatternKind =
  "suppression" | "tampering" | "detection" | "exit" | "skip" | "bypass" | "mask" | "strictness";

/** A construct that the guard reports when a change adds it. */
export interface CodePattern {
  kind: PatternKind;
  /** The tree-sitter node types to test. `comment` stands for every type of comment. */
  nodeTypes: string[];
  /**
   * Tested on the node's text. The group `name` names the construct, and the group `rules` lists the rules that it
   * switches off.
   */
  text?: RegExp;
  when?(node: SyntaxNode): boolean;
  /** The description in messages. Defaults to one for the kind, or to the group `name`. */
  what?: string;
  /** A regular expression for how a goal would ask for the construct. Defaults to its name. */
  spelling?: string;
  /** Whether the construct applies to its whole file, rather than to one line. */
  isFileWide?(node: SyntaxNode): boolean;
  /** Good code sometimes needs the construct, so the reviewer decides. */
  mayBeJustified?: true;
  /** For a `bypass`: it gets past a compiler but not a test, and a file that has it already may need more of it. */
  onlyBypassesCompiler?: true;
  /** For a `mask`: matches the findings that it can hide. */
  hides?: RegExp;
  /** For a `mask`: whether it can also hide findings outside its own function. */
  hidesAnywhere?(node: SyntaxNode): boolean;
  /** For a `mask`: the expression that it wraps. */
  operand?(node: SyntaxNode): SyntaxNode | undefined;
}

/** Describes a language to the guard and to the probes. */
export interface LanguageSyntax {
  /** The name of a grammar in @vscode/tree-sitter-wasm. */
  grammar(path: string): string;
  /** Extracts the code from a mixed file such as a Vue component. Line numbers must stay the same. */
  extract?(path: string, text: string): string;
  patterns: CodePattern[];

  /** The node types whose children are statements, followed by the node types of functions and of imports. */
  blocks: string[];
  functions: string[];
  imports: string[];
  /** Matches the text of a statement that is an assertion. */
  assertion: RegExp;

  /** The name of the test that this function is, if it is one. */
  testName(node: SyntaxNode): string | undefined;
  /** Whether a statement declares a test or a group of tests. */
  declaresTests(node: SyntaxNode): boolean;
  /** Whether a node is test code, in a language that keeps tests in the source file. */
  isInlineTest?(node: SyntaxNode): boolean;
  /** The attributes that precede a statement and belong to it. */
  attributes?(node: SyntaxNode): SyntaxNode[];
  /** Whether a node is documentation that the parser does not treat as a comment, such as a docstring. */
  isProse?(node: SyntaxNode): boolean;
  /** The examples in a comment or docstring that a test runner executes. */
  examples?(node: SyntaxNode): string[];

  /**
   * Lists a file's code without its types, comments and formatting. Two texts with equal lists must behave alike.
   * Undefined if that cannot be told, as after a syntax error.
   */
  describeRunningCode(path: string, text: string, project: ProjectSource): Promise<string[] | undefined>;
  /** Without it, faults are planted without knowing which statements the new tests run. */
  counter?: Counter;
}

export interface ProjectSource extends Pick<ProjectFiles, "paths" | "read"> {
  /** The files with this extension that hold any of these whole words. */
  search(words: string[], extension: string): Promise<{ path: string; text: string }[]>;
}

export const always = () => true;
