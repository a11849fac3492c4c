import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { nulSeparated } from "./git/file-names.ts";
import { writeGitDir } from "./git/git-dir.ts";
import { SUBMODULE_MODE, type TreeEntry } from "./git/repository.ts";
import { tryLstat } from "./locate.ts";
import type { Checkout } from "./staging/checkout.ts";

/** What commands have done to the index, as with `git add`, `git mv` and `git rm`. */
export interface StagedPaths {
  added: string[];
  removed: string[];
}

/**
 * The .git folder inside a workspace, which lets commands run `git status` and `git diff`. Commands can change it, so
 * goald ignores its settings and reads only its index.
 */
export class ThrowawayGit {
  /** The submodules whose entries a command has changed or removed. */
  changedSubmodules: string[] = [];
  private readonly checkout: Checkout;
  private readonly index: string;
  private readonly submodules: TreeEntry[];
  private readonly skipped = new Set<string>();
  private paths: string[];
  private indexVersion = "";

  constructor(checkout: Checkout, entries: readonly TreeEntry[]) {
    this.checkout = checkout;
    this.index = join(checkout.root, ".git/index");
    this.submodules = entries.filter(({ mode }) => mode === SUBMODULE_MODE);
    this.paths = entries.map(({ path }) => path);
  }

  /**
   * `index` is the workspace's real index. `alternates` are the object folders, at the paths that commands see. `refs`
   * are the project's branches and tags, as lines of a `packed-refs` file.
   */
  async create(from: {
    head: string;
    index: string;
    alternates: string[];
    excludes: string[];
    refs?: string;
  }): Promise<void> {
    const { git, root, repository, conversion } = this.checkout;
    const shallow = repository.project.git && join(repository.project.git.folder, "shallow");
    const autocrlf = conversion.core["core.autocrlf"] ?? "false";

    writeGitDir(join(root, ".git"), {
      objectFormat: repository.project.git?.objectFormat ?? "sha1",
      alternates: from.alternates,
      config: `[core]\nautocrlf = ${autocrlf}\n[user]\nname = goal\nemail = goal@localhost\n[diff]\nignoreSubmodules = all\n`,
      files: {
        // HEAD is then detached, so that `main` stays the user's branch.
        ...(from.refs ? { HEAD: `${from.head}\n`, "packed-refs": from.refs } : { "refs/heads/main": `${from.head}\n` }),
        "info/exclude": from.excludes.join("\n"),
        ...(shallow && existsSync(shallow) && { shallow: readFileSync(shallow, "utf8") }),
      },
    });
    copyFileSync(from.index, this.index);

    // A submodule's git folder is not in the workspace, so `git add` would fail on it unless it is marked unchanged.
    if (this.submodules.length) {
      const input = nulSeparated(this.submodules.map(({ path }) => path));
      await git(["update-index", "--assume-unchanged", "-z", "--stdin"], {
        input,
        env: { GIT_INDEX_FILE: this.index },
      });
    }
    this.indexVersion = this.readIndexVersion();
  }

  /** Makes git leave these files alone. An agent's commands see secret files as empty, which would break `git stash`. */
  async skip(paths: string[]): Promise<void> {
    const tracked = paths.filter((path) => !this.skipped.has(path) && this.paths.includes(path));
    if (!tracked.length || !this.readIndexVersion()) return;
    for (const path of tracked) this.skipped.add(path);
    const options = { input: nulSeparated(tracked), env: { GIT_INDEX_FILE: this.index } };
    // An earlier command may have damaged this index. That affects only its own git commands.
    await this.checkout.git(["update-index", "--skip-worktree", "-z", "--stdin"], options).catch(() => undefined);
  }

  /** Returns what commands have staged since the last call. */
  async takeStaged(): Promise<StagedPaths> {
    const version = this.readIndexVersion();
    const isNew = version && version !== this.indexVersion;
    this.indexVersion = version;
    const options = { env: { GIT_INDEX_FILE: this.index } };
    const lines =
      isNew && (await this.checkout.git.list(["ls-files", "-z", "--stage"], options).catch(() => undefined));
    if (!lines) return { added: [], removed: [] };

    const present = new Set(lines);
    this.changedSubmodules = this.submodules
      .filter(({ mode, hash, path }) => !present.has(`${mode} ${hash} 0\t${path}`))
      .map(({ path }) => path);

    const before = new Set(this.paths);
    this.paths = lines.map((line) => line.slice(line.indexOf("\t") + 1));
    const now = new Set(this.paths);
    return {
      added: [...now].filter((path) => !before.has(path)),
      removed: [...before].filter((path) => !now.has(path)),
    };
  }

  /** Submodules whose folders a command has moved or deleted. */
  missingSubmodules(): string[] {
    return this.submodules
      .map(({ path }) => path)
      .filter((path) => !tryLstat(join(this.checkout.root, path))?.isDirectory());
  }

  /**
   * A string that changes when the index does. Empty if a command has replaced the index with anything but a regular
   * file.
   */
  private readIndexVersion(): string {
    const stats = tryLstat(join(this.checkout.root, ".git"))?.isDirectory() ? tryLstat(this.index) : undefined;
    return stats?.isFile() ? `${stats.ino} ${stats.ctimeMs}` : "";
  }
}
