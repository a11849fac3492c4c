import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { type Paths, projectFolder } from "../../base/paths.ts";
import { nulSeparated } from "./file-names.ts";
import { type Git, privateGit } from "./git.ts";
import { writeGitDir } from "./git-dir.ts";
import type { GitPreferences, Project } from "./project.ts";

export interface TreeEntry {
  path: string;
  mode: string;
  hash: string;
}

export interface TreeChange {
  path: string;
  /** Null where the file does not exist. */
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export const reverseChange = ({ path, before, after }: TreeChange): TreeChange => ({
  path,
  before: after,
  after: before,
});

export const SUBMODULE_MODE = "160000";
/** Whether a git mode is that of a regular file, as opposed to a link or a submodule. */
export const isPlainMode = (mode: string | undefined) => mode?.startsWith("100") === true;
const MAX_CACHED_TREES = 3;
export const GOAL_IDENTITY = { name: "goal", email: "goal@localhost" };

/** goald's private git repository for one project. It reads the project's objects, and never writes to the project. */
export class Repository {
  readonly project: Project;
  /** The project's folder in the state folder. */
  readonly folder: string;
  readonly gitDir: string;
  readonly git: Git;
  private readonly entryCache = new Map<string, readonly TreeEntry[]>();
  private readonly changeCache = new Map<string, readonly TreeChange[]>();

  constructor(paths: Paths, project: Project, path: string | undefined) {
    this.project = project;
    this.folder = projectFolder(paths, project.root);
    this.gitDir = join(this.folder, "git");
    this.git = privateGit(this.gitDir, path);
    const attributes = project.git && join(project.git.folder, "info/attributes");
    writeGitDir(this.gitDir, {
      files: { "info/attributes": attributes && existsSync(attributes) ? readFileSync(attributes, "utf8") : "" },
      objectFormat: project.git?.objectFormat ?? "sha1",
      alternates: project.git ? [join(project.git.folder, "objects")] : [],
    });
  }

  commit(tree: string, parent: string | null, message: string, author?: GitPreferences["author"]): Promise<string> {
    const { name, email } = author ?? GOAL_IDENTITY;
    const env = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: GOAL_IDENTITY.name,
      GIT_COMMITTER_EMAIL: GOAL_IDENTITY.email,
    };
    return this.git(["commit-tree", tree, ...(parent ? ["-p", parent] : [])], {
      input: message.replaceAll("\0", ""),
      env,
    });
  }

  resolveTree(commit: string): Promise<string> {
    return this.git(["rev-parse", `${commit}^{tree}`]);
  }

  /** Lists a tree's files. `tree` must be a hash, because the last few results are cached by it. */
  async entries(tree: string): Promise<readonly TreeEntry[]> {
    const entries =
      this.entryCache.get(tree) ?? (await this.git.list(["ls-tree", "-r", "-z", tree])).map(parseTreeEntry);
    if (this.entryCache.size > MAX_CACHED_TREES) this.entryCache.clear();
    this.entryCache.set(tree, entries);
    return entries;
  }

  /** Reads the contents of many files with one git process, in the order given. */
  async read(entries: TreeEntry[]): Promise<Buffer[]> {
    if (!entries.length) return [];
    const stream = await this.git.bytes(["cat-file", "--batch=%(objectsize)"], {
      input: entries.map(({ hash }) => `${hash}\n`).join(""),
    });

    let offset = 0;
    return entries.map(() => {
      const start = stream.indexOf("\n", offset) + 1;
      const size = Number(stream.toString("latin1", offset, start));
      // A submodule's commit is reported as missing, with no content.
      offset = Number.isNaN(size) ? start : start + size + 1;
      return stream.subarray(start, start + (size || 0));
    });
  }

  /** The files' sizes in bytes, in the order given. */
  async sizes(entries: TreeEntry[]): Promise<number[]> {
    if (!entries.length) return [];
    const input = entries.map(({ hash }) => `${hash}\n`).join("");
    return (await this.git(["cat-file", "--batch-check=%(objectsize)"], { input })).split("\n").map(Number);
  }

  store(content: string | Buffer): Promise<string> {
    return this.git(["hash-object", "-w", "--stdin", "--no-filters"], { input: content });
  }

  /** Lists the files that differ. `from` and `to` must be hashes, because the last few results are cached by them. */
  async changes(from: string, to: string): Promise<TreeChange[]> {
    const key = `${from} ${to}`;
    const changes = this.changeCache.get(key) ?? (await this.compare(from, to));
    if (this.changeCache.size > MAX_CACHED_TREES) this.changeCache.clear();
    this.changeCache.set(key, changes);
    return [...changes];
  }

  private async compare(from: string, to: string): Promise<TreeChange[]> {
    if (from === to) return [];
    const fields = await this.git.list(["diff-tree", "-r", "-z", "--no-renames", from, to]);
    const changes: TreeChange[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [oldMode = "", newMode = "", oldHash = "", newHash = ""] = (fields[index] ?? "").slice(1).split(" ");
      const path = fields[index + 1] ?? "";
      const entry = (mode: string, hash: string) => (Number(mode) ? { path, mode, hash } : null);
      changes.push({ path, before: entry(oldMode, oldHash), after: entry(newMode, newHash) });
    }
    return changes;
  }

  /** Maps the old path of each renamed file to its new path. */
  async renames(from: string, to: string): Promise<Map<string, string>> {
    const fields = await this.git.list(["diff-tree", "-r", "-z", "-M", "--diff-filter=R", "--name-status", from, to]);
    return new Map(
      fields.flatMap((path, index) => (index % 3 === 1 ? [[path, fields[index + 1] ?? ""] as const] : [])),
    );
  }

  diff(from: string, to: string, ...flags: string[]): Promise<Buffer> {
    return this.git.bytes(["-c", "core.quotePath=false", "diff-tree", "-r", "-M", ...flags, from, to]);
  }

  diffPaths(from: string, to: string, paths: string[], ...flags: string[]): Promise<string> {
    const command = ["-c", "core.quotePath=false", "diff-tree", "-r", "-M", "--patch", ...flags];
    return this.git([...command, from, to, "--", ...paths]);
  }

  /** Runs `work` with a temporary empty index, for building a tree. */
  async withIndex<Result>(work: (env: { GIT_INDEX_FILE: string }) => Promise<Result>): Promise<Result> {
    const index = join(this.gitDir, `index-${randomUUID()}`);
    try {
      return await work({ GIT_INDEX_FILE: index });
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** Applies the changes to a tree, and returns the new tree's hash. */
  applyChanges(tree: string, changes: TreeChange[]): Promise<string> {
    const input = changes.map(({ path, before, after }) => `${after?.mode ?? 0} ${(after ?? before)?.hash}\t${path}`);
    return this.withIndex(async (env) => {
      await this.git(["read-tree", tree], { env });
      await this.git(["update-index", "--replace", "-z", "--index-info"], { env, input: nulSeparated(input) });
      return this.git(["write-tree", "--missing-ok"], { env });
    });
  }
}

export function parseTreeEntry(line: string): TreeEntry {
  const [mode = "", , hash = ""] = line.split(/[ \t]/, 3);
  return { mode, hash, path: line.slice(line.indexOf("\t") + 1) };
}
