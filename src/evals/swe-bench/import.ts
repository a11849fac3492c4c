import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { stringify } from "yaml";
import { OTHER_CHECKS } from "../../base/config/schema.ts";
import { UserError } from "../../base/errors.ts";
import { isWithin } from "../../base/paths.ts";
import { truncateMiddle } from "../../base/text.ts";
import { narrowToFiles } from "../../checks/narrow.ts";
import type { Caller } from "../../operations/caller.ts";
import { MAX_GOAL_TEXT_LENGTH } from "../../operations/goals/text.ts";
import { GitError, userGit } from "../../workspace/git/git.ts";
import { Repository, type TreeChange } from "../../workspace/git/repository.ts";
import { readCase } from "../case.ts";
import { checkOutEntries, withDraftFolder } from "../history/case-writer.ts";
import { prepareFolder } from "../results-file.ts";
import { MAX_CASES } from "../suite.ts";
import { buildSetupScript, choosePython, chooseTestRun, needsInstall, providePython } from "./environment.ts";
import { type Instance, readInstances } from "./instances.ts";

export interface ImportOptions {
  repos: string;
  to: string;
  /** Globs for the ids of the instances to take. */
  only?: string[];
  progress?(text: string): void;
}

export interface ImportResult {
  folder: string;
  imported: number;
  /** The instances that the suite had already. */
  known: number;
  failed: { id: string; why: string }[];
}

const CLONE_TIMEOUT_MS = 60 * 60_000;

/** Makes a case of each instance. One that cannot be imported is reported, and does not stop the others. */
export async function importInstances(caller: Caller, file: string, options: ImportOptions): Promise<ImportResult> {
  const isWanted = picomatch(options.only ?? "*");
  const instancesFile = resolve(caller.folder, file);
  const instances = readInstances(instancesFile).filter(({ instance_id }) => isWanted(instance_id));
  if (!instances.length) throw new UserError(`--only: no instance in ${file} has such an id.`);
  if (instances.length > MAX_CASES)
    throw new UserError(`${file} has more than a suite's limit of ${MAX_CASES} cases. Choose some with --only.`);

  const repos = resolve(caller.folder, options.repos);
  const folder = realpathSync(prepareFolder(resolve(caller.folder, options.to)));
  const openRepository = memoise((name) => findOrClone(caller, repos, name, options.progress));
  const findPython = memoise(async (version) => {
    const why = await providePython(caller, version);
    if (why)
      caller.warn(
        `${why}. Cases that need Python ${version} get today's packages, which old projects seldom work with. To mend that, delete them and import again.`,
      );
    return !why;
  });

  const result: ImportResult = { folder, imported: 0, known: 0, failed: [] };
  for (const instance of instances) {
    caller.signal.throwIfAborted();
    const id = instance.instance_id;
    try {
      if (existsSync(join(folder, id))) result.known++;
      else {
        const source = await openRepository(instance.repo);
        await writeCase(caller, instance, { folder, instancesFile, source, findPython });
        result.imported++;
      }
    } catch (error) {
      if (!(error instanceof UserError || error instanceof GitError)) throw error;
      result.failed.push({ id, why: error.message });
    }
  }
  return result;
}

function memoise<Value>(load: (key: string) => Promise<Value>): (key: string) => Promise<Value> {
  const known = new Map<string, Promise<Value>>();
  return (key) => known.get(key) ?? (known.set(key, load(key)).get(key) as Promise<Value>);
}

async function findOrClone(
  { env, signal }: Caller,
  repos: string,
  name: string,
  progress?: (text: string) => void,
): Promise<string> {
  const path = join(repos, name);
  if (!existsSync(path)) {
    progress?.(`Cloning ${name} into ${path}`);
    // An interrupted clone must not be taken for a whole one.
    await withDraftFolder(prepareFolder(dirname(path)), async (draft) => {
      const clone = ["clone", "--quiet", "--no-checkout", `https://github.com/${name}.git`, "."];
      await userGit(draft, env)(clone, { signal, timeoutMs: CLONE_TIMEOUT_MS });
      renameSync(draft, path);
    });
  }
  return realpathSync(path);
}

interface CaseOrigin {
  /** The suite. */
  folder: string;
  instancesFile: string;
  /** The instance's repository. */
  source: string;
  findPython(version: string): Promise<boolean>;
}

