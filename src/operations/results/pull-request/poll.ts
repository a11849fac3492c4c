// Looks at one open pull request. It records a merge or a close, and with `--until-merged` it queues revisions.

import { remoteVariables } from "../../../base/config/environment.ts";
import { UserError } from "../../../base/errors.ts";
import { truncateMiddle } from "../../../base/text.ts";
import { formatCount } from "../../../base/units.ts";
import { createPullRequestNotice } from "../../../state/notices/notice.ts";
import { queueNotice } from "../../../state/notices/outbox.ts";
import { enqueueGoal, type NewGoal } from "../../../state/queue/enqueue.ts";
import { type Goal, isUnfinished } from "../../../state/queue/goal.ts";
import {
  type Following,
  findPushedVersion,
  listWaysToAnswer,
  type PushedPullRequest,
  saveFollowing,
  settlePullRequest,
} from "../../../state/queue/pull-requests.ts";
import { isLocalRefresh, listVersions } from "../../../state/queue/revisions.ts";
import { markCancelled } from "../../../state/queue/user-actions.ts";
import type { Store } from "../../../state/store/store.ts";
import { createEnvRedactor } from "../../../state/trace/redact.ts";
import { openRemote } from "../../../workspace/git/remote.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { GitHub } from "../../github/client.ts";
import { getPullStatus, type Pull } from "../../github/pulls.ts";
import { parseItemUrl } from "../../github/repository.ts";
import { loadGoalConfig } from "../../goals/goal-config.ts";
import { submitterVariables } from "../../goals/submitter.ts";
import { openGoalRepository } from "../change.ts";
import { buildRevision, inheritRequest } from "../revision.ts";
import { type Feedback, readChecks, readComments } from "./feedback.ts";
import { fetchBase } from "./push-change.ts";
import { startFromBranch } from "./start.ts";

/** What a round has to deal with. */
interface Problems {
  failed: Feedback[];
  comments: Feedback[];
  /** The key of a conflict with the base. */
  conflict: string | undefined;
}

const MAX_FEEDBACK_LENGTH = 40_000;

export function openPullOnGitHub(caller: Caller, { url }: PushedPullRequest) {
  const item = parseItemUrl(url ?? "");
  if (!item) throw new UserError(`${url} is not the address of a pull request on GitHub.`);
  return { github: new GitHub(caller, item.repository), number: item.number };
}

/** `goal` is the one on the branch. Returns whether a round was due, so that the next poll should come soon. */
export async function pollPullRequest(
  app: App,
  caller: Caller,
  goal: Goal,
  { github, number, pushed }: { github: GitHub; number: number; pushed: PushedPullRequest },
): Promise<boolean> {
  const { store } = app;
  const pull = await github.get<Pull>(`pulls/${number}`);
  const status = getPullStatus(pull);
  if (status !== "open") {
    store.write(() => {
      settlePullRequest(store, goal, status);
      for (const { id, spec } of listVersions(store, goal)) if (spec.revision?.capsOfGoalId) markCancelled(store, id);
    });
    return false;
  }
  const { following } = pushed;
  if (!following || isBeingRevised(store, goal)) return false;

  const checks = await readChecks(github, pull);
  const { found: comments, ignored } = await readComments(github, pull, following.handled);
  const isNew = (key: string) => !following.handled.includes(key);
  const conflict = `conflict ${pull.head.sha}`;
  const problems = {
    failed: checks.failed.filter(({ key }) => isNew(key)),
    comments,
    conflict: pull.mergeable === false && isNew(conflict) ? conflict : undefined,
  };
  // Rounds are few, so one round should see every check that fails.
  if (checks.isWaiting && !comments.length && !problems.conflict) return false;

  const keys = [...problems.failed, ...comments].map(({ key }) => key).concat(problems.conflict ?? []);
  const handled = [...following.handled, ...ignored];
  const hasRound = keys.length > 0 && following.roundsLeft > 0;
  const revision = hasRound && (await planRound(app, caller, goal, { pushed, pull, problems }));
  if (hasRound && !revision) return false;

  store.write(() => {
    // The user may have pushed, revised or discarded the goal while GitHub was answering.
    const isUnchanged = JSON.stringify(findPushedVersion(store, goal)) === JSON.stringify(pushed);
    const isDiscarded = listVersions(store, goal).some(
      ({ id, review }) => id === goal.id && review?.action === "discarded",
    );
    if (!isUnchanged || isDiscarded || isBeingRevised(store, goal)) return;

    if (revision) {
      enqueueGoal(store, revision);
      saveFollowing(store, goal.id, {
        ...following,
        handled: [...handled, ...keys],
        roundsLeft: following.roundsLeft - 1,
      });
    } else saveFollowing(store, goal.id, askIfNeeded(store, goal, { ...following, handled }, keys, problems));
  });
  return hasRound;
}

