import { existsSync, mkdirSync, mkdtempSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { stringify } from "yaml";
import { UserError } from "../../base/errors.ts";
import { isWithin, makeFolder } from "../../base/paths.ts";
import { removeFolder } from "../../base/remove-folder.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { privateGit } from "../../workspace/git/git.ts";
import type { Project } from "../../workspace/git/project.ts";
import { Repository, SUBMODULE_MODE, type TreeChange, type TreeEntry } from "../../workspace/git/repository.ts";
import { isSecretFile } from "../../workspace/snapshot/secret-files.ts";
import { readCase } from "../case.ts";
import { type CaseCheck, checkCase } from "../check.ts";
import { createEvalRun, type EvalRun } from "../eval-run.ts";
import { ownSuiteFolder } from "../suite.ts";

/** Adds cases from one project to the suite in `folder`. */
export interface CaseWriter {
  folder: string;
  evalRun: EvalRun;
  repository: Repository;
}

/** A case whose files are still git objects, before they are written to disk. */
export interface CaseDraft {
  name: string;
  /** The contents of case.yaml. */
  fields: Record<string, unknown>;
  start: string;
  hidden: TreeChange[];
  solution: TreeChange[];
}

const MAX_FILES = 20_000;
const MAX_BYTES = 100 * 1024 * 1024;

export async function openCaseWriter(
  app: App,
  caller: Caller,
  project: Project,
  out: string | undefined,
): Promise<CaseWriter> {
  const inProject: Caller = { ...caller, folder: project.root };
  const given = out === undefined ? await ownSuiteFolder(app.paths, inProject) : resolve(caller.folder, out);
  const repository = new Repository(app.paths, project, caller.env.PATH);
  try {
    makeFolder(given);
  } catch (error) {
    throw new UserError(`Cases cannot be kept in ${given} (${(error as Error).message}). Name a folder with --out.`);
  }

  const folder = realpathSync(given);
  if (folder === project.root) throw new UserError("--out is the project itself. Name a folder for the cases alone.");
  return { folder, repository, evalRun: await createEvalRun(app, inProject, { name: "own", folder, cases: [] }) };
}

export const hasCase = ({ folder }: CaseWriter, name: string) => existsSync(join(folder, name));

/**
 * Writes a case to a temporary folder and checks it there. Unless it is unsound, one rename moves it into the suite.
 */
export async function addCase(writer: CaseWriter, draft: CaseDraft, rounds = 1): Promise<CaseCheck> {
  const { evalRun, repository } = writer;
  return withDraftFolder(writer.folder, async (draftFolder) => {
    const folder = join(draftFolder, draft.name);
    await writeCase(writer, draft, folder);
    const check = await checkCase(evalRun, { ...readCase(folder), project: repository.project.root }, rounds);
    evalRun.caller.signal.throwIfAborted();

    if (check.outcome !== "unsound" && !hasCase(writer, draft.name))
      renameSync(folder, join(writer.folder, draft.name));
    return check;
  });
}

/** Gives `work` a temporary folder inside `parent`. A run of a suite does not pick up the cases in such a folder. */
export function withDraftFolder<Result>(parent: string, work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(parent, ".draft-"));
  return work(folder).finally(() => removeFolder(folder));
}

async function writeCase(writer: CaseWriter, { name, fields, start, hidden, solution }: CaseDraft, folder: string) {
  const { repository, evalRun } = writer;
  const { root } = repository.project;
  const written = (changes: TreeChange[]) => changes.flatMap(({ after }) => after ?? []);
  const parts = { repo: await repository.entries(start), hidden: written(hidden), solution: written(solution) };

  const all = Object.values(parts).flat();
  const belongs = ({ path, mode }: TreeEntry) =>
    mode !== SUBMODULE_MODE && !isSecretFile(path) && !isWithin(join(root, path), writer.folder);
  await refuseOversizedCase(repository, all.filter(belongs));
  const secrets = new Set(all.map(({ path }) => path).filter(isSecretFile));
  if (secrets.size) evalRun.caller.warn(`Left out, as it may hold secrets: ${[...secrets].slice(0, 5).join(", ")}.`);

  for (const [part, entries] of Object.entries(parts)) {
    const kept = entries.filter(belongs);
    if (kept.length || part === "repo") await checkOutEntries(repository, kept, join(folder, part), evalRun.env.PATH);
  }

  const deleted = [...hidden, ...solution].flatMap(({ before, after }) => (before && !after ? before : []));
  const removes = [...new Set(deleted.filter(belongs).map(({ path }) => path))];
  // A suite inside the project may be committed, and then has to work in every clone.
  const project = isWithin(writer.folder, root) ? relative(join(writer.folder, name), root) : root;
  const lines = Object.entries({ ...fields, removes, project }).filter(([, value]) => isSet(value));
  writeFileSync(join(folder, "case.yaml"), stringify(Object.fromEntries(lines), { lineWidth: 0 }));
}

const isSet = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));

async function refuseOversizedCase({ git }: Repository, entries: TreeEntry[]): Promise<void> {
  const input = entries.map(({ hash }) => `${hash}\n`).join("");
  const sizes = await git(["cat-file", "--batch-check=%(objectsize)"], { input });
  const bytes = sizes.split("\n").reduce((sum, size) => sum + (Number(size) || 0), 0);

  if (entries.length > MAX_FILES || bytes > MAX_BYTES)
    throw new UserError(
      "A case of this project would pass the limit of 20,000 files or 100 MiB. Write a smaller one by hand.",
    );
}

/** Git writes the files, since it knows modes and links and refuses a path that leads out of the folder. */
export function checkOutEntries(
  repository: Repository,
  entries: TreeEntry[],
  tree: string,
  programPath: string | undefined,
): Promise<void> {
  mkdirSync(tree, { recursive: true });
  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const git = privateGit(repository.gitDir, programPath, { tree, index });
    const input = entries.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}\0`).join("");
    await git(["update-index", "-z", "--index-info"], { input });
    await git(["checkout-index", "--all"]);
  });
}
