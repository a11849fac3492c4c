import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { withShippedTeams } from "../base/config/teams.ts";
import { isWithin, scratchFolder } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { isTestFile } from "../checks/file-kinds.ts";
import type { App } from "../operations/app.ts";
import type { Caller } from "../operations/caller.ts";
import { loadGoalConfig } from "../operations/goals/goal-config.ts";
import { createRequest } from "../operations/goals/request.ts";
import { setupProblem } from "../state/queue/ending.ts";
import type { GoalSpec } from "../state/queue/goal.ts";
import { openStore } from "../state/store/store.ts";
import { GitError, privateGit, updateIndex, userGit } from "../workspace/git/git.ts";
import { Repository } from "../workspace/git/repository.ts";
import { type EvalCase, listCaseFiles } from "./case.ts";
import type { EvalRun } from "./eval-run.ts";
import { type HiddenRun, runHiddenCheck } from "./hidden-check.ts";
import { findHistoryCopies } from "./history/copies.ts";
import type { Variant } from "./variant.ts";

/** One case, set up in a temporary state folder. Its private repository holds the starting files and no history. */
export interface TrialEnvironment {
  /** Works on the temporary state folder, not the user's. */
  app: App;
  caller: Caller;
  spec: GoalSpec;
  repository: Repository;
  /** Returns the tree with the files of the case's hidden/ or solution/ folder added. */
  overlay(tree: string, part: "hidden" | "solution"): Promise<string>;
  /** Runs `verify` on a tree that has the hidden files already. */
  runHiddenCheck(tree: string): Promise<HiddenRun>;
}

const BUILD_OUTPUT = "dist/\ntarget/\n";

export async function withTrialEnvironment<Result>(
  evalRun: EvalRun,
  testCase: EvalCase,
  variant: Variant,
  work: (environment: TrialEnvironment) => Promise<Result>,
): Promise<Result> {
  const state = join(scratchFolder(evalRun.app.paths), `eval-${randomUUID().slice(0, 8)}`);
  const paths = { state, settings: variant.settings ?? evalRun.app.paths.settings };
  const store = openStore(state);
  const app: App = { paths, store };
  const caller: Caller = { folder: state, env: evalRun.env, signal: evalRun.caller.signal, warn: evalRun.caller.warn };

  try {
    // The workspace is mounted over `root`. It gets that checkout's dependencies, and hides its other files.
    const root = testCase.project ?? (testCase.commit ? testCase.folder : join(testCase.folder, "repo"));
    if (!existsSync(root)) throw setupProblem(`Its \`project\`, ${root}, is gone. Correct the path in case.yaml.`);
    const repository = new Repository(paths, { root: realpathSync(root), git: null }, evalRun.env.PATH);
    const spec = await buildTrialSpec(evalRun, testCase, variant, repository);

    const overlay = (tree: string, part: string) =>
      overlayFolder(repository, tree, join(testCase.folder, part), evalRun.env.PATH, listRemovedFiles(testCase, part));
    const run = (tree: string) => runHiddenCheck(app, caller, spec, testCase, tree);
    return await work({ app, caller, spec, repository, overlay, runHiddenCheck: run });
  } finally {
    store.close();
    await removeFolder(state);
  }
}

/** The files to delete along with an overlay. A hidden test that was moved must not also run in its old place. */
function listRemovedFiles({ folder, removes = [] }: EvalCase, part: string): string[] {
  if (part === "solution") return removes;
  return existsSync(join(folder, "hidden")) ? removes.filter(isTestFile) : [];
}