/** Whether a later version is under way, or is done and waits to be pushed. */
const isBeingRevised = (store: Store, goal: Goal) =>
  listVersions(store, goal).some(
    (each) =>
      each.id > goal.id &&
      (isUnfinished(each) || (each.status === "done" && each.result?.commit && !each.review && !isLocalRefresh(each))),
  );

function describeProblems({ failed, comments, conflict }: Problems): string {
  const parts = [
    failed.length > 0 && formatCount(failed.length, "failed check"),
    comments.length > 0 && formatCount(comments.length, "comment"),
    conflict && "a conflict",
  ];
  return new Intl.ListFormat("en-GB").format(parts.flatMap((part) => part || []));
}

/** With no round left, tells the user once of each new problem. */
function askIfNeeded(store: Store, goal: Goal, following: Following, keys: string[], problems: Problems): Following {
  if (!keys.length) return { ...following, question: null };
  if (keys.every((key) => following.asked.includes(key))) return following;

  const question = `Its pull request has ${describeProblems(problems)}, and goald has used its rounds.`;
  queueNotice(store, createPullRequestNotice(goal, question, listWaysToAnswer(goal.id)));
  return { ...following, asked: [...following.asked, ...keys], question };
}

/** Returns undefined if GitHub has not caught up with the branch, so that its checks are of an older commit. */
async function planRound(
  app: App,
  caller: Caller,
  goal: Goal,
  { pushed, pull, problems }: { pushed: PushedPullRequest; pull: Pull; problems: Problems },
): Promise<NewGoal | undefined> {
  const { failed, comments, conflict } = problems;
  const repository = openGoalRepository(app.paths, caller, goal);
  const remote = await openRemote(repository, caller, {
    named: pushed.remote ?? undefined,
    branch: goal.spec.snapshot.branch,
  });
  const { tip: baseTip } = await fetchBase(remote, goal, pull.base.ref);
  // CI usually tests the merge with the base, so a failure may show only with the base's new commits.
  const takesNewBase = Boolean(conflict) || failed.length > 0;
  const branch = { repository, remote, pushed: { ...pushed, base: pull.base.ref }, baseTip, takesNewBase };
  const start = await startFromBranch(app, branch);
  if (start.branchTip !== pull.head.sha) return undefined;

  const texts: string[] = [];
  for (const { read } of [...comments, ...failed]) texts.push(await read());
  const feedback = truncateMiddle(
    createEnvRedactor(remoteVariables(caller.env))(texts.join("\n\n")),
    MAX_FEEDBACK_LENGTH,
  );

  const request = inheritRequest(goal, { pr: true });
  const submitter = { ...caller, env: submitterVariables(goal.spec) };
  const config = {
    ...(await loadGoalConfig(app.paths, submitter, goal.project, request)),
    handover: goal.spec.handover,
  };
  const plan = {
    ...start,
    kind: failed.length ? "change" : comments.length ? "comments" : "refresh",
    text: `Deal with ${describeProblems(problems)} on pull request ${pull.number}`,
    feedback: feedback || undefined,
    capsOfGoalId: goal.spec.revision?.capsOfGoalId ?? goal.id,
  } as const;
  return buildRevision(app.store, goal, plan, { config, request });
}
