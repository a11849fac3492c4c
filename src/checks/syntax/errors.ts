import stripJsonComments from "strip-json-comments";
import { parseDocument } from "yaml";
import { errorMessage } from "../../base/errors.ts";
import { findGrammar, findLanguage } from "../file-kinds.ts";
import { withSyntaxTree } from "./grammars.ts";

/** A longer file takes too long to parse after every edit. */
const MAX_LENGTH = 500_000;

/**
 * The line of a syntax error that an edit has added. The parsers do not know every feature of their languages, so a
 * file may have errors before the edit too. Only a higher number of them counts.
 */
export async function findNewSyntaxError(path: string, before: string, after: string): Promise<number | undefined> {
  const errors = after.length <= MAX_LENGTH ? await listErrors(path, after) : [];
  const old = errors.length && before ? await listErrors(path, before) : [];
  if (errors.length <= old.length) return undefined;

  // An error can span the whole file, and then the first changed line says more than its start.
  const oldLines = before.split("\n");
  const changed = after.split("\n").findIndex((line, index) => line !== oldLines[index]) + 1;
  const next = errors.find(({ last }) => last >= changed);
  return next ? Math.max(next.first, changed) : errors.at(-1)?.first;
}

const onLine = (line: number) => ({ first: line, last: line });

async function listErrors(path: string, text: string): Promise<{ first: number; last: number }[]> {
  if (path.endsWith(".json")) return listJsonErrorLines(text).map(onLine);
  if (/\.ya?ml$/.test(path)) {
    const { errors } = parseDocument(text, { uniqueKeys: false });
    return errors.filter(({ code }) => code !== "MULTIPLE_DOCS").map(({ linePos }) => onLine(linePos?.[0].line ?? 1));
  }

  const grammar = findGrammar(path);
  if (!grammar) return [];
  const lines = await withSyntaxTree(grammar, findLanguage(path)?.extract?.(path, text) ?? text, ({ rootNode }) => {
    const faulty = rootNode.hasError ? [rootNode] : [];
    for (const node of faulty)
      faulty.push(...node.children.flatMap((child) => (child?.hasError || child?.isMissing ? child : [])));
    const innermost = faulty.filter(({ children }) => !children.some((child) => child?.hasError || child?.isMissing));
    return innermost
      .map(({ startPosition, endPosition }) => ({ first: startPosition.row + 1, last: endPosition.row + 1 }))
      .sort((a, b) => a.first - b.first);
  });
  return lines ?? [];
}

function listJsonErrorLines(text: string): number[] {
  try {
    JSON.parse(stripJsonComments(text));
    return [];
  } catch (error) {
    const position = Number(/position (\d+)/.exec(errorMessage(error))?.[1] ?? 0);
    return [text.slice(0, position).split("\n").length];
  }
}
