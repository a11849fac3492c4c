import { dirname } from "node:path";
import picomatch from "picomatch";
import { dependencyFolders, toolchainEnv } from "../checks/project-files.ts";
import { isWithin, type Paths, socketPath } from "../config/paths.ts";
import { envFile } from "../config/stored-keys.ts";
import { setupProblem } from "../queue/ending.ts";
import type { GoalSpec } from "../queue/goal.ts";
import { detectSandbox, type Sandbox, sandboxRefusal } from "../sandbox/detect.ts";
import { userGit } from "../workspace/git.ts";
import { findInstalled, type Installed } from "../workspace/installed.ts";
import { gitPreferences } from "../workspace/project.ts";
import { type Entry, Repository, SUBMODULE_MODE } from "../workspace/repository.ts";
import { isSecretFile } from "../workspace/secret-files.ts";
import type { Site } from "../workspace/site.ts";

export type SiteSpec = Pick<GoalSpec, "project" | "snapshot" | "settings" | "mayRunUnconfined" | "env" | "trial">;

/** Finds the sandbox, and what the user's checkout has to lend to a workspace. */
export async function openSite(
  spec: SiteSpec,
  paths: Paths,
  folder: string,
  spares?: Site["spares"],
): Promise<{ site: Site; start: string; entries: readonly Entry[] }> {
  const { project, snapshot, env } = spec;
  const sandbox = chooseSandbox(spec);
  const repository = new Repository(paths, project, env.PATH);
  const [start, { excludes }] = await Promise.all([repository.treeOf(snapshot.commit), gitPreferences(project, env)]);
  const entries = await repository.entries(start);

  const installed = await installedInCheckout(spec, entries);
  const hidden = [...new Set([...privatePaths(paths), ...(spec.trial?.hidden ?? [])])];
  const site = {
    repository,
    start: snapshot.commit,
    sandbox,
    env,
    installed,
    toolchainEnv: toolchainEnv(installed),
    secretFiles: [...entries, ...installed].map(({ path }) => path).filter(isSecretFile),
    excludes,
    hidden,
    readable: spec.settings.readable ?? [],
    folder,
    // A spare's sources keep their old times, so make would take lent build output for up to date.
    spares: spec.settings.copyFiles.length || spec.settings.setup ? undefined : spares,
  };
  return { site, start, entries };
}

export const privatePaths = (paths: Paths) => [paths.state, paths.settings, envFile(paths), dirname(socketPath(paths))];

function chooseSandbox({ settings, env, mayRunUnconfined }: SiteSpec): Sandbox {
  const sandbox = detectSandbox(settings.sandbox, env.PATH);
  const refusal = sandboxRefusal(sandbox, settings.sandbox, mayRunUnconfined);
  if (refusal) throw setupProblem(refusal);
  return sandbox;
}

async function installedInCheckout(
  { project, settings, env }: SiteSpec,
  entries: readonly Entry[],
): Promise<Installed[]> {
  const paths = entries.map(({ path }) => path);
  const submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE).map(({ path }) => path);
  // With `setup`, dependencies come from that command and not from the checkout.
  const dependencies = settings.setup ? [] : dependencyFolders(paths);

  const wanted = settings.copyFiles.map((path) => path.replace(/^\.\//, ""));
  const patterns = wanted.filter((path) => picomatch.scan(path).isGlob);
  const others = [
    "ls-files",
    "-z",
    "--others",
    "--exclude=node_modules",
    "--",
    ...patterns.map((pattern) => `:(glob)${pattern}`),
  ];
  const matches = patterns.length && project.git ? await userGit(project.root, env).list(others) : [];

  const outside = wanted.find((path) => path.startsWith("/") || path.split("/").includes(".."));
  if (outside)
    throw setupProblem(
      `\`copyFiles\` names ${outside}, which is outside the project. Give paths relative to its root.`,
    );

  // What git holds comes from the tree, or the checkout's version would hide the work.
  const isTracked = (path: string) => paths.some((tracked) => isWithin(tracked, path.replace(/\/$/, "")));
  const candidates = findInstalled(project.root, [...dependencies, ...wanted, ...matches]).map(({ path }) => path);
  return findInstalled(project.root, [...submodules, ...candidates.filter((path) => !isTracked(path))]);
}
