import { digest } from "../../../base/digest.ts";
import { UserError } from "../../../base/errors.ts";
import { nextStep } from "../../../base/next-step.ts";
import { makePrivateFolder, projectFolder } from "../../../base/paths.ts";
import { describeWholeChange, sanitizeForPublishing } from "../../../coordinator/commit-message.ts";
import { type Goal, getTaskText } from "../../../state/queue/goal.ts";
import {
  type Following,
  findPushedVersion,
  type PushedPullRequest,
  savePullRequest,
  settlePullRequest,
  takesRevisions,
} from "../../../state/queue/pull-requests.ts";
import { followRefreshes, isLocalRefresh, listVersions } from "../../../state/queue/revisions.ts";
import { waitForLock } from "../../../state/store/lock.ts";
import type { Store } from "../../../state/store/store.ts";
import { remoteBranchName } from "../../../workspace/git/branch.ts";
import { type GitRemote, openRemote } from "../../../workspace/git/remote.ts";
import type { Repository } from "../../../workspace/git/repository.ts";
import type { App } from "../../app.ts";
import type { Caller } from "../../caller.ts";
import { GitHub } from "../../github/client.ts";
import { commentOnce, createPull, findPull, getPullStatus, type PullBranches } from "../../github/pulls.ts";
import { findHostedRepository, GITHUB_HOST, type HostedRepository } from "../../github/repository.ts";
import { requireGoal } from "../../goals/lookup.ts";
import { openGoalRepository, requireReadableChange } from "../change.ts";
import { formatPullRequestBody } from "./body.ts";
import { type PublishableGoal, pushRefusal, requirePublishable } from "./publishable.ts";
import { chooseBase, pushChange } from "./push-change.ts";
import { forgetIfBranchIsGone, isReplyOnly, pushRevision } from "./push-revision.ts";

export interface PullRequestOptions {
  draft?: boolean;
  base?: string;
  remote?: string;
  title?: string;
  /** From `--until-merged`: how many more revisions the daemon may make. */
  rounds?: number;
}

export interface OpenedPullRequest {
  /** The goal that is on the branch. */
  goal: Goal;
  created: boolean;
  /** Whether a revision was added to the branch. */
  updated: boolean;
  /** Describes the work that the goal started from but that was not pushed, such as uncommitted changes. */
  leftOut: string[];
  /** Why the user has to open the pull request, if they do. */
  whyNotOpened?: string;
}

/** Where a change goes. `github` is undefined if goald can only push there. */
interface Destination {
  remote: GitRemote;
  hosted: HostedRepository | undefined;
  github: GitHub | undefined;
  whyNotOpened: string | undefined;
}

const MAX_TITLE_LENGTH = 256;

/** Pushes a goal's change and opens a pull request for it. A revision is added to the pull request that it has. */
export async function openPullRequest(
  app: App,
  caller: Caller,
  id: string | number,
  options: PullRequestOptions,
): Promise<OpenedPullRequest> {
  const { title } = options;
  if (title !== undefined && (!title.trim() || title.includes("\n") || title.length > MAX_TITLE_LENGTH))
    throw new UserError(`--title: give one line of at most ${MAX_TITLE_LENGTH} characters.`);

  // The user and the daemon may both try at once, and each would post a reply.
  const folder = makePrivateFolder(projectFolder(app.paths, requireGoal(app.store, id).project));
  const lock = await waitForLock(folder, "pull-request", caller.signal);
  try {
    const goal = requirePublishable(chooseVersion(app.store, requireGoal(app.store, id)));
    return await publish(app, caller, goal, options);
  } finally {
    lock.release();
  }
}

/** The pushed goal stands in for an older one, and for a copy of itself that was only moved onto the user's files. */
function chooseVersion(store: Store, named: Goal): Goal {
  const goal = followRefreshes(store, named);
  const pushed = findPushedVersion(store, goal);
  if (!pushed || goal.status !== "done" || goal.review?.action === "discarded") return goal;

  const isNewer = listVersions(store, goal).some(
    (each) => each.id > pushed.goalId && each.id <= goal.id && each.status === "done" && !isLocalRefresh(each),
  );
  return isNewer || (goal.id > pushed.goalId && !takesRevisions(pushed)) ? goal : requireGoal(store, pushed.goalId);
}

