import { UserError } from "../../base/errors.ts";
import { userGit } from "../../workspace/git/git.ts";
import type { Project } from "../../workspace/git/project.ts";

export interface Commit {
  hash: string;
  parents: string[];
  /** The commit message without its trailers. */
  message: string;
  /** The goal that made it, if one did. */
  goalId?: number;
}

// A squash merge has these lines in the middle of its message, where git does not treat them as trailers.
const CREDIT = /^[ \t]*([\w-]+-by|Change-Id):.*\n?/gim;

const RECEIPT = /\n\n(What [a-z ]+|Checks|Proof|Rejected|Look at|Notes|Not checked):\n {2}[\s\S]*/;

/** The commits that lead to HEAD, newest first. */
export async function listRecentCommits(
  project: Project,
  env: NodeJS.ProcessEnv,
  maxCount: number,
  since?: number,
): Promise<Commit[]> {
  if (!project.git)
    throw new UserError(`${project.root} is no git repository, so it has no history. Name one with -C.`);

  const fields = await userGit(project.root, env).list([
    ...["log", "-z", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%x00%(trailers)%x00%B"],
    `--max-count=${maxCount}`,
    ...(since ? [`--since=${new Date(since).toISOString()}`] : []),
    ...["--ignore-missing", "HEAD", "--"],
  ]);

  const commits: Commit[] = [];
  for (let index = 0; index < fields.length; index += 3) {
    const [hashes = "", trailers = "", whole = ""] = fields.slice(index, index + 3).map((field) => field.trim());
    const [hash = "", ...parents] = hashes.split(" ");
    const body = whole.endsWith(trailers) ? whole.slice(0, whole.length - trailers.length) : whole;
    const goalId = Number(/^Goal: (\d+)\nEvidence: /m.exec(trailers)?.[1]) || undefined;
    const message = (goalId ? body.replace(RECEIPT, "") : body).replace(CREDIT, "").trim();
    commits.push({ hash, parents, message, goalId });
  }
  return commits;
}
