import { errorMessage, UserError } from "../../base/errors.ts";
import type { Paths } from "../../base/paths.ts";
import { withoutLogins } from "../../base/text.ts";
import type { ScheduleTemplate } from "../../state/schedules/records.ts";
import { userGit } from "../../workspace/git/git.ts";
import { currentBranch } from "../../workspace/git/project.ts";
import { GitRemote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Snapshot } from "../../workspace/snapshot/snapshot.ts";
import type { Caller } from "../caller.ts";
import { snapshotProject } from "../project/snapshot.ts";

/** Other schedules wait for a fetch, so it gets less time than usual. */
const FETCH_TIMEOUT_MS = 60_000;

/** The tip of a schedule's branch, or that of its upstream if the branch is only behind it. `remark` says which, and why. */
export async function findScheduleStart(
  paths: Paths,
  caller: Caller,
  { project, branch }: Pick<ScheduleTemplate, "project" | "branch">,
): Promise<{ snapshot: Snapshot; remark?: string }> {
  const repository = new Repository(paths, project, caller.env.PATH);
  const git = userGit(project.root, caller.env);
  const local =
    branch && (await git(["rev-parse", "--verify", `refs/heads/${branch}^{commit}`]).catch(() => undefined));
  if (!branch || !local) {
    // Before its first commit, a branch has no tip.
    if (!branch || (await currentBranch(project, caller.env)) === branch)
      return { snapshot: await snapshotProject(paths, caller, repository) };
    throw new UserError(
      `The branch ${branch} is no longer in ${project.root}. Bring it back, or add the schedule anew.`,
    );
  }

  const at = (commit: string, remark?: string) => ({
    snapshot: { commit, head: commit, branch, hasUncommitted: false, isClean: true },
    remark,
  });
  const format = "--format=%(upstream:remotename) %(upstream:remoteref)";
  const [, name, upstream] =
    /^(\S+) refs\/heads\/(\S+)$/m.exec(await git(["for-each-ref", format, `refs/heads/${branch}`])) ?? [];
  if (!name || !upstream || name === ".") return at(local);

  const signal = AbortSignal.any([caller.signal, AbortSignal.timeout(FETCH_TIMEOUT_MS)]);
  const remote = new GitRemote(name, repository, { env: caller.env, signal });
  const target = `${name}/${upstream}`;
  try {
    const tip = await remote.fetchTip(upstream);
    const fork = tip && (await remote.forkPoint(local, tip));
    if (!tip || (fork && fork.commit === tip)) return at(local);
    if (fork && !fork.ahead) return at(tip, `from ${target}, which is ahead of ${branch}`);
    return at(local, `from your own ${branch}, which has diverged from ${target}`);
  } catch (error) {
    caller.signal.throwIfAborted();
    const [why] = withoutLogins(errorMessage(error)).split("\n");
    return at(local, `from your own ${branch}, as ${target} could not be fetched (${why})`);
  }
}
