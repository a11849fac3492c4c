import { randomUUID } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isWithin, scratchFolder } from "../config/paths.ts";
import { withShippedTeams } from "../config/teams.ts";
import type { Caller } from "../operations/caller.ts";
import { circumstancesOf } from "../operations/circumstances.ts";
import { requestOf } from "../operations/submit.ts";
import { setupProblem } from "../queue/ending.ts";
import type { GoalSpec } from "../queue/goal.ts";
import { openStore } from "../store/store.ts";
import { isTestFile } from "../validators/guard/files.ts";
import { privateGit, stage as stageFiles } from "../workspace/git.ts";
import { removeFolder } from "../workspace/remove.ts";
import { Repository } from "../workspace/repository.ts";
import { type Case, filesUnder } from "./case.ts";
import { type HiddenRun, runHiddenCheck } from "./hidden-check.ts";
import { copiesOf } from "./history/copies.ts";
import type { Lab } from "./lab.ts";
import type { Variant } from "./variant.ts";

/** A case, set up in a state folder of its own. Its private repository holds the start and no history. */
export interface Stage {
  /** Stands in the scratch state. */
  caller: Caller;
  spec: GoalSpec;
  repository: Repository;
  /** The tree with one of the case's folders laid over it. */
  overlay(tree: string, part: "hidden" | "solution"): Promise<string>;
  /** Runs `verify` on a tree that has the hidden files already. */
  runHiddenCheck(tree: string): Promise<HiddenRun>;
}

const BUILD_OUTPUT = "dist/\ntarget/\n";

export async function withStage<Result>(
  lab: Lab,
  testCase: Case,
  variant: Variant,
  work: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  const state = join(scratchFolder(lab.caller.paths), `eval-${randomUUID().slice(0, 8)}`);
  const paths = { state, settings: variant.settings ?? lab.caller.paths.settings };
  const store = openStore(state);
  const caller: Caller = {
    folder: state,
    env: lab.env,
    paths,
    store,
    signal: lab.caller.signal,
    warn: lab.caller.warn,
  };

  try {
    // The workspace is mounted over the root, which lends it dependencies and hides that checkout's own files.
    const root = testCase.project ?? join(testCase.folder, "repo");
    if (!existsSync(root)) throw setupProblem(`Its \`project\`, ${root}, is gone. Mend the path in case.yaml.`);
    const repository = new Repository(paths, { root: realpathSync(root), git: null }, lab.env.PATH);
    const spec = await specOf(lab, testCase, variant, repository);

    const overlay = (tree: string, part: string) =>
      layOver(repository, tree, join(testCase.folder, part), lab.env.PATH, removedBy(testCase, part));
    const run = (tree: string) => runHiddenCheck(caller, spec, testCase.verify, tree);
    return await work({ caller, spec, repository, overlay, runHiddenCheck: run });
  } finally {
    store.close();
    await removeFolder(state);
  }
}

/** A hidden test that was moved or replaced must not run beside its older self. */
function removedBy({ folder, removes = [] }: Case, part: string): string[] {
  if (part === "solution") return removes;
  return existsSync(join(folder, "hidden")) ? removes.filter(isTestFile) : [];
}

async function specOf(lab: Lab, testCase: Case, variant: Variant, repository: Repository): Promise<GoalSpec> {
  const { project } = repository;
  const options = { ...testCase.options, ...variant.options };
  const learns = options.memory === true;
  const request = requestOf({ ...options, cache: false, memory: learns || variant.learnings !== undefined });

  const paths = { ...lab.caller.paths, settings: variant.settings ?? lab.caller.paths.settings };
  const user: Caller = Object.assign(Object.create(lab.caller), { env: lab.env, paths });
  const { settings, teams, ...circumstances } = await circumstancesOf(user, project.root, request);
  const { prompt } = variant;
  const prompted =
    prompt && (await withShippedTeams(teams)).map((team) => (team.readOnly ? team : { ...team, role: prompt }));

  // What lies inside the root is covered by the workspace, whose own .git has to stay in sight.
  const history = testCase.project ? await copiesOf(project.root, lab.env) : [];
  const hidden = [...lab.hidden, ...history].filter((path) => !isWithin(path, project.root));

  return {
    ...circumstances,
    project,
    request,
    round: 0,
    teams: prompted || teams,
    settings: {
      ...settings,
      setup: testCase.setup ?? settings.setup,
      memory: { ...settings.memory, holdout: 0 },
      // A trial is no goal of the user's, so nothing is told of it.
      hooks: { ...settings.hooks, goalStart: [], goalEnd: [] },
    },
    mayRunUnconfined: lab.mayRunUnconfined,
    snapshot: {
      commit: await startOf(repository, testCase, lab.env.PATH),
      head: null,
      branch: null,
      hasUncommitted: false,
    },
    trial: { hidden, learns },
  };
}

async function startOf(repository: Repository, { folder }: Case, path: string | undefined): Promise<string> {
  let tree = await layOver(repository, "--empty", join(folder, "repo"), path);
  // Packing a suite with npm drops its .gitignore files.
  if (!existsSync(join(folder, "repo/.gitignore"))) {
    const after = { path: ".gitignore", mode: "100644", hash: await repository.store(BUILD_OUTPUT) };
    tree = await repository.patch(tree, [{ path: after.path, before: null, after }]);
  }
  return repository.commit(tree, null, "Start\n");
}

function layOver(
  repository: Repository,
  tree: string,
  folder: string,
  path: string | undefined,
  removed: string[] = [],
): Promise<string> {
  const present = filesUnder(folder).map((file) => file.path);
  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const git = privateGit(repository.gitDir, path, { tree: present.length ? folder : repository.folder, index });
    await git(["read-tree", tree]);
    await stageFiles(git, { removed, present });
    return git(["write-tree"]);
  });
}
