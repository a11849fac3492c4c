import { type Change, type Entry, type Repository, SUBMODULE_MODE } from "../../workspace/repository.ts";
import type { FileChange } from "./situation.ts";

const LINK_MODE = "120000";

/** Nothing is read of a larger file but that it changed. */
const LARGEST_TEXT = 20_000_000;

export const isSubmodule = ({ before, after }: Change) => (after ?? before)?.mode === SUBMODULE_MODE;

/** The texts of the changed files, with the two halves of a move made one. `renames` goes from old paths to new. */
export async function readChanges(
  repository: Repository,
  all: Change[],
  renames: Map<string, string>,
): Promise<FileChange[]> {
  const changes = all.filter((change) => !isSubmodule(change));
  const entries = changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat());
  const contents = await repository.read(entries);
  const texts = new Map(entries.map((entry, index) => [entry, decode(entry, contents[index] ?? Buffer.of())]));
  const textOf = (entry?: Entry | null) => (entry ? (texts.get(entry) ?? "") : null);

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

/** Compilers read UTF-16 too, given its mark. Bytes that are no UTF-8 stay distinct, so that a change shows. */
function decode({ hash }: Entry, bytes: Buffer): string {
  if (bytes.length > LARGEST_TEXT) return hash + bytes.toString("latin1", 0, LARGEST_TEXT);
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return new TextDecoder("utf-16le").decode(bytes);
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return new TextDecoder("utf-16be").decode(bytes);

  const text = new TextDecoder().decode(bytes);
  return text.includes("\uFFFD") ? bytes.toString("latin1") : text;
}