async function publish(
  app: App,
  caller: Caller,
  goal: PublishableGoal,
  options: PullRequestOptions,
): Promise<OpenedPullRequest> {
  const { store } = app;
  const repository = openGoalRepository(app.paths, caller, goal);
  await requireReadableChange(repository, goal);

  const last = findPushedVersion(store, goal);
  const named = options.remote ?? last?.remote ?? undefined;
  const destination = await findDestination(
    caller,
    await openRemote(repository, caller, { named, branch: goal.spec.snapshot.branch }),
  );
  const { remote, github, whyNotOpened } = destination;
  const base = options.base ?? last?.base ?? goal.spec.snapshot.branch ?? (await remote.defaultBranch());
  if (!base) throw new UserError(`Goal ${goal.id} began on no branch.`, [chooseBase("To name one", goal)]);

  const pushed = last?.base === base && (last.remote ?? remote.name) === remote.name ? last : undefined;
  if (pushed && pushed.goalId < goal.id) {
    const updated = await update(app, caller, goal, { ...destination, pushed }, options);
    if (updated) return updated;
  }

  const own = pushed?.goalId === goal.id ? pushed : undefined;
  const branch = own?.branch ?? remoteBranchName(getTaskText(goal), await fingerprintChange(repository, goal, base));
  const rounds = options.rounds ?? (own?.status === "open" ? undefined : goal.spec.request.rounds);
  if (rounds && !github) caller.warn("Only a pull request on GitHub can be followed, so --until-merged has no effect.");

  const whole = describeWholeChange(goal);
  const description = { ...whole, subject: options.title ?? whole.subject };
  const title = sanitizeForPublishing(goal, description.subject);
  // Looking for an existing pull request first also proves that gh works before anything is pushed.
  let pull = github && (await findPull(github, branch));
  const isNew = !pull && own?.status !== "pushed";
  const { receipt, leftOut, messages } = isNew
    ? await pushChange(app, caller, goal, { remote, branch, base, description, mayConflict: Boolean(rounds && github) })
    : { receipt: goal.result.receipt, leftOut: [], messages: "" };

  const created = Boolean(github && !pull);
  if (pull && options.title) await github?.send("PATCH", `pulls/${pull.number}`, { title });
  if (github && !pull) {
    const body = formatPullRequestBody(goal, description.body, receipt);
    pull = await createPull(github, { branch, base, title, body, draft: options.draft });
  }

  const place = { remote: remote.name, branch, base };
  const url = pull?.html_url ?? findPageToOpen(destination, place, messages);
  if (pull)
    savePullRequest(store, goal, { ...place, url, status: getPullStatus(pull), following: follow(own, rounds) });
  else if (!own) savePullRequest(store, goal, { ...place, url, status: "pushed", following: null });
  return { goal: requireGoal(store, goal.id), created, updated: false, leftOut, whyNotOpened };
}

/** Adds a revision to the branch of `pushed`. Returns undefined if that pull request has ended, so a new one is needed. */
async function update(
  app: App,
  caller: Caller,
  goal: PublishableGoal,
  { remote, github, whyNotOpened, pushed }: Destination & { pushed: PushedPullRequest },
  options: PullRequestOptions,
): Promise<OpenedPullRequest | undefined> {
  const { store } = app;
  const pull = github && (await findPull(github, pushed.branch));
  const status = pull ? getPullStatus(pull) : pushed.status;
  if (status === "merged" || status === "closed") {
    settlePullRequest(store, requireGoal(store, pushed.goalId), status);
    // Nobody has asked for a second pull request.
    if (caller.isServer && goal.spec.revision?.capsOfGoalId)
      throw pushRefusal(`The pull request was ${status} before goal ${goal.id} could be added to it.`, [
        nextStep("To read its change", "diff", goal.id),
      ]);
    return undefined;
  }

  if (!pull && (await forgetIfBranchIsGone(store, remote, pushed))) return undefined;

  const reply = await pushRevision(app, caller, goal, { remote, pullRequest: pushed });
  if (github && pull) {
    if (options.title)
      await github.send("PATCH", `pulls/${pull.number}`, { title: sanitizeForPublishing(goal, options.title) });
    await commentOnce(github, pull.number, digest(`${goal.id} ${goal.createdAt}`), reply);
  }

  // The row is read again, because the daemon may have changed it during the push.
  const current = findPushedVersion(store, goal);
  const following = follow(current, options.rounds ?? (current?.following ? undefined : goal.spec.request.rounds));
  // A round that changed nothing is not counted. The goal's caps still limit how many there are.
  const roundsLeft = (following?.roundsLeft ?? 0) + Number(isReplyOnly(goal));
  savePullRequest(store, goal, {
    ...pushed,
    ...(pull && { status, url: pull.html_url }),
    following: pull && following ? { ...following, roundsLeft, question: null } : null,
  });
  return { goal: requireGoal(store, goal.id), created: false, updated: true, leftOut: [], whyNotOpened };
}

/** Starts following a pull request, or gives one that is followed a new number of rounds. */
function follow(pushed: PushedPullRequest | undefined, rounds: number | undefined): Following | null {
  const current = pushed?.following ?? null;
  return rounds ? { handled: current?.handled ?? [], asked: [], question: null, roundsLeft: rounds } : current;
}

async function findDestination(caller: Caller, remote: GitRemote): Promise<Destination> {
  const hosted = await findHostedRepository(caller, remote);
  const github = hosted && new GitHub(caller, hosted);
  const whyNotOpened = github ? await github.explainUnavailable() : `${remote.name} is not on GitHub.`;
  return { remote, hosted, github: whyNotOpened ? undefined : github, whyNotOpened };
}

/** Most hosts answer the push of a new branch with the address at which to open a pull request. */
function findPageToOpen({ hosted }: Destination, { branch, base }: PullBranches, messages: string): string | null {
  const offered = /^remote:\s+(https?:\/\/\S+)/m.exec(messages)?.[1] ?? null;
  if (!hosted) return offered;

  const page = `https://${hosted.host}/${hosted.name}`;
  const encode = (name: string) => encodeURIComponent(name).replaceAll("%2F", "/");
  return hosted.host === GITHUB_HOST
    ? `${page}/compare/${encode(base)}...${encode(branch)}?expand=1`
    : (offered ?? page);
}

/**
 * A digest of the changed lines. It ignores line numbers, so the same change from any goal or machine gets one branch.
 */
async function fingerprintChange(
  repository: Repository,
  { spec, result }: PublishableGoal,
  base: string,
): Promise<string> {
  const patch = await repository.diff(spec.snapshot.commit, result.commit, "--unified=0", "--binary");
  return digest(`${base}\n${patch.toString("latin1").replace(/^(index|@@) .*\n/gm, "")}`);
}
