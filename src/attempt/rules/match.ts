// Finds where a rule applies in a file, with ast-grep.

import { createRequire } from "node:module";
import type * as AstGrep from "@ast-grep/napi";
import { groupBy } from "../../base/group-by.ts";
import type { TextEdit } from "../../base/text.ts";
import type { Rule } from "../../state/memory/rules.ts";

export type Node = AstGrep.SgNode;
export type Rewrite = Pick<Rule, "language" | "pattern" | "replacement" | "within" | "notStrings">;

/** One replacement in a file. Lines count from 1. */
export interface Edit extends TextEdit {
  node: Node;
  firstLine: number;
  lastLine: number;
}

/** Only languages that the guard reads, because it has to vouch for a rule. */
const LANGUAGES: [RegExp, string][] = [
  [/\.[cm]?ts$/, "TypeScript"],
  [/\.tsx$/, "Tsx"],
  [/\.[cm]?jsx?$/, "JavaScript"],
  [/\.pyi?$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
];
export const VARIABLE = /\$(\$\$)?([A-Z][A-Z\d_]*)/g;
export const STRING = /^["'`]/;

export const findRuleLanguage = (path: string) => LANGUAGES.find(([pattern]) => pattern.test(path))?.[1];

let library: typeof AstGrep | undefined;

function loadLibrary(): typeof AstGrep {
  if (library) return library;
  const require = createRequire(import.meta.url);
  const loaded: typeof AstGrep = require("@ast-grep/napi");
  loaded.registerDynamicLanguage(
    Object.fromEntries(["python", "go", "rust"].map((name) => [name, require(`@ast-grep/lang-${name}`)])),
  );
  library = loaded;
  return library;
}

/** False on a platform for which ast-grep has no binary. Goals then run without rules. */
export function areRulesAvailable(): boolean {
  try {
    return Boolean(loadLibrary());
  } catch {
    return false;
  }
}

export const parseSource = (language: string, source: string): Node => loadLibrary().parse(language, source).root();

export function locate(node: Node) {
  const { start, end } = node.range();
  return { start: start.index, end: end.index, firstLine: start.line + 1, lastLine: end.line + 1 };
}

export const indentAt = (source: string, index: number) =>
  /^[ \t]*/.exec(source.slice(source.lastIndexOf("\n", index - 1) + 1, index))?.[0] ?? "";

/** Code without what a formatter may add or remove. */
export const withoutLayout = (code: string) => code.replace(/\s+/g, "").replace(/,(?=[)\]}])|;(?=\}|$)/g, "");

/** Empty if the pattern is not one piece of valid code. */
export function findMatches({ pattern, within }: Rewrite, root: Node): Node[] {
  try {
    return root.findAll({
      rule: within ? { kind: within.kind, pattern: { context: within.context, selector: within.kind } } : { pattern },
    });
  } catch {
    return [];
  }
}

/** Every match of a rewrite that can be replaced without loss, in order. */
export function findEdits(rewrite: Rewrite, root: Node, source: string): Edit[] {
  const { pattern, replacement, notStrings = [] } = rewrite;
  const lineEnd = source.includes("\r\n") ? "\r\n" : "\n";

  return findMatches(rewrite, root).flatMap((node) => {
    const place = locate(node);
    const fill = (template: string) =>
      template
        .replaceAll("\n", lineEnd + indentAt(source, place.start))
        .replace(VARIABLE, (whole, many: string | undefined, name: string) => {
          if (!many) return node.getMatch(name)?.text() ?? whole;
          const parts = node.getMultipleMatches(name).map(locate);
          return source.slice(parts[0]?.start ?? 0, parts.at(-1)?.end ?? 0);
        });
    if (notStrings.some((name) => STRING.test(fill(name)))) return [];
    // ast-grep also matches code with more than the pattern, such as `async` or a comment, which would be lost.
    return withoutLayout(fill(pattern)) === withoutLayout(node.text())
      ? { ...place, node, text: fill(replacement) }
      : [];
  });
}

/**
 * Pairs findings, given by their lines, with edits. A finding has no column, so a line counts only if it has exactly as
 * many matches as findings.
 */
export function selectAtLines(edits: Edit[], lines: number[]): { edit: Edit; line: number }[] {
  return [...groupBy(lines, (line) => line)].flatMap(([line, { length }]) => {
    const starting = edits.filter(({ firstLine }) => firstLine === line);
    const own = starting.length
      ? starting
      : edits.filter(({ firstLine, lastLine }) => firstLine < line && line <= lastLine);
    return own.length === length ? own.map((edit) => ({ edit, line })) : [];
  });
}

/** Drops each edit that overlaps an earlier one, and sorts the rest. */
export function withoutOverlaps<Item extends TextEdit>(edits: Item[]): Item[] {
  let end = 0;
  return edits
    .toSorted((a, b) => a.start - b.start || b.end - a.end)
    .filter((edit) => {
      const isFree = edit.start >= end;
      if (isFree) end = edit.end;
      return isFree;
    });
}
