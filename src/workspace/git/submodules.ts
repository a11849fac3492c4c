import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { InstalledPath } from "../installed.ts";
import { tryLstat } from "../locate.ts";
import { withoutByProducts } from "../staging/by-products.ts";
import { nulSeparated } from "./file-names.ts";
import { userGit } from "./git.ts";
import { parseTreeEntry, SUBMODULE_MODE, type TreeEntry } from "./repository.ts";

/** Whether the submodule in this folder is checked out at another commit, or has uncommitted changes. */
export async function differsFromCommit(folder: string, commit: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  if (!existsSync(join(folder, ".git"))) return false;

  const lines = await userGit(folder, env).list(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
  return !lines.includes(`# branch.oid ${commit}`) || lines.some((line) => !line.startsWith("#"));
}

/** Writes the files of a submodule's commit, and those of its own submodules, into the folder `to`. */
export async function exportSubmodule(folder: string, commit: string, to: string, env: NodeJS.ProcessEnv) {
  const git = userGit(folder, env);
  const index = { env: { GIT_INDEX_FILE: `${to}.goal-index` } };
  mkdirSync(to, { recursive: true });
  await git(["read-tree", commit], index);
  await git(["checkout-index", "--all", `--prefix=${to}/`], index);
  rmSync(index.env.GIT_INDEX_FILE);

  const entries: TreeEntry[] = (await git.list(["ls-tree", "-r", "-z", commit])).map(parseTreeEntry);
  for (const { path, hash } of entries.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    if (existsSync(join(folder, path, ".git"))) await exportSubmodule(join(folder, path), hash, join(to, path), env);
  }
}

/**
 * Detects changes that commands make inside a workspace's submodule. A commit of the project cannot hold such changes.
 */
export class SubmoduleWatcher {
  private readonly submodule: InstalledPath;
  private readonly written: string;
  private readonly fingerprints: Map<string, string>;

  /** `written` is where the commands' writes land: a copy of the submodule, or an overlay's upper layer. */
  constructor(submodule: InstalledPath, written: string) {
    this.submodule = submodule;
    this.written = written;
    this.fingerprints = fingerprintFiles(written);
  }

  /** The changed paths, relative to the project's root. Files that the submodule ignores do not count. */
  async changes(projectRoot: string, env: NodeJS.ProcessEnv): Promise<string[]> {
    const now = fingerprintFiles(this.written);
    const touched = [...new Set([...this.fingerprints.keys(), ...now.keys()])].filter(
      (path) => now.get(path) !== this.fingerprints.get(path) && !this.matchesOriginal(path),
    );
    const paths = withoutByProducts(touched);
    if (!paths.length) return [];

    // Git exits with 1 when it ignores none of them.
    const ignored = await userGit(join(projectRoot, this.submodule.path), env)
      .list(["check-ignore", "-z", "--stdin", "--no-index"], { input: nulSeparated(paths) })
      .catch(() => []);
    const isIgnored = new Set(ignored);
    return paths.filter((path) => !isIgnored.has(path)).map((path) => `${this.submodule.path}/${path}`);
  }

  private matchesOriginal(path: string): boolean {
    const [original, now] = [join(this.submodule.from, path), join(this.written, path)];
    const [before, after] = [tryLstat(original), tryLstat(now)];
    if (!before?.isFile() || !after?.isFile() || before.mode !== after.mode || before.size !== after.size) return false;
    return readFileSync(original).equals(readFileSync(now));
  }
}

function fingerprintFiles(root: string, folder = "", marks = new Map<string, string>()): Map<string, string> {
  if (!tryLstat(join(root, folder))?.isDirectory()) return marks;

  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === ".git") continue;
    if (entry.isDirectory()) fingerprintFiles(root, path, marks);
    else {
      const stats = tryLstat(join(root, path));
      marks.set(path, `${stats?.ino} ${stats?.ctimeMs} ${stats?.mtimeMs}`);
    }
  }
  return marks;
}
