import { randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { digest } from "../base/digest.ts";
import { isWithin } from "../base/paths.ts";
import { removeFolder } from "../base/remove-folder.ts";
import { captureFiles, listWorkspaceFiles, type WorkspaceFiles } from "./capture.ts";
import { type RunOptions, type RunResult, runInWorkspace } from "./command.ts";
import { formatPaths, nulSeparated } from "./git/file-names.ts";
import { GitError } from "./git/git.ts";
import type { TreeEntry } from "./git/repository.ts";
import { SubmoduleWatcher } from "./git/submodules.ts";
import { copyInstalled, type InstalledPath } from "./installed.ts";
import { resolveWithin, tryLstat } from "./locate.ts";
import { listEntries } from "./reuse/inventory.ts";
import { MIN_FILES } from "./reuse/spares.ts";
import { BY_PRODUCTS } from "./staging/by-products.ts";
import { type Checkout, openCheckout } from "./staging/checkout.ts";
import { NO_CONVERSION } from "./staging/conversion.ts";
import { ThrowawayGit } from "./throwaway-git.ts";
import type { WorkspaceConfig } from "./workspace-config.ts";

export interface WorkspacePath {
  /** Relative to the project's root, with links resolved. */
  path: string;
  /** The absolute path on the host. */
  file: string;
  isInstalled: boolean;
}

/** Work and checks have separate toolchain caches, so that an agent cannot plant results for the checks to find. */
type WorkspacePurpose = "work" | "checks";

/** Git could not write a tree's files. The cause is in the project or its git settings, so trying again does not help. */
export class CheckoutError extends Error {}

/**
 * A disposable checkout. Its files are in `root`. The index and settings that goald relies on are outside `root`, where
 * commands cannot change them.
 */
export class Workspace {
  readonly config: WorkspaceConfig;
  readonly purpose: WorkspacePurpose;
  readonly folder: string;
  readonly root: string;
  /** The temporary folder of its commands. */
  readonly tmp: string;
  /** A scratch home folder, which exists once the sandbox has prepared it. */
  readonly home: string;
  /** Installed folders that commands see through an overlay; the others are copies. */
  readonly overlaid: InstalledPath[];
  /** The git tree of the files when they were last captured. */
  tree = "";
  /** A message for each change that `tree` could not hold, saying why and what to do. */
  notCarried: string[] = [];
  /**
   * Such messages from an earlier workspace of this attempt. That workspace is gone, so they can no longer be resolved.
   */
  lostEarlier: string[] = [];
  private readonly checkout: Checkout;
  private readonly submodules: SubmoduleWatcher[] = [];
  private readonly throwaway: ThrowawayGit;
  /** Each makes a folder a spare. Dependencies come before the checkout that holds them. */
  private readonly keepers: (() => Promise<void>)[] = [];

  private constructor(config: WorkspaceConfig, purpose: WorkspacePurpose, entries: readonly TreeEntry[]) {
    this.config = config;
    this.purpose = purpose;
    this.folder = join(config.folder, `${purpose}-${randomUUID().slice(0, 8)}`);
    this.root = join(this.folder, "tree");
    this.tmp = join(this.folder, "tmp");
    this.home = join(this.folder, "home");
    const options = { root: this.root, index: join(this.folder, "index"), env: config.env };
    this.checkout = openCheckout(config.repository, config.conversion ?? NO_CONVERSION, options);
    this.throwaway = new ThrowawayGit(this.checkout, entries);

    this.overlaid = config.installed.filter(
      ({ isFolder, isCopied }) => config.sandbox.guarantees.hasOverlays && isFolder && !isCopied,
    );
  }

  /** Checks out this tree into a new workspace. The caller must remove it. */
  static async open(
    config: WorkspaceConfig,
    tree: string,
    options: { purpose: WorkspacePurpose; signal: AbortSignal },
  ) {
    const workspace = new Workspace(config, options.purpose, await config.repository.entries(tree));
    try {
      await workspace.populate(tree, options.signal);
      return workspace;
    } catch (error) {
      await workspace.remove();
      throw error;
    }
  }

  static async with<Result>(
    config: WorkspaceConfig,
    tree: string,
    options: { purpose: WorkspacePurpose; signal: AbortSignal },
    work: (workspace: Workspace) => Promise<Result>,
  ): Promise<Result> {
    const workspace = await Workspace.open(config, tree, options);
    try {
      const result = await work(workspace);
      for (const keepAsSpare of workspace.keepers) await keepAsSpare();
      return result;
    } finally {
      await workspace.remove();
    }
  }

  /** Runs a shell command at the project's root, in the sandbox if there is one. */
  async run(command: string, options: RunOptions): Promise<RunResult> {
    if (options.blank && this.config.sandbox.guarantees.confinesFiles) await this.throwaway.skip(options.blank);
    return runInWorkspace(this, command, options);
  }

  /** Resolves a path as a command would. Null if it leads out of the project. */
  locate(path: string): WorkspacePath | null {
    const resolved = resolveWithin(path, [this.root, this.config.repository.project.root], (part) =>
      this.toHostPath(part),
    );
    if (resolved === null) return null;
    return {
      path: resolved,
      file: this.toHostPath(resolved),
      isInstalled: this.config.installed.some(containing(resolved)),
    };
  }

  /** Stores the current files, without ignored or installed ones, and returns their git tree. */
  async capture(): Promise<string> {
    const { tree = this.tree, notCarried } = await captureFiles(this.asFiles(), await this.throwaway.takeStaged());
    this.tree = tree;
    this.notCarried = [...new Set([...this.lostEarlier, ...notCarried, ...(await this.submoduleChanges())])];
    return tree;
  }

  /** Lists the project's files in order, without ignored or installed ones. */
  async files(): Promise<string[]> {
    const { tracked, deleted, untracked } = await listWorkspaceFiles(this.asFiles(), "--cached", "--deleted");
    return [...tracked.filter((path) => !deleted.has(path)), ...untracked].sort();
  }

  /** Lists everything that commands have added, including ignored files. A wholly new folder is one entry. */
  additions(): Promise<string[]> {
    return this.checkout.git.list(["ls-files", "-z", "--others", "--directory"]);
  }

  /** The overlay folders that receive the writes to an installed folder. */
  layer(installed: InstalledPath): { upper: string; work: string } {
    const folder = join(this.folder, "layers", String(this.overlaid.indexOf(installed)));
    return { upper: join(folder, "upper"), work: join(folder, "work") };
  }

  remove(): Promise<void> {
    return removeFolder(this.folder);
  }

  private asFiles(): WorkspaceFiles {
    return { checkout: this.checkout, config: this.config, excludes: join(this.folder, "excludes") };
  }

  private async submoduleChanges(): Promise<string[]> {
    const { repository, env } = this.config;
    const entries = [...new Set([...this.throwaway.changedSubmodules, ...this.throwaway.missingSubmodules()])];
    if (entries.length)
      return [`A goal cannot move, remove or update a submodule: ${formatPaths(entries)}. Make that change yourself.`];

    const files = (await Promise.all(this.submodules.map((each) => each.changes(repository.project.root, env)))).flat();
    if (!files.length) return [];
    return [
      `A commit of this project cannot hold a change inside a submodule: ${formatPaths(files)}. Give the submodule a goal of its own, with -C.`,
    ];
  }

  private toHostPath(path: string): string {
    const installed = this.overlaid.find(containing(path));
    if (!installed) return join(this.root, path);

    const inner = path.slice(installed.path.length);
    const written = join(this.layer(installed).upper, inner);
    const stats = tryLstat(written);
    const original = join(installed.from, inner);
    return stats && !(stats.isDirectory() && tryLstat(original)) ? written : original;
  }

  private async populate(tree: string, signal: AbortSignal): Promise<void> {
    const { config } = this;
    for (const folder of [this.root, this.tmp]) mkdirSync(folder, { recursive: true, mode: 0o700 });
    const excludes = [config.excludes, ...BY_PRODUCTS];
    writeFileSync(join(this.folder, "excludes"), excludes.join("\n"));
    const isForWork = this.purpose === "work";
    await this.checkOut(tree, signal);
    await this.throwaway.create({
      head: config.start,
      index: join(this.folder, "index"),
      alternates: config.sandbox.paths(this).gitObjects,
      excludes: [...excludes, ...config.installed.map(({ path }) => `/${path}`)],
      refs: isForWork ? await config.listRefs?.() : undefined,
    });

    for (const installed of config.installed) {
      const to = join(this.root, installed.path);
      // Skip a path with a link on the way, because the copy could then be written outside the workspace.
      if (resolveWithin(installed.path, [], (path) => join(this.root, path)) !== installed.path) continue;

      if (!this.overlaid.includes(installed)) await this.copy(installed, to, signal);
      else for (const folder of [to, ...Object.values(this.layer(installed))]) mkdirSync(folder, { recursive: true });

      if (installed.isSubmodule && isForWork) {
        const written = this.overlaid.includes(installed) ? this.layer(installed).upper : to;
        this.submodules.push(new SubmoduleWatcher(installed, written));
      }
    }
  }

  /** Reuse is safe only if no process survives in a workspace, and no command can reach the stored folders. */
  private get spares(): WorkspaceConfig["spares"] {
    const { spares, sandbox } = this.config;
    return sandbox.guarantees.endsAllProcesses && sandbox.guarantees.confinesFiles ? spares : undefined;
  }

  private async copy(installed: InstalledPath, root: string, signal: AbortSignal): Promise<void> {
    const { spares, folder: workspace } = this;
    // If the tree has files of its own there, they must not reach a spare.
    const isReusable = spares && installed.isFolder && !installed.isSubmodule && !tryLstat(root);
    const original = isReusable && (await listEntries(installed.from).catch(() => undefined));
    if (!original || original.size < MIN_FILES) return copyInstalled(installed, root, signal);

    // The key changes with any file of the original.
    const key = `${this.purpose} ${installed.from} ${digest([...original].join("\0"))}`;
    const update = () => copyInstalled(installed, root, signal, { onlyMissing: true });
    mkdirSync(root, { recursive: true });
    this.keepers.unshift(await spares.fill({ key, root, workspace, update }));
  }

  private async checkOut(tree: string, signal: AbortSignal): Promise<void> {
    const { repository, conversion, unfetched = [], needsNewCheckouts } = this.config;
    const { spares, root, folder: workspace } = this;
    const { git } = this.checkout;
    const attributes = readFileSync(join(repository.gitDir, "info/attributes"), "utf8");
    const key = `${this.purpose} ${repository.gitDir} ${digest(JSON.stringify([conversion, attributes]))}`;
    const update = () => git(["read-tree", "--reset", "-u", tree], { signal });

    try {
      if (unfetched.length) await this.checkOutWithout(unfetched, tree, signal);
      else if (spares && !needsNewCheckouts && (await repository.entries(tree)).length >= MIN_FILES)
        this.keepers.push(await spares.fill({ key, tree, root, index: join(workspace, "index"), workspace, update }));
      else await update();
    } catch (error) {
      if (!(error instanceof GitError)) throw error;
      throw new CheckoutError(
        `Git cannot write the project's files into a workspace. It says: ${error.reason}\nSee that \`git checkout\` works in ${repository.project.root}, with its filters.`,
      );
    }
    this.tree = tree;
  }

  private async checkOutWithout(unfetched: string[], tree: string, signal: AbortSignal): Promise<void> {
    const { git } = this.checkout;
    const skipped = new Set(unfetched);
    const paths = (await this.config.repository.entries(tree)).map(({ path }) => path);
    const input = (isSkipped: boolean) => nulSeparated(paths.filter((path) => skipped.has(path) === isSkipped));

    await git(["read-tree", tree]);
    await git(["update-index", "--skip-worktree", "-z", "--stdin"], { input: input(true) });
    await git(["checkout-index", "--index", "-z", "--stdin"], { input: input(false), signal });
  }
}

const containing = (path: string) => (installed: InstalledPath) => isWithin(path, installed.path);
