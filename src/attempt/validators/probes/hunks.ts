import { isUtf8 } from "node:buffer";
import { diffArrays } from "diff";
import { groupBy } from "../../../base/group-by.ts";
import { findInlineTestPattern, isTestFile } from "../../../checks/file-kinds.ts";
import type { Place } from "../../../state/queue/result.ts";
import { isPlainMode, type Repository, reverseChange, type TreeChange } from "../../../workspace/git/repository.ts";
import { getFileChanges } from "../regressions.ts";
import type { Candidate } from "../validator.ts";

/** A larger file, or one with more edited lines, counts as one hunk. */
const MAX_FILE_BYTES = 1_000_000;
const MAX_EDIT_LENGTH = 2000;

export interface ChangedFile {
  path: string;
  /** Two for a file that was moved. */
  changes: TreeChange[];
  /** Set for a text file that keeps its path and mode. A new file has an empty `before`. */
  texts?: { before: string; after: string };
}

/** Neighbouring changed lines, which can be taken out without the rest of the change. */
export interface Hunk {
  file: ChangedFile;
  /** The first line in the new file. */
  line: number;
  isTest: boolean;
  /** Undefined if the hunk is the whole file. */
  lines?: { added: string[]; removed: string[] };
}

export const toPlace = ({ file, line }: Hunk): Place => ({ file: file.path, line });

const splitLines = (text: string) => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export async function listHunks(candidate: Candidate): Promise<Hunk[]> {
  const { changes, workspaceConfig } = candidate;
  const { repository } = workspaceConfig;
  const { renamed } = await getFileChanges(candidate);
  const byPath = groupBy(changes, ({ path }) => renamed.get(path) ?? path);

  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const plain = entries.filter(({ mode }) => isPlainMode(mode));
  const sizes = await repository.sizes(plain);
  const small = plain.filter((_, index) => Number(sizes[index]) <= MAX_FILE_BYTES);
  const contents = await repository.read(small);
  const texts = new Map(
    contents.map((bytes, index) => [small[index]?.hash, isUtf8(bytes) ? String(bytes) : undefined]),
  );

  return [...byPath].flatMap(([path, own]) => {
    const { before, after } = (own.length === 1 && own[0]) || {};
    const [old, now] = [before ? texts.get(before.hash) : "", after ? texts.get(after.hash) : undefined];
    const isText = old !== undefined && now !== undefined && (!before || before.mode === after?.mode);
    const file = { path, changes: own, texts: isText ? { before: old, after: now } : undefined };
    return (before && splitFile(file)) || { file, line: 1, isTest: isTestFile(path) };
  });
}

function splitFile(file: ChangedFile): Hunk[] | undefined {
  if (!file.texts) return undefined;
  const { before, after } = file.texts;
  const parts = diffArrays(splitLines(before), splitLines(after), { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return undefined;

  const inlineTests = findInlineTestPattern(file.path)?.exec(after);
  // The blank line before a block of inline tests is added with the block.
  const lastCodeLine = inlineTests ? splitLines(after.slice(0, inlineTests.index).trimEnd()).length : Infinity;
  const hunks: Required<Hunk>[] = [];
  let line = 1;
  let open: Required<Hunk> | undefined;

  for (const { added, removed, value } of parts) {
    if (added || removed) {
      const isTest = isTestFile(file.path) || line > lastCodeLine;
      if (!open) hunks.push({ file, line, isTest, lines: { added: [], removed: [] } });
      open = hunks.at(-1);
      open?.lines[added ? "added" : "removed"].push(...value);
    } else open = undefined;
    if (!removed) line += value.length;
  }
  return hunks;
}

/** The text of a file with some of its hunks taken out. */
export function textWithout({ texts }: ChangedFile, hunks: Hunk[]): string {
  if (hunks.some(({ lines }) => !lines)) return texts?.before ?? "";

  const all = splitLines(texts?.after ?? "");
  for (const { line, lines } of hunks.toSorted((a, b) => b.line - a.line))
    all.splice(line - 1, lines?.added.length ?? 0, lines?.removed.join("") ?? "");
  return all.join("");
}

/** Returns the tree with these hunks taken out. */
export async function treeWithout(repository: Repository, tree: string, hunks: Hunk[]): Promise<string> {
  const changes: TreeChange[] = [];
  for (const [file, own] of groupBy(hunks, (hunk) => hunk.file)) {
    const entry = file.changes[0]?.after;
    const text = textWithout(file, own);
    if (!entry || !file.texts || text === file.texts.before) changes.push(...file.changes.map(reverseChange));
    else changes.push({ path: file.path, before: entry, after: { ...entry, hash: await repository.store(text) } });
  }
  return repository.applyChanges(tree, changes);
}