async function buildTrialSpec(
  evalRun: EvalRun,
  testCase: EvalCase,
  variant: Variant,
  repository: Repository,
): Promise<GoalSpec> {
  const { project } = repository;
  const options = { ...testCase.options, ...variant.options };
  const learns = options.memory === true;
  const request = createRequest({ ...options, cache: false, memory: learns || variant.learnings !== undefined });

  const paths = { ...evalRun.app.paths, settings: variant.settings ?? evalRun.app.paths.settings };
  const user: Caller = { ...evalRun.caller, env: evalRun.env };
  const { settings, teams, ...config } = await loadGoalConfig(paths, user, project.root, request);
  const { prompt } = variant;
  const prompted =
    prompt && (await withShippedTeams(teams)).map((team) => (team.readOnly ? team : { ...team, role: prompt }));

  // Paths inside the root need no hiding, since the workspace is mounted over them. Hiding .git there would hide the
  // workspace's own.
  const source = testCase.repository ?? (testCase.project && project.root);
  if (source && !existsSync(source))
    throw setupProblem(`Its \`repository\`, ${source}, is gone. Correct the path in case.yaml.`);
  const history = source ? [realpathSync(source), ...(await findHistoryCopies(source, evalRun.env))] : [];
  const answers = (testCase.hide ?? []).flatMap((path) => (existsSync(path) ? realpathSync(path) : []));
  const hidden = [...evalRun.hidden, ...history, ...answers].filter((path) => !isWithin(path, project.root));

  const tree = testCase.commit
    ? await copyTree(repository, testCase, evalRun.env)
    : await storeRepoFolder(repository, testCase, evalRun.env.PATH);
  const commit = await repository.commit(tree, null, "Start\n");

  return {
    ...config,
    project,
    request,
    round: 0,
    teams: prompted || teams,
    settings: {
      ...settings,
      checks: { ...settings.checks, ...testCase.checks },
      setup: testCase.setup ?? settings.setup,
      memory: { ...settings.memory, holdout: 0 },
      // A trial is not one of the user's goals, so it does not run their goal hooks.
      hooks: { ...settings.hooks, goalStart: [], goalEnd: [] },
      // The trial's state folder holds no record of trust. Loading these settings has just checked the user's.
      projectPrograms: undefined,
    },
    mayRunUnconfined: evalRun.mayRunUnconfined,
    // A commit comes with no installed dependencies.
    mayInstall: config.mayInstall || Boolean(testCase.commit),
    snapshot: { commit, head: null, branch: null, hasUncommitted: false },
    trial: { hidden, learns },
  };
}

/** Copies one commit's files, and nothing of the history before or after it. */
async function copyTree(
  { git }: Repository,
  { repository = "", commit }: EvalCase,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const source = userGit(repository, env);
  try {
    const tree = await source(["rev-parse", "--verify", `${commit}^{tree}`]);
    const pack = await source.bytes(["pack-objects", "--revs", "--stdout", "--window=0", "-q"], { input: `${tree}\n` });
    await git(["index-pack", "--stdin"], { input: pack });
    return tree;
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw setupProblem(
      `The commit ${commit} cannot be read from ${repository}. Fetch it there. Git says: ${error.reason}`,
    );
  }
}

async function storeRepoFolder(
  repository: Repository,
  { folder }: EvalCase,
  path: string | undefined,
): Promise<string> {
  let tree = await overlayFolder(repository, "--empty", join(folder, "repo"), path);
  // Packing a suite with npm drops its .gitignore files.
  if (!existsSync(join(folder, "repo/.gitignore"))) {
    const after = { path: ".gitignore", mode: "100644", hash: await repository.store(BUILD_OUTPUT) };
    tree = await repository.applyChanges(tree, [{ path: after.path, before: null, after }]);
  }
  return tree;
}

function overlayFolder(
  repository: Repository,
  tree: string,
  folder: string,
  path: string | undefined,
  removed: string[] = [],
): Promise<string> {
  const present = listCaseFiles(folder).map((file) => file.path);
  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const git = privateGit(repository.gitDir, path, { tree: present.length ? folder : repository.folder, index });
    await git(["read-tree", tree]);
    await updateIndex(git, { removed, present });
    return git(["write-tree"]);
  });
}
