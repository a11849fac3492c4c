import { dirname } from "node:path";
import picomatch from "picomatch";
import type { Environment } from "../../base/config/environment.ts";
import { envFile } from "../../base/config/stored-keys.ts";
import { isWithin, type Paths, socketPath } from "../../base/paths.ts";
import { listDependencyPaths, toolchainEnv } from "../../checks/project-files.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { GoalSpec } from "../../state/queue/goal.ts";
import { GitError, userGit } from "../../workspace/git/git.ts";
import { findUnfetchedFiles } from "../../workspace/git/partial-clone.ts";
import { listRefs, readGitPreferences } from "../../workspace/git/project.ts";
import { Repository, type TreeEntry } from "../../workspace/git/repository.ts";
import { findInstalled, type InstalledPath } from "../../workspace/installed.ts";
import { detectSandbox, explainSandboxRefusal } from "../../workspace/sandbox/detect.ts";
import type { Sandbox } from "../../workspace/sandbox/sandbox.ts";
import { isSecretFile } from "../../workspace/snapshot/secret-files.ts";
import { openCheckout } from "../../workspace/staging/checkout.ts";
import { type Conversion, findConvertedPaths, isDecryptingFilter } from "../../workspace/staging/conversion.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import { prepareSubmodules } from "./submodules.ts";

export type WorkspaceConfigSpec = Pick<
  GoalSpec,
  "project" | "snapshot" | "settings" | "mayRunUnconfined" | "env" | "trial"
>;

/** Chooses the sandbox, reads the starting tree, and finds the files that workspaces get from the user's checkout. */
export async function createWorkspaceConfig(
  spec: WorkspaceConfigSpec,
  paths: Paths,
  folder: string,
  spares?: WorkspaceConfig["spares"],
): Promise<{ workspaceConfig: WorkspaceConfig; start: string; entries: readonly TreeEntry[]; warnings: string[] }> {
  const { project, snapshot, env } = spec;
  const sandbox = chooseSandbox(spec, paths);
  const repository = new Repository(paths, project, env.PATH);
  const [{ start, entries, unfetched }, { excludes, conversion }] = await Promise.all([
    readStartTree(repository, snapshot.commit),
    readGitPreferences(project, env),
  ]);

  const { submodules, warnings } = await prepareSubmodules(spec, entries, folder);
  const installed = await findInstalledInCheckout(spec, entries, submodules);
  const encrypted = await findEncryptedFiles(repository, conversion, start, env);
  const hidden = [...new Set([...listPrivatePaths(paths), ...(spec.trial?.hidden ?? [])])];
  let refs: Promise<string> | undefined;
  const workspaceConfig = {
    repository,
    start: snapshot.commit,
    listRefs() {
      // A later commit could hold the answer to an eval's case.
      refs ??= spec.trial ? Promise.resolve("") : listRefs(project, env);
      return refs;
    },
    sandbox,
    env,
    installed,
    toolchainEnv: toolchainEnv(installed),
    secretFiles: [
      ...new Set([...[...entries, ...installed].map(({ path }) => path).filter(isSecretFile), ...encrypted]),
    ],
    excludes,
    conversion,
    encrypted,
    unfetched,
    hidden,
    readable: spec.settings.readable ?? [],
    folder,
    needsNewCheckouts: Boolean(spec.settings.copyFiles.length || spec.settings.setup),
    spares,
  };
  return { workspaceConfig, start, entries, warnings };
}

/** Reads the tree that the goal starts from. Files that a partial clone has not fetched are listed separately. */
async function readStartTree(repository: Repository, commit: string) {
  try {
    const start = await repository.resolveTree(commit);
    const all = await repository.entries(start);
    const unfetched = await findUnfetchedFiles(repository, start, all);
    const absent = new Set(unfetched);
    return { start, unfetched, entries: all.filter(({ path }) => !absent.has(path)) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw setupProblem(
      `${repository.project.root} lacks all or part of the commit ${commit.slice(0, 10)}, which the goal starts from. If it is a partial clone, fetch the rest. If its history was rewritten or cloned again, queue the goal anew.`,
    );
  }
}

/** Lists the files that a git filter decrypts. Checks get them in plain text, but a model must not. */
async function findEncryptedFiles(repository: Repository, conversion: Conversion, start: string, env: Environment) {
  if (!Object.keys(conversion.filters).some((name) => isDecryptingFilter(conversion, name))) return [];

  return repository.withIndex(async ({ GIT_INDEX_FILE: index }) => {
    const { git } = openCheckout(repository, conversion, { root: repository.project.root, index, env });
    await git(["read-tree", start]);
    const converted = await findConvertedPaths(git, await git.list(["ls-files", "-z"]), "--cached");
    return [...converted].filter(([, { filter }]) => isDecryptingFilter(conversion, filter)).map(([path]) => path);
  });
}

export const listPrivatePaths = (paths: Paths) => [
  paths.state,
  paths.settings,
  envFile(paths),
  dirname(socketPath(paths)),
];

function chooseSandbox({ project, settings, env, mayRunUnconfined }: WorkspaceConfigSpec, { state }: Paths): Sandbox {
  const sandbox = detectSandbox(settings.sandbox, env.PATH, { state, project: project.root });
  const refusal = explainSandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);
  if (refusal) throw setupProblem(refusal.message, refusal.nextSteps);
  return sandbox;
}

async function findInstalledInCheckout(
  { project, settings, env }: WorkspaceConfigSpec,
  entries: readonly TreeEntry[],
  submodules: InstalledPath[],
): Promise<InstalledPath[]> {
  const paths = entries.map(({ path }) => path);
  // With `setup`, dependencies come from that command and not from the checkout.
  const dependencies = settings.setup ? [] : listDependencyPaths(paths);

  const wanted = settings.copyFiles.map((path) => path.replace(/^\.\//, ""));
  const patterns = wanted.filter((path) => picomatch.scan(path).isGlob);
  const listMatches = [
    "ls-files",
    "-z",
    "--others",
    "--exclude=node_modules",
    "--",
    ...patterns.map((pattern) => `:(glob)${pattern}`),
  ];
  const matches = patterns.length && project.git ? await userGit(project.root, env).list(listMatches) : [];

  const outside = wanted.find((path) => path.startsWith("/") || path.split("/").includes(".."));
  if (outside)
    throw setupProblem(
      `\`copyFiles\` names ${outside}, which is outside the project. Give paths relative to its root.`,
    );

  // Tracked files must come from the tree. A copy from the checkout would hide the attempt's changes.
  const isTracked = (path: string) => paths.some((tracked) => isWithin(tracked, path.replace(/\/$/, "")));
  const candidates = findInstalled(project.root, [...dependencies, ...wanted, ...matches]).map(({ path }) => path);
  const isInSubmodule = (path: string) => submodules.some((submodule) => isWithin(path, submodule.path));
  const others = candidates.filter((path) => !isTracked(path) && !isInSubmodule(path));
  return [...submodules, ...findInstalled(project.root, others)];
}
