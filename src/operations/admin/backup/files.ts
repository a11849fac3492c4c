// The files that a backup holds beside the database. A backup and a state folder have the same layout.
import { createHash } from "node:crypto";
import { type CopySyncOptions, cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { inflateSync } from "node:zlib";
import { makePrivateFolder } from "../../../base/paths.ts";
import { tryLstat } from "../../../workspace/locate.ts";

/** Marks a copy in progress. Eval suites and later copies ignore folders with this prefix. */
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

/** Whether a file is a loose git object whose content does not match the hash in its name. */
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

/** Copies each project's git objects, trust record and own eval cases. The rest of its folder can be regenerated. */
export function copyProjects(from: string, to: string): void {
  for (const source of listProjectFolders(from)) {
    const target = join(to, "projects", basename(source));
    copyObjects(join(source, "git/objects"), join(target, "git/objects"));
    copyMissing(source, target, ["trust.json"]);

    // Cases are copied whole, so that two versions of one are never mixed. Symbolic links in a case are kept as they
    // are.
    const cases = listFolder(join(source, "own")).filter((name) => !name.startsWith(DRAFT_PREFIX));
    copyMissing(join(source, "own"), join(target, "own"), cases, { verbatimSymlinks: true });
  }
}

/** Git objects never change, so an existing object is replaced only if it is damaged. */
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

/** Copies the settings, teams and goal files that `to` lacks, but no keys. Returns the files that it wrote. */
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

/** Copies through a temporary folder. A partial copy would count as present, so no later run would repair it. */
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
