import { toPrintable } from "../../base/printable.ts";
import { type Git, userGit } from "./git.ts";
import { resolveObjects } from "./objects.ts";
import type { Project } from "./project.ts";
import type { Repository } from "./repository.ts";

function slugify(text: string): string {
  const words =
    toPrintable(text)
      .normalize("NFKD")
      .toLowerCase()
      .replace(/\p{M}/gu, "")
      .match(/[a-z0-9]+/g) ?? [];
  return words
    .join("-")
    .replace(/^(.{1,40})(-.*)?$/, "$1")
    .slice(0, 40);
}

export const branchName = (id: number, text: string) => `goal/${[id, slugify(text)].filter(Boolean).join("-")}`;

/** A pushed branch is named after the change, because a goal's id means nothing on another machine. */
export const remoteBranchName = (text: string, fingerprint: string) =>
  `goal/${slugify(text) || "change"}-${fingerprint.slice(0, 8)}`;

/** Whether a ref was named by `branchName` or `remoteBranchName`. */
export const isGoalBranch = (ref: string) => /\/goal([/-]\d+[^/]*|\/[^/]+-[\da-f]{8})$/.test(ref);

/** Copies a commit into the user's repository, with every object that it lacks. `known` is an ancestor that it may have. */
export async function copyCommit(from: Repository, to: Git, commit: string, known: string | null): Promise<void> {
  // A commit that goald fetched for itself is not in the user's repository, but its older ancestors are.
  const present =
    known &&
    ((await resolveObjects(to, [known], { GIT_NO_LAZY_FETCH: "1" })).length
      ? `^${known}`
      : await to(["for-each-ref", "--format=^%(objectname)", "refs/heads", "refs/remotes"]));
  // `git fetch` would also write FETCH_HEAD, obey transport settings and refuse shallow history.
  const revisions = `${commit}\n${present ? `${present}\n` : ""}`;
  const pack = await from.git.bytes(["pack-objects", "--revs", "--stdout", "-q"], { input: revisions });
  await to(["unpack-objects", "-q"], { input: pack });
}

/**
 * Copies a commit into the user's repository as a new branch, and returns the branch's name. It never moves an existing
 * branch. Publishing the same commit twice creates one branch.
 */
export async function publishBranch(
  repository: Repository,
  branch: { name: string; commit: string; known: string | null },
  env: NodeJS.ProcessEnv,
): Promise<string> {
  const { name, commit, known } = branch;
  const git = userGit(repository.project.root, env);
  await copyCommit(repository, git, commit, known);

  const lines = await git([
    "for-each-ref",
    "--format=%(refname:lstrip=2) %(objectname)",
    "refs/heads/goal*",
    "refs/heads/goal",
  ]);
  const taken = new Map(lines.split("\n").map((line) => line.split(" ") as [string, string]));
  // Git cannot create goal/… while a branch called "goal" exists.
  const stem = taken.has("goal") ? name.replace("/", "-") : name;

  for (let copy = 1; ; copy++) {
    const candidate = copy === 1 ? stem : `${stem}-${copy}`;
    if (taken.get(candidate) === commit) return candidate;
    if (taken.has(candidate)) continue;

    await git(["update-ref", `refs/heads/${candidate}`, commit, ""]);
    return candidate;
  }
}

/** Deletes a goal's branch. If the user could lose work by that, it keeps the branch and returns the reason. */
export async function deleteBranch(
  project: Project,
  branch: { name: string; commit: string },
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  const git = userGit(project.root, env);
  const ref = `refs/heads/${branch.name}`;
  const [tip, checkout] = (await git(["for-each-ref", "--format=%(objectname)%00%(worktreepath)", ref])).split("\0");
  if (tip && tip !== branch.commit) return "it has commits of yours";
  if (checkout) return `it is checked out in ${checkout}`;

  if (tip) await git(["update-ref", "-d", ref, branch.commit]);
  return undefined;
}
