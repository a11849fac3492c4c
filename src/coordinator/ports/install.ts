import { normalisePackage } from "../../agent/policy/install-commands.ts";
import type { CheckPorts } from "../../attempt/ports.ts";
import type { ProjectFiles } from "../../checks/ecosystem.ts";
import { isDependencyFile } from "../../checks/file-kinds.ts";
import {
  describeInstalls,
  hasLockChange,
  type Install,
  isSameInstall,
  listAdded,
  listInstalls,
} from "../../checks/install.ts";
import { createProjectFiles } from "../../checks/project-files.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { WorkspaceConfig } from "../../workspace/workspace-config.ts";
import type { DependencyGate } from "../setup/dependency-gate.ts";
import { describeInstallOffer, findMissing, findOutdated } from "../setup/missing-dependencies.ts";
import { type InstallResult, type RunInstallDeps, runInstalls, runSetup } from "../setup/run-install.ts";

export interface InstallDeps extends RunInstallDeps {
  start: string;
  /** The user's commit that `start` is based on. */
  head: string | null;
  /** The starting tree, with the dependencies of the user's checkout. */
  files: ProjectFiles;
  setup: string | undefined;
  /** The user has agreed that goald installs this project's missing dependencies. */
  mayInstall: boolean;
  /** Asks for that agreement, if somebody is there to answer. */
  confirmInstall?(offer: string): Promise<boolean>;
  /** Without it, the dependencies that a change adds are installed only by `setup`. */
  dependencyGate?: DependencyGate;
  /** The trees to check are the user's own work, and not a goal's. */
  isUsersChange?: boolean;
}

export interface InstallPort extends Pick<CheckPorts, "install"> {
  /** The installs that are missing and have not run, among those that `wanted` accepts. */
  findNotInstalled(wanted: (install: Install) => boolean): Promise<Install[]>;
}

/** A new store, such as Go's module cache, replaces the user's in every check, so it must serve every folder. */
const sharesStore = ({ store }: Install, others: Install[]) =>
  store !== undefined && others.some((other) => other.store?.variable === store.variable);

const listInstallsOf = async ({ repository, installed, env }: WorkspaceConfig, tree: string) =>
  listInstalls(createProjectFiles(repository, await repository.entries(tree), installed, env));

const OTHER_WAYS = "Install them in your checkout, or set `setup` to a command that works.";

/**
 * Installs the starting tree's dependencies, and creates the `install` port. The port installs again for a tree whose
 * dependencies differ. The `setup` command does both if there is one. Otherwise the ecosystems' commands do.
 */
export async function createInstallPort(deps: InstallDeps): Promise<InstallPort> {
  const { workspaceConfig: bare, start, setup, dependencyGate: gate, signal } = deps;
  const { repository } = bare;
  const atStart = setup ? [] : await listInstalls(deps.files);

  let outdated: Install[] | undefined;
  async function findUnusable(wanted: Install[]): Promise<Install[]> {
    // Other versions can make a check fail in any way, so its output cannot tell which install it needs.
    outdated ??= deps.isUsersChange ? [] : await findOutdated(atStart, bare, deps.head);
    return [...(await findMissing(wanted, bare, start, signal)), ...outdated];
  }

  const missing = deps.mayInstall || deps.confirmInstall ? await findUnusable(atStart) : [];
  const isAllowed =
    missing.length > 0 &&
    (deps.mayInstall || (await deps.confirmInstall?.(describeInstallOffer(missing, bare.sandbox))));
  const installedAtStart = isAllowed
    ? atStart.filter((each) => missing.some((other) => isSameInstall(each, other)) || sharesStore(each, missing))
    : [];

  const first = setup
    ? await runSetup(setup, start, deps)
    : isAllowed && (await runInstalls(installedAtStart, start, deps));
  if (first && "problem" in first) throw setupProblem(setup ? first.problem : `${first.problem}\n${OTHER_WAYS}`);
  const workspaceConfig = first ? first.workspaceConfig : bare;

  const listChanges = async (tree: string) =>
    (await repository.changes(start, tree)).filter(({ path }) => isDependencyFile(path));

  /** Undefined if the tree keeps the dependencies of the start. */
  async function installChanged(tree: string, paths: string[]): Promise<InstallResult | undefined> {
    if (setup) return runSetup(setup, tree, deps);

    const installs = await listInstallsOf(bare, tree);
    const changed = installs.filter((install) => listAdded(install, atStart).length || hasLockChange(install, paths));
    if (!changed.length) return undefined;

    const added = changed.flatMap((install) =>
      listAdded(install, atStart).map((each) => ({ ...each, add: install.add })),
    );
    const wasInstalled = (install: Install) => installedAtStart.some((each) => isSameInstall(each, install));
    // The user's checkout already has what their own change needs, unless goald had to install the start.
    const withoutGate = changed.some(wasInstalled) && deps.isUsersChange ? "install" : "skip";
    const decision = (await gate?.decide(added, describeInstalls(changed, "update"))) ?? withoutGate;
    if (decision !== "install") return decision === "skip" ? undefined : { problem: decision.denied };

    const wanted = installs.flatMap((install) => {
      if (changed.includes(install)) return { ...install, command: install.update };
      return wasInstalled(install) || sharesStore(install, changed) ? install : [];
    });
    return runInstalls(wanted, tree, deps);
  }

  const done = new Map<string, Promise<InstallResult | undefined>>();
  return {
    async install(tree) {
      const changes = await listChanges(tree);
      if (!changes.length) return { workspaceConfig, tree };

      const key = JSON.stringify(changes);
      const paths = changes.map(({ path }) => path);
      const pending = done.get(key) ?? installChanged(tree, paths);
      done.set(key, pending);
      // On a worker, the task that started the install may have ended, and the next one has to start it again.
      pending.catch(() => done.delete(key));
      const result = await pending;
      if (!result || "problem" in result) return { workspaceConfig, tree, ...result };

      const locked = await repository.applyChanges(tree, result.locks);
      done.set(JSON.stringify(await listChanges(locked)), pending);
      return { workspaceConfig: result.workspaceConfig, tree: locked, isReinstalled: true };
    },

    findNotInstalled: async (wanted) => (isAllowed ? [] : findUnusable(atStart.filter(wanted))),
  };
}

/** Names the packages that the model installed with a command, but that this tree does not declare. */
export async function explainUndeclared(config: WorkspaceConfig, gate: DependencyGate | undefined, tree: string) {
  const tried = new Set(gate?.listInstalledByCommands());
  if (!tried.size) return undefined;

  for (const { declared } of await listInstallsOf(config, tree))
    for (const { name } of declared) tried.delete(normalisePackage(name));
  if (!tried.size) return undefined;
  return `The checks ran without ${[...tried].join(", ")}: a package that a command installs is kept only if the project's manifest declares it.`;
}