async function writeCase(
  caller: Caller,
  instance: Instance,
  { folder, instancesFile, source, findPython }: CaseOrigin,
): Promise<void> {
  const { instance_id: id, base_commit: base, created_at: createdAt } = instance;
  if (isWithin(source, join(folder, id)))
    throw new UserError("Its repository is inside the case's folder. Give --to another folder.");
  const git = userGit(source, caller.env);
  const commit = await git(["rev-parse", "--verify", "--quiet", `${base}^{commit}`]).catch(() => {
    throw new UserError(`${source} lacks the commit ${base}. Fetch it there, or delete the folder to have it cloned.`);
  });

  await withDraftFolder(folder, async (draft) => {
    const [gitFolder = "", objectFormat = ""] = (
      await git(["rev-parse", "--path-format=absolute", "--git-common-dir", "--show-object-format"])
    ).split("\n");
    const repository = new Repository(
      { state: draft, settings: "" },
      { root: source, git: { folder: gitFolder, objectFormat } },
      caller.env.PATH,
    );
    const hidden = await applyPatch(repository, commit, instance.test_patch, "test_patch");
    const solution = await applyPatch(repository, commit, instance.patch ?? "", "patch");
    const paths = (await repository.entries(commit)).map(({ path }) => path);

    const failToPass = instance.FAIL_TO_PASS.filter(isTestName);
    const passToPass = instance.PASS_TO_PASS.filter(isTestName);
    if (!failToPass.length) throw new UserError("FAIL_TO_PASS names no test, so nothing would tell a right result.");
    const patched = hidden.map(({ path }) => path);
    const { command, files } = chooseTestRun([...failToPass, ...passToPass], paths, patched);
    if (!files.length)
      throw new UserError("None of its tests is in a Python test file. Only Python projects can be imported.");

    // A pull request that was open for long is based on a commit that is newer than itself.
    const committedAt = Number(await git(["show", "--no-patch", "--no-show-signature", "--format=%ct", commit])) * 1000;
    const date = new Date(Math.max(createdAt?.getTime() ?? 0, committedAt));
    const isDated = needsInstall(paths) && (await findPython(choosePython(date)));
    const removes = [...hidden, ...solution].filter(({ after }) => !after).map(({ path }) => path);
    const fields = {
      goal: truncateMiddle(instance.problem_statement.replaceAll("\0", ""), MAX_GOAL_TEXT_LENGTH - 100),
      labels: ["swe-bench", instance.repo.replace("/", "__")],
      repository: relative(join(folder, id), source),
      commit,
      hide: relative(join(folder, id), instancesFile),
      setup: isDated ? buildSetupScript(date, instance.version, paths) : undefined,
      checks: { test: { command, related: true }, [OTHER_CHECKS]: "off" },
      verify: narrowToFiles(
        [{ command, expanded: command }],
        files.map((path) => ({ path, text: "" })),
      ).join(" && "),
      removes: removes.length ? removes : undefined,
      failToPass,
      passToPass,
    };

    const caseFolder = join(draft, id);
    mkdirSync(caseFolder);
    for (const [part, changes] of Object.entries({ hidden, solution }))
      await checkOutEntries(
        repository,
        changes.flatMap(({ after }) => after ?? []),
        join(caseFolder, part),
        caller.env.PATH,
      );
    writeFileSync(join(caseFolder, "case.yaml"), stringify(fields, { lineWidth: 0 }));
    readCase(caseFolder);
    renameSync(caseFolder, join(folder, id));
  });
}

/** The data sets were made by reading logs, and list a few pieces of a progress bar, such as `[100%]`, as tests. */
const isTestName = (name: string) => /\p{L}/u.test(name);

async function applyPatch(repository: Repository, commit: string, patch: string, field: string): Promise<TreeChange[]> {
  if (!patch.trim()) return [];
  const { git } = repository;
  const tree = await repository.withIndex(async (env) => {
    await git(["read-tree", commit], { env });
    await git(["apply", "--cached", "--whitespace=nowarn"], {
      env,
      input: patch.endsWith("\n") ? patch : `${patch}\n`,
    }).catch((error: unknown) => {
      throw error instanceof GitError
        ? new UserError(`Its ${field} does not apply to its commit: ${error.reason}`)
        : error;
    });
    return git(["write-tree"], { env });
  });
  return repository.changes(commit, tree);
}
