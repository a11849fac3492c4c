import type { Environment } from "../base/config/environment.ts";
import type { Repository } from "./git/repository.ts";
import type { InstalledPath } from "./installed.ts";
import type { Registries } from "./network/registries.ts";
import type { SpareFolders } from "./reuse/spares.ts";
import type { Sandbox } from "./sandbox/sandbox.ts";
import type { Conversion } from "./staging/conversion.ts";

/** What all the workspaces of one goal share. */
export interface WorkspaceConfig {
  repository: Repository;
  /** The commit that the goal starts from, which commands see as HEAD. */
  start: string;
  /** The project's branches and tags, for the commands that do the work. */
  listRefs?(): Promise<string>;
  sandbox: Sandbox;
  /** The toolchain variables of the shell that queued the goal. */
  env: Environment;
  /**
   * Returns the variables that the project's ecosystems add for a command. `root` and `cache` are paths as the command
   * sees them.
   */
  toolchainEnv(view: {
    root: string;
    cache: string;
    project: string;
    env: Environment;
    command: string;
    paths: string[];
    network: boolean;
  }): Environment;
  installed: InstalledPath[];
  /** The secret files that a workspace has, because git tracks them or `copyFiles` names them. */
  secretFiles: string[];
  /** The user's ignore rules from outside the tree. */
  excludes: string;
  /** How the user's git converts files. Without it, only the tree's own attributes apply. */
  conversion?: Conversion;
  /** Files that git stores encrypted, and that a workspace has in plain text. */
  encrypted?: string[];
  /** Files that a partial clone has not fetched. Workspaces lack them, as the user's checkout does. */
  unfetched?: string[];
  /** Folders that no command may see. */
  hidden: string[];
  /** The `readable` setting: more paths that commands may read. */
  readable: string[];
  /** The scratch home that the install ran with. Each workspace's home starts with those files. */
  setupHome?: string;
  /** Folders outside the project that the install filled, by the variable in which commands find each. */
  stores?: Record<string, string>;
  /** What a command with limited network access may reach, besides its own hosts. */
  registries?: Registries;
  /** Whether this tree is the user's own code, whose checks may write to the caches that later goals trust. */
  mayFillCache?(tree: string): boolean;
  /** The parent folder of this goal's workspaces. */
  folder: string;
  /** A reused checkout keeps its old file times, so make would wrongly treat copied build output as up to date. */
  needsNewCheckouts?: boolean;
  /** Folders to reuse. Only the daemon has them, because other processes do not live long enough to benefit. */
  spares?: SpareFolders;
}
