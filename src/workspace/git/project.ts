import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { UserError } from "../../base/errors.ts";
import {
  CONVERSION_SETTINGS,
  type Conversion,
  type GitSetting,
  NO_CONVERSION,
  parseConversion,
} from "../staging/conversion.ts";
import { GitError, onGitError, userGit } from "./git.ts";

export interface Project {
  root: string;
  /** Null if the folder is not a git repository. */
  git: { folder: string; objectFormat: string } | null;
}

export async function findProject(folder: string, env: NodeJS.ProcessEnv): Promise<Project> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new UserError(`${folder} is not a folder. Go to a project, or name one with -C.`);
  }

  try {
    const args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir", "--show-object-format"];
    const [root = "", gitFolder = "", objectFormat = ""] = (await userGit(folder, env)(args)).split("\n");
    // A folder that its enclosing repository ignores is a project of its own.
    const here = realpathSync(folder);
    const isIgnored =
      here !== realpathSync(root) && (await userGit(folder, env)(["check-ignore", here]).catch(() => ""));
    if (isIgnored) return { root: here, git: null };
    return { root: realpathSync(root), git: { folder: gitFolder, objectFormat } };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    if (/not a git repository \(or any/.test(error.message)) return { root: realpathSync(folder), git: null };
    throw new UserError(`${folder} cannot be used as a project. ${error.message}`);
  }
}

export interface GitPreferences {
  author: { name: string; email: string } | null;
  /** Ignore rules that are not in the tree: `core.excludesFile` and `.git/info/exclude`. */
  excludes: string;
  conversion: Conversion;
  /** The names of the hooks that `git commit` would run to check a commit. */
  commitHooks: string[];
}

export async function readGitPreferences(project: Project, env: NodeJS.ProcessEnv): Promise<GitPreferences> {
  const args = [
    "config",
    "-z",
    "--get-regexp",
    `^(user\\.(name|email)|core\\.(excludesfile|hookspath)|${CONVERSION_SETTINGS})$`,
  ];
  // Git exits with 1 when none of them is set.
  const entries = await userGit(project.root, env)
    .list(args)
    .catch(() => []);
  // The last entry is goald's own setting, which turns hooks off.
  const set = new Map(entries.slice(0, -1).map(parseSetting));
  const [name, email] = [set.get("user.name"), set.get("user.email")];

  const home = env.HOME ?? "/";
  const global =
    set.get("core.excludesfile")?.replace(/^~/, home) ??
    join(env.XDG_CONFIG_HOME ?? join(home, ".config"), "git/ignore");
  const files = [resolve(project.root, global), project.git && join(project.git.folder, "info/exclude")];
  const excludes = files.map((file) =>
    file && existsSync(file) && statSync(file).isFile() ? readFileSync(file, "utf8") : "",
  );
  // A folder that is not a git repository is never committed, so its files need no conversion.
  const conversion = project.git
    ? parseConversion([...set].filter(([key]) => key !== "core.excludesfile" && key !== "core.hookspath"))
    : NO_CONVERSION;

  const hooks = set.get("core.hookspath")?.replace(/^~/, home) ?? (project.git && join(project.git.folder, "hooks"));
  const isInstalled = (hook: string) =>
    hooks &&
    project.git &&
    (statSync(resolve(project.root, hooks, hook), { throwIfNoEntry: false })?.mode ?? 0) & 0o111;
  return {
    author: name && email ? { name, email } : null,
    excludes: excludes.join("\n"),
    conversion,
    commitHooks: ["pre-commit", "commit-msg"].filter(isInstalled),
  };
}

/** In git's config, a key with no value means true. */
function parseSetting(entry: string): GitSetting {
  const [key = "", ...lines] = entry.split("\n");
  return [key, lines.length ? lines.join("\n") : "true"];
}

/** The branch that HEAD is on, even one with no commit yet. */
export async function currentBranch({ root }: Project, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const head = await userGit(root, env)(["symbolic-ref", "--quiet", "HEAD"]).catch(() => "");
  return /^refs\/heads\/(.*)/.exec(head)?.[1];
}

/** Lists the branches and tags in the format of `packed-refs`. The branches of goals are left out. */
export async function listRefs({ root, git }: Project, env: NodeJS.ProcessEnv): Promise<string> {
  const list = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
  const text = git ? await userGit(root, env)(list).catch(onGitError("")) : "";
  return text && `${text}\n`.replace(/^\w+ refs\/(heads|remotes\/[^/]+)\/goal\/.*\n/gm, "");
}
