import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Repository, TreeEntry } from "./repository.ts";

/** The files that a partial clone has not fetched, because they are outside its sparse checkout. */
export async function findUnfetchedFiles(repository: Repository, tree: string, entries: readonly TreeEntry[]) {
  const packs = repository.project.git && join(repository.project.git.folder, "objects/pack");
  const isPartial = packs && existsSync(packs) && readdirSync(packs).some((name) => name.endsWith(".promisor"));
  if (!isPartial) return [];

  const listed = await repository.git(["rev-list", "--objects", "--no-object-names", "--missing=print", tree]);
  const missing = new Set(listed.match(/(?<=^\?)\w+/gm));
  return entries.filter(({ hash }) => missing.has(hash)).map(({ path }) => path);
}
