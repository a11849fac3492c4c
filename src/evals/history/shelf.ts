import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { isWithin, makeFolder } from "../../config/paths.ts";
import { UserError } from "../../config/user-error.ts";
import type { Caller } from "../../operations/caller.ts";
import { privateGit } from "../../workspace/git.ts";
import type { Project } from "../../workspace/project.ts";
import { removeFolder } from "../../workspace/remove.ts";
import { type Change, type Entry, Repository, SUBMODULE_MODE } from "../../workspace/repository.ts";
import { isSecretFile } from "../../workspace/secret-files.ts";
import { readCase } from "../case.ts";
import { type CaseCheck, checkCase } from "../check.ts";
import { type Lab, openLab } from "../lab.ts";
import { ownSuiteFolder } from "../suite.ts";

/** The suite that one project's new cases go to. */
export interface Shelf {
  folder: string;
  lab: Lab;
  repository: Repository;
}

/** A case that is still in git. */
export interface Draft {
  name: string;
  /** The lines of its case.yaml. */
  fields: Record<string, unknown>;
  start: string;
  hidden: Change[];
  solution: Change[];
}

const MOST_FILES = 20_000;
const MOST_BYTES = 100 * 1024 * 1024;

export async function openShelf(caller: Caller, project: Project, out: string | undefined): Promise<Shelf> {
  const inProject: Caller = Object.assign(Object.create(caller), { folder: project.root });
  const given = out === undefined ? await ownSuiteFolder(inProject) : resolve(caller.folder, out);
  const repository = new Repository(caller.paths, project, caller.env.PATH);
  try {
    makeFolder(given);
  } catch (error) {
    throw new UserError(`Cases cannot be kept in ${given} (${(error as Error).message}). Name a folder with --out.`);
  }

  const folder = realpathSync(given);
  if (folder === project.root) throw new UserError("--out is the project itself. Name a folder for the cases alone.");
  return { folder, repository, lab: await openLab(inProject, { name: "own", folder, cases: [] }) };
}

export const holds = ({ folder }: Shelf, name: string) => existsSync(join(folder, name));

/** Writes a case aside and proves it. Unless it is unsound, one rename then puts it in the suite. */
export async function shelve(shelf: Shelf, draft: Draft, rounds = 1): Promise<CaseCheck> {
  const { lab, repository } = shelf;
  // One level down, where a run of the suite does not take it for a case.
  const aside = mkdtempSync(join(shelf.folder, ".draft-"));
  const folder = join(aside, draft.name);

  try {
    await writeCase(shelf, draft, folder);
    const check = await checkCase(lab, { ...readCase(folder), project: repository.project.root }, rounds);
    lab.caller.signal.throwIfAborted();

    if (check.outcome !== "unsound" && !holds(shelf, draft.name)) renameSync(folder, join(shelf.folder, draft.name));
    return check;
  } finally {
    await removeFolder(aside);
  }
}

async function writeCase(shelf: Shelf, { name, fields, start, hidden, solution }: Draft, folder: string) {
  const { repository, lab } = shelf;
  const { root } = repository.project;
  const written = (changes: Change[]) => changes.flatMap(({ after }) => after ?? []);
  const parts = { repo: await repository.entries(start), hidden: written(hidden), solution: written(solution) };

  const all = Object.values(parts).flat();
  const belongs = ({ path, mode }: Entry) =>
    mode !== SUBMODULE_MODE && !isSecretFile(path) && !isWithin(join(root, path), shelf.folder);
  await refuseHuge(repository, all.filter(belongs));
  const secrets = new Set(all.map(({ path }) => path).filter(isSecretFile));
  if (secrets.size) lab.caller.warn(`Left out, as it may hold secrets: ${[...secrets].slice(0, 5).join(", ")}.`);

  for (const [part, entries] of Object.entries(parts)) {
    const kept = entries.filter(belongs);
    if (kept.length || part === "repo") await checkOut(shelf, kept, join(folder, part));
  }

  const deleted = [...hidden, ...solution].flatMap(({ before, after }) => (before && !after ? before : []));
  const removes = [...new Set(deleted.filter(belongs).map(({ path }) => path))];
  // A suite inside the project may be committed, and then has to work in every clone.
  const project = isWithin(shelf.folder, root) ? relative(join(shelf.folder, name), root) : root;
  const lines = Object.entries({ ...fields, removes, project }).filter(([, value]) => isSet(value));
  writeFileSync(join(folder, "case.yaml"), stringify(Object.fromEntries(lines), { lineWidth: 0 }));
}

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

async function refuseHuge({ git }: Repository, entries: Entry[]): Promise<void> {
  const input = entries.map(({ hash }) => `${hash}\n`).join("");
  const sizes = await git(["cat-file", "--batch-check=%(objectsize)"], { input });
  const bytes = sizes.split("\n").reduce((sum, size) => sum + (Number(size) || 0), 0);

  if (entries.length > MOST_FILES || bytes > MOST_BYTES)
    throw new UserError(
      "A case of this project would pass the limit of 20,000 files or 100 MiB. Write a smaller one by hand.",
    );
}

/** Git writes the files, since it knows modes and links and refuses a path that leads out of the folder. */
function checkOut({ repository, lab }: Shelf, entries: Entry[], tree: string): Promise<void> {
  mkdirSync(tree, { recursive: true });
  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const git = privateGit(repository.gitDir, lab.env.PATH, { tree, index });
    const input = entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}\0`).join("");
    await git(["update-index", "-z", "--index-info"], { input });
    await git(["checkout-index", "--all"]);
  });
}
