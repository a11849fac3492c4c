// The files that a backup holds beside the database. A backup and a state folder have the same layout.
import { createHash } from "node:crypto";
import { type CopySyncOptions, cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { makePrivateFolder } from "../../../base/paths.ts";
import { tryLstat } from "../../../workspace/locate.ts";

/** An eval suite ignores a folder whose name starts like this, and so does a later copy. */
const DRAFT_PREFIX = ".draft-";

export const listFolder = (folder: string) => (existsSync(folder) ? readdirSync(folder) : []);

/** The files and links under a folder, relative to it. Links are not followed. */
export function listFilesRecursively(folder: string): string[] {
  return listFolder(folder).flatMap((name) =>
    tryLstat(join(folder, name))?.isDirectory()
      ? listFilesRecursively(join(folder, name)).map((path) => join(name, path))
      : name,
  );
}

export const listProjectFolders = (root: string) =>
  listFolder(join(root, "projects"))
    .map((name) => join(root, "projects", name))
    .filter((folder) => tryLstat(folder)?.isDirectory());

/** A loose git object is named by the hash of its content. Any other file passes. */
export function isDamagedObject(file: string): boolean {
  const [, prefix, rest] = /\/objects\/([\da-f]{2})\/([\da-f]{38}|[\da-f]{62})$/.exec(file) ?? [];
  if (!prefix || !rest) return false;
  try {
    const hash = createHash(rest.length === 38 ? "sha1" : "sha256").update(inflateSync(readFileSync(file)));
    return hash.digest("hex") !== prefix + rest;
  } catch {
    return true;
  }
}

/** Copies each project's git objects, trust and own eval cases. The rest of its folder can be made again. */
export function copyProjects(from: string, to: string): void {
  for (const source of listProjectFolders(from)) {
    const target = join(to, "projects", basename(source));
    copyObjects(join(source, "git/objects"), join(target, "git/objects"));
    copyMissing(source, target, ["trust.json"]);

    // Case by case, since a mix of two versions of one would be neither. A case's links are part of it.
    const cases = listFolder(join(source, "own")).filter((name) => !name.startsWith(DRAFT_PREFIX));
    copyMissing(join(source, "own"), join(target, "own"), cases, { verbatimSymlinks: true });
  }
}

/** Git objects never change, so one that is there already is replaced only if it is damaged. */
function copyObjects(from: string, to: string): void {
  for (const path of listFilesRecursively(from).filter(
    (each) => !each.includes("tmp_") && !each.includes(DRAFT_PREFIX),
  )) {
    const [source, target] = [join(from, path), join(to, path)];
    const present = tryLstat(target);
    const isWanted = !present || (present.size !== tryLstat(source)?.size && isDamagedObject(target));
    if (isWanted && !isDamagedObject(source)) copyAtomically(source, target);
  }
}

/** The settings, and the teams and goal files beside them, but not the keys. Gives the files that it wrote. */
export function copySettings(from: string, to: string): string[] {
  const inFolders = ["teams", "goals"].flatMap((folder) =>
    listFolder(join(from, folder))
      .filter((name) => !name.startsWith(DRAFT_PREFIX))
      .map((name) => join(folder, name)),
  );
  return copyMissing(from, to, ["config.yaml", ...inFolders], { dereference: true });
}

function copyMissing(from: string, to: string, names: string[], links?: CopySyncOptions): string[] {
  const missing = names.filter((name) => existsSync(join(from, name)) && !tryLstat(join(to, name)));
  for (const name of missing) copyAtomically(join(from, name), join(to, name), links);
  return missing.map((name) => join(to, name));
}

/** Half a copy would count as present, and no later try would mend it. */
function copyAtomically(source: string, target: string, links?: CopySyncOptions): void {
  const drafts = join(dirname(target), `${DRAFT_PREFIX}copy`);
  const draft = join(drafts, basename(target));
  rmSync(drafts, { recursive: true, force: true });
  try {
    makePrivateFolder(drafts);
    cpSync(source, draft, { recursive: true, ...links });
    renameSync(draft, target);
  } finally {
    rmSync(drafts, { recursive: true, force: true });
  }
}
