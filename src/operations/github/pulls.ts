import type { GitHub } from "./client.ts";

/** The fields of GitHub's pull request that goald reads. A list leaves out `mergeable`. */
export interface Pull {
  number: number;
  html_url: string;
  state: "open" | "closed";
  merged_at: string | null;
  head: { sha: string };
  base: { ref: string };
  /** Null while GitHub is working it out. */
  mergeable?: boolean | null;
}

export interface PullBranches {
  branch: string;
  base: string;
}

export const getPullStatus = ({ state, merged_at }: Pull) => (merged_at ? "merged" : state);

/** Finds the branch's pull request, preferring an open one. Those from a fork's branch of the same name are ignored. */
export async function findPull(github: GitHub, branch: string): Promise<Pull | undefined> {
  const [owner] = github.repository.name.split("/");
  // The base is left out, because GitHub changes it when the pull request that this one is stacked on is merged.
  const listed = await github.list<Pull>("pulls", { head: `${owner}:${branch}`, state: "all" });
  return listed.find(({ state }) => state === "open") ?? listed[0];
}

export async function createPull(
  github: GitHub,
  { branch, ...wanted }: PullBranches & { title: string; body: string; draft?: boolean },
): Promise<Pull> {
  try {
    return await github.send<Pull>("POST", "pulls", { ...wanted, head: branch });
  } catch (error) {
    // The pull request may exist anyway, if the response was lost or another process created it first.
    const found = await findPull(github, branch).catch(() => undefined);
    if (!found) throw error;
    return found;
  }
}

const MARKER_START = "<!-- goald ";

/** goald's comments carry the user's name, so only their hidden first line tells them from the user's own. */
export const isOwnComment = (body: string) => body.startsWith(MARKER_START);

/** Adds a comment, unless one with this id is there already. */
export async function commentOnce(github: GitHub, number: number, id: string, text: string): Promise<void> {
  const marker = `${MARKER_START}${id} -->`;
  const comments = await github.list<{ body?: string }>(`issues/${number}/comments`);
  if (!comments.some(({ body }) => body?.startsWith(marker)))
    await github.send("POST", `issues/${number}/comments`, { body: `${marker}\n${text}` });
}
