import type { ProjectFiles } from "../../ecosystem.ts";
import type { Dependency, FolderInstall, Installer } from "../../install.ts";
import { joinPath } from "../../parsing/shell.ts";
import { readCiEvidence } from "../ci.ts";
import { readRootPackages } from "./detect.ts";
import { TOLERATE_FAILED_SCRIPTS } from "./install-scripts.ts";
import { detectPackageManager, type Package, readWorkspaceMembers } from "./packages.ts";

interface Manager {
  /** The package on npm that holds the program. */
  package: string;
  locks: string[];
  locked: string;
  unlocked: string;
  add: string;
  /** The user's own stores are read-only in the sandbox, so these name writable ones. */
  variables?: string;
}

const MANAGERS = {
  npm: {
    package: "npm",
    locks: ["package-lock.json", "npm-shrinkwrap.json"],
    locked: "npm ci",
    unlocked: "npm install",
    add: "npm install",
    variables: "npm_config_audit=false",
  },
  pnpm: {
    package: "pnpm",
    locks: ["pnpm-lock.yaml"],
    locked: "pnpm install --frozen-lockfile",
    unlocked: "pnpm install --no-frozen-lockfile",
    add: "pnpm add",
    variables: 'npm_config_store_dir="$XDG_CACHE_HOME/pnpm-store" pnpm_config_store_dir="$XDG_CACHE_HOME/pnpm-store"',
  },
  yarn: {
    package: "yarn",
    locks: ["yarn.lock"],
    locked: "yarn install --frozen-lockfile",
    unlocked: "yarn install",
    add: "yarn add",
  },
  berry: {
    package: "@yarnpkg/cli-dist",
    locks: ["yarn.lock"],
    locked: "yarn install --immutable",
    unlocked: "yarn install --no-immutable",
    add: "yarn add",
    variables: "YARN_ENABLE_GLOBAL_CACHE=false YARN_ENABLE_MIRROR=false YARN_ENABLE_TELEMETRY=false",
  },
  bun: {
    package: "bun",
    locks: ["bun.lock", "bun.lockb"],
    locked: "bun install --frozen-lockfile",
    unlocked: "bun install",
    add: "bun add",
    variables: 'BUN_INSTALL_CACHE_DIR="$XDG_CACHE_HOME/bun"',
  },
} satisfies Record<string, Manager>;

const IGNORES_PEER_CONFLICTS = /\bnpm (ci|i|install)\b.* --legacy-peer-deps\b/;
/** The newest major version of pnpm that reads each older `lockfileVersion`. */
const PNPM_FOR_LOCK: Record<string, string> = { 5: "7", 6: "8" };
/** The version to fetch if the project pins none and the user has none. */
const DEFAULT_VERSIONS = { npm: "10", pnpm: "10", yarn: "1", berry: "4", bun: "1" };

export const nodeInstaller: Installer = {
  runtime: "node",
  missingSign:
    /(Cannot find (module|package)|Failed to resolve import) ['"][@\w]|: [\w.-]+: (command )?not found|ENOTCACHED|node_modules (missing|state file)|running an install|Network access disabled/,
  // Yarn runs no script without its lock file, which a project need not commit.
  generated: /(^|\/)(yarn\.lock|\.pnp\.[\w.]+|\.yarn\/(cache\/|unplugged\/|install-state\.gz)?)$/,

  plan: async (project) => Promise.all((await readRootPackages(project)).map((root) => planRoot(project, root))),
};

async function planRoot(project: ProjectFiles, root: Package): Promise<FolderInstall> {
  const packages = [root, ...(await readWorkspaceMembers(project, root))];
  const declared = packages.flatMap(listDependencies);

  const program = detectPackageManager(project, root);
  const pinned = /^\w+@(\d+\.\d+\.\d+(?:-[\w.]+)?)(?:\+|$)/.exec(root.manifest.packageManager)?.[1];
  const lock = MANAGERS[program].locks
    .map((name) => joinPath(root.folder, name))
    .find((path) => project.paths.includes(path));
  const readLock = async () => (lock && (await project.read(lock))) || "";

  const isBerry = program === "yarn" && (pinned ? !pinned.startsWith("1.") : /^__metadata:/m.test(await readLock()));
  const name = isBerry ? "berry" : program;
  const manager: Manager = MANAGERS[name];

  let version = pinned;
  if (!version && !project.hasProgram(program)) {
    const format = program === "pnpm" ? /^lockfileVersion: '?(\d+)/.exec(await readLock())?.[1] : undefined;
    version = PNPM_FOR_LOCK[format ?? ""] ?? DEFAULT_VERSIONS[name];
  }

  // npm refuses peer dependencies that conflict. A project that has such a conflict shows in its CI how it gets past it.
  const ci = program === "npm" ? await readCiEvidence(project, async (command) => command) : undefined;
  const flags = ci?.mentions(IGNORES_PEER_CONFLICTS) ? " --legacy-peer-deps" : "";

  return {
    folder: root.folder,
    command: (lock ? manager.locked : manager.unlocked) + flags,
    update: manager.unlocked + flags,
    add: manager.add + flags,
    before: [
      ...(manager.variables ? [`export ${manager.variables}`] : []),
      ...(version ? [fetchManager(program, manager.package, version)] : []),
      ...TOLERATE_FAILED_SCRIPTS.before,
    ],
    after: TOLERATE_FAILED_SCRIPTS.after,
    declared,
    isPresent: hasDependencies(project, root, packages),
    ...(version && { store: { variable: "GOAL_PROGRAMS" } }),
  };
}

/** A node_modules folder may hold only a tool's cache, or be older than the manifest. So each package is looked for. */
function hasDependencies(project: ProjectFiles, root: Package, packages: Package[]): boolean {
  const exists = (path: string) => project.isInstalled(path) || project.paths.includes(path);
  if (exists(joinPath(root.folder, ".pnp.cjs"))) return true;

  // Optional packages may be for another system, and a workspace's own packages are in the tree.
  const isRequired = (name: string, { manifest }: Package) =>
    !(name in manifest.optionalDependencies) && !packages.some((each) => each.name === name);
  const isInstalled = (name: string, { folder }: Package) =>
    [folder, root.folder]
      .map((each) => joinPath(each, `node_modules/${name}`))
      .some((path) => exists(path) || exists(`${path}/package.json`));
  return packages.every((each) =>
    each.dependencies.every((name) => !isRequired(name, each) || isInstalled(name, each)),
  );
}

/** Installs a package manager unless that version is on PATH. Later commands find it, as $GOAL_PROGRAMS/bin is on PATH. */
const fetchManager = (program: string, name: string, version: string) =>
  `[ "$(COREPACK_ENABLE_NETWORK=0 ${program} --version 2>/dev/null)" = ${version} ] || ` +
  `{ npm install --global --force --loglevel=error --prefix "$GOAL_PROGRAMS" ${name}@${version} && hash -r; }`;

function listDependencies({ manifest }: Package): Dependency[] {
  return [manifest.dependencies, manifest.devDependencies, manifest.optionalDependencies]
    .flatMap((table) => Object.entries(table))
    .map(([name, range]) => ({ name, spec: `${name}@${range}` }));
}
