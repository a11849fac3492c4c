import { findInvalidSequences } from "../../../agent/tools/splice.ts";
import { decodeBytes } from "../../../base/text-file.ts";
import { SUBMODULE_MODE, type TreeChange, type TreeEntry } from "../../../workspace/git/repository.ts";
import type { Candidate } from "../validator.ts";
import type { FileChange } from "./guard-input.ts";

const LINK_MODE = "120000";

/** Beyond this size, a file's content is represented by its hash. */
const MAX_TEXT_BYTES = 20_000_000;

/** In a larger file, such as an image, marking each invalid byte would take seconds. */
const MAX_MARKED_BYTES = 1_000_000;

const PRIVATE_USE = 0xe000;

export const isSubmodule = ({ before, after }: TreeChange) => (after ?? before)?.mode === SUBMODULE_MODE;

/** Reads both versions of each changed file. A move becomes one change. */
export async function readFileChanges({ spec, work, changes: all, workspaceConfig }: Candidate): Promise<FileChange[]> {
  const { repository } = workspaceConfig;
  const renames = await repository.renames(spec.start, work.tree);
  const changes = all.filter((change) => !isSubmodule(change));
  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = await repository.read(entries);
  const texts = new Map(entries.map((entry, index) => [entry, decode(entry, contents[index] ?? Buffer.of())]));
  const textOf = (entry?: TreeEntry | null) => (entry ? (texts.get(entry) ?? "") : null);

  const origins = new Map(changes.filter(({ path }) => renames.has(path)).map((old) => [renames.get(old.path), old]));
  return changes
    .filter(({ path }) => !renames.has(path))
    .map((change) => {
      const { path, after } = change;
      const origin = origins.get(path) ?? change;
      return {
        path,
        oldPath: origin.path,
        before: textOf(origin.before),
        after: textOf(after),
        isLink: after?.mode === LINK_MODE,
      };
    });
}

/**
 * Decodes a file so that different bytes always give different text. Otherwise an edit to invalid UTF-8 would be
 * invisible.
 */
function decode({ hash }: TreeEntry, bytes: Buffer): string {
  const text = decodeBytes(bytes.subarray(0, MAX_TEXT_BYTES));
  if (bytes.length <= MAX_TEXT_BYTES && !text.includes("\ufffd")) return text;
  if (bytes.length > MAX_MARKED_BYTES) return `${text}\n${hash}`;

  const sequences = findInvalidSequences(bytes);
  const marked = (sequence: Buffer) => String.fromCharCode(...Array.from(sequence, (byte) => PRIVATE_USE + byte));
  return text.replace(/\ufffd/g, (same) => marked(sequences.next().value ?? Buffer.from(same)));
}
