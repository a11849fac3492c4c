import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { withoutByProducts } from "./excluded.ts";
import { nulSeparated } from "./file-names.ts";
import { userGit } from "./git.ts";
import type { Installed } from "./installed.ts";
import { statsOf } from "./locate.ts";
import { type Entry, SUBMODULE_MODE, toEntry } from "./repository.ts";

/** Whether the submodule in this folder is checked out, and holds anything other than this commit. */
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

  const entries: Entry[] = (await git.list(["ls-tree", "-r", "-z", commit])).map(toEntry);
  for (const { path, hash } of entries.filter(({ mode }) => mode === SUBMODULE_MODE)) {
    if (existsSync(join(folder, path, ".git"))) await exportSubmodule(join(folder, path), hash, join(to, path), env);
  }
}

/** Notices what commands change in a workspace's submodule, which no commit of the project can hold. */
export class SubmoduleWatch {
  private readonly submodule: Installed;
  private readonly written: string;
  private readonly marks: Map<string, string>;

  /** `written` is where the commands' writes land: a copy of the submodule, or an overlay's upper layer. */
  constructor(submodule: Installed, written: string) {
    this.submodule = submodule;
    this.written = written;
    this.marks = marksUnder(written);
  }

  /** Paths from the project's root. What the submodule's own git ignores is no change. */
  async changes(projectRoot: string, env: NodeJS.ProcessEnv): Promise<string[]> {
    const now = marksUnder(this.written);
    const touched = [...new Set([...this.marks.keys(), ...now.keys()])].filter(
      (path) => now.get(path) !== this.marks.get(path) && !this.isAsLent(path),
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

  private isAsLent(path: string): boolean {
    const [lent, now] = [join(this.submodule.from, path), join(this.written, path)];
    const [before, after] = [statsOf(lent), statsOf(now)];
    if (!before?.isFile() || !after?.isFile() || before.mode !== after.mode || before.size !== after.size) return false;
    return readFileSync(lent).equals(readFileSync(now));
  }
}

function marksUnder(root: string, folder = "", marks = new Map<string, string>()): Map<string, string> {
  if (!statsOf(join(root, folder))?.isDirectory()) return marks;

  for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (entry.name === ".git") continue;
    if (entry.isDirectory()) marksUnder(root, path, marks);
    else {
      const stats = statsOf(join(root, path));
      marks.set(path, `${stats?.ino} ${stats?.ctimeMs} ${stats?.mtimeMs}`);
    }
  }
  return marks;
}
