import { existsSync } from "node:fs";
import { join } from "node:path";
import { RefusalError, UserError } from "../../base/errors.ts";
import { copyCommit } from "./branch.ts";
import { type Git, GitError, type GitOptions, userGit } from "./git.ts";
import { type Project, readGitPreferences } from "./project.ts";
import { GOAL_IDENTITY, type Repository } from "./repository.ts";

const NETWORK_TIMEOUT_MS = 5 * 60_000;

/** Lists the project's remotes. Throws if it has none. */
export async function listRemotes(project: Project, env: NodeJS.ProcessEnv): Promise<string[]> {
  if (!project.git) throw new UserError(`${project.root} is not a git repository, so it has no remote.`);

  const names = await userGit(project.root, env)(["remote"]);
  if (!names)
    throw new UserError("This needs a remote, and the project has none. Add one with: git remote add origin <url>");
  return names.split("\n");
}

/** Opens the named remote. Without a name, it picks the branch's upstream remote, then origin, then the only remote. */
export async function openRemote(
  repository: Repository,
  caller: { env: NodeJS.ProcessEnv; signal: AbortSignal },
  { named, branch }: { named?: string; branch: string | null },
): Promise<GitRemote> {
  const [{ project }, { env }] = [repository, caller];
  const names = await listRemotes(project, env);
  const git = userGit(project.root, env);
  const followed = branch && (await git(["config", `branch.${branch}.remote`]).catch(() => ""));
  const only = names.length === 1 ? names[0] : undefined;
  const wanted = named === undefined ? [followed, "origin", only] : [named];
  const name = wanted.find((each) => each && names.includes(each));
  if (name) return new GitRemote(name, repository, caller);

  throw new UserError(`There is no remote "${named ?? "origin"}". Give one of these as --remote: ${names.join(", ")}.`);
}

/** One of the user's remotes, reached with their settings. Only `push` writes to their repository. */
export class GitRemote {
  readonly name: string;
  private readonly repository: Repository;
  private readonly git: Git;
  private readonly env: NodeJS.ProcessEnv;
  private readonly networkOptions: GitOptions;
  /** Makes git use the private repository's object folder, so that a fetch writes nothing to the user's repository. */
  private readonly privateObjects: GitOptions;

  constructor(name: string, repository: Repository, { env, signal }: { env: NodeJS.ProcessEnv; signal: AbortSignal }) {
    this.name = name;
    this.repository = repository;
    this.env = env;
    this.git = userGit(repository.project.root, env);
    this.networkOptions = { signal, timeoutMs: NETWORK_TIMEOUT_MS };
    this.privateObjects = { env: { GIT_OBJECT_DIRECTORY: join(repository.gitDir, "objects") } };
  }

  /** The remote's URL as it is configured, and after `insteadOf` rewriting. */
  addresses(): Promise<string[]> {
    const commands = [
      ["config", `remote.${this.name}.url`],
      ["remote", "get-url", "--", this.name],
    ];
    return Promise.all(commands.map((args) => this.git(args).catch(() => "")));
  }

  async defaultBranch(): Promise<string | undefined> {
    const listed = await this.git(["ls-remote", "--symref", "--", this.name, "HEAD"], this.networkOptions);
    return /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listed)?.[1];
  }

  /** Fetches a branch's tip, and moves no ref. Undefined when the remote has no such branch. */
  async fetchTip(branch: string): Promise<string | undefined> {
    const ref = `refs/heads/${branch}`;
    const listed = await this.git(["ls-remote", "--", this.name, ref], this.networkOptions);
    const line = listed.split("\n").find((each) => each.endsWith(`\t${ref}`));
    const tip = line?.split("\t")[0];
    if (!tip) return undefined;

    const disabled = ["write-fetch-head", "tags", "prune", "recurse-submodules", "auto-gc", "write-commit-graph"];
    const flags = ["--quiet", "--refmap=", ...disabled.map((each) => `--no-${each}`)];
    await this.git(["fetch", ...flags, "--", this.name, ref], { ...this.networkOptions, ...this.privateObjects });
    return tip;
  }

  /** The last commit that `head` and `tip` share, and how many commits `head` has after it. */
  async forkPoint(head: string, tip: string): Promise<{ commit: string; ahead: number } | undefined> {
    const commit = await this.git(["merge-base", head, tip], this.privateObjects).catch(() => undefined);
    if (!commit) return undefined;
    return {
      commit,
      ahead: Number(await this.git(["rev-list", "--count", `${commit}..${head}`], this.privateObjects)),
    };
  }

  /** Makes a commit that is to be pushed. It is the user's, and is signed if their git signs commits. */
  async commit(tree: string, parents: string[], message: string): Promise<string> {
    const { name, email } = (await readGitPreferences(this.repository.project, this.env)).author ?? GOAL_IDENTITY;
    const isSigned = (await this.git(["config", "--type=bool", "commit.gpgSign"]).catch(() => "")) === "true";
    const identity = {
      GIT_AUTHOR_NAME: name,
      GIT_AUTHOR_EMAIL: email,
      GIT_COMMITTER_NAME: name,
      GIT_COMMITTER_EMAIL: email,
    };

    const args = [
      "commit-tree",
      ...(isSigned ? ["--gpg-sign"] : []),
      ...parents.flatMap((parent) => ["-p", parent]),
      tree,
    ];
    const options = {
      ...this.networkOptions,
      input: message.replaceAll("\0", ""),
      env: { ...this.privateObjects.env, ...identity },
    };
    return this.git(args, options).catch((error: unknown) => {
      if (!isSigned || !(error instanceof GitError)) throw error;
      throw new RefusalError(
        `Your git signs commits, and could not sign this one. Unlock your key, and try again. Git says: ${error.reason}`,
      );
    });
  }

  /** Pushes without force, and returns the remote's messages. `known` is an ancestor of `commit`. */
  async push(commit: string, branch: string, known: string): Promise<string> {
    // Git records the pushed commit under refs/remotes, so the user's repository must have it.
    await copyCommit(this.repository, this.git, commit, known);
    // The pre-push hook would upload the content of LFS files, but hooks are off.
    const { git } = this.repository.project;
    const usesLfs =
      git &&
      existsSync(join(git.folder, "lfs/objects")) &&
      (await this.git(["config", "filter.lfs.clean"]).catch(() => ""));
    if (usesLfs) await this.git(["lfs", "push", this.name, commit], this.networkOptions);

    const flags = ["--quiet", "--no-follow-tags", "--recurse-submodules=no"];
    let messages = "";
    await this.git(["push", ...flags, "--", this.name, `${commit}:refs/heads/${branch}`], {
      ...this.networkOptions,
      onMessages(text) {
        messages = text;
      },
    });
    return messages;
  }
}
