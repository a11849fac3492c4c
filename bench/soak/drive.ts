// Users who queue goals and deal with their results, and something that keeps killing their daemon.
import { setTimeout as delay } from "node:timers/promises";
import { connect } from "goald";
import { findPaths } from "../../src/base/paths.ts";
import { ensureDaemon } from "../../src/operations/daemon-client/lifecycle.ts";
import { applyAndUndo } from "./applies.ts";
import { command, TIMEOUT_MS, waitFor } from "./commands.ts";
import { openState } from "./database.ts";
import { createJob, KINDS, REVISION } from "./kinds.ts";
import { reviewPullRequest } from "./pull-requests.ts";

/** Enough that the daemon has other work while the provider is paused. */
const USERS = 16;
/** Each follower starts a daemon after each kill, which is costly. So most users come back when their goal has ended. */
const FOLLOWED_SHARE = 0.05;

export const createTally = () => ({ ended: 0, kills: 0, applyKills: 0, undoKills: 0, recoveryKills: 0, crashLoops: 0 });

/** Returns each job with the `id` that it got, and the `goal` as it was last seen or else the `error`. */
export async function drive({ goals, kills, random, projects, github, state, tally }) {
  await command("daemon", "start");
  const database = openState(state);
  const readGoal = database.prepare("SELECT status, started_at AS startedAt FROM goals WHERE id = ?");
  const plannedKills = planKills(kills, goals, random);
  const jobs = [];
  const followUps = [];
  let killing = Promise.resolve();

  async function runJob(job, client) {
    const { isChained, isCancelled, isApplied, followUp } = KINDS[job.kind];
    await job.project.ready;
    if (isChained) job.parent = jobs.findLast(({ id, project }) => id && project === job.project);
    job.id = (await client.submit(job.text, { ...job.options, after: job.parent?.id })).id;
    if (isCancelled) await cancel(job);

    job.goal = await followToEnd(job, client);
    if (job.goal.status !== "done") return;

    /** A revision or a refresh is a goal of its own, whose result must also hold the earlier work. */
    async function followRound({ id, text }) {
      const { number, kind, name, project, options } = job;
      const makes = [...job.makes, ...(followUp === "refresh" ? [] : [`${name}-more`])];
      const next = { number, kind, name, project, options, id, text, makes, original: job };
      followUps.push(next);
      next.goal = await followToEnd(next, client);
    }
    if (isApplied) await applyAndUndo(job, { database, random, tally });
    else if (job.options.pr) await reviewPullRequest(job, { database, github, random, followRound });
    else if (followUp) await followRound(await queueFollowUp(job, followUp));
  }

  /** Most goals are cancelled while they run, and the rest while they are queued. */
  async function cancel({ id, number }) {
    const share = random.share(`cancel ${number}`);
    if (share > 0.2) await waitFor("its start", () => readGoal.get(id).startedAt).then(() => delay(share * 500));
    await command("cancel", id);
  }

  async function followToEnd(job, client) {
    const isFollowed = random.share(`followed ${job.number}`) < FOLLOWED_SHARE;
    for (;;) {
      if (!isFollowed) await waitFor("its end", () => !/queued|running/.test(readGoal.get(job.id).status));
      const goal = await client.follow(job.id);
      if (goal.reason === "approval") await client[KINDS[job.kind].answer](goal.approvals.at(-1).id);
      else if (goal.reason === "crash_loop") await command("retry", job.id).then(() => tally.crashLoops++);
      else return goal;
    }
  }

  async function user() {
    while (jobs.length < goals) {
      const job = createJob(jobs.length, random, projects);
      jobs.push(job);
      for (const { afterMs } of plannedKills.filter(({ number }) => number === job.number))
        killing = killing.then(() => kill(afterMs)).then(() => tally.kills++);

      const client = connect({ project: job.project.folder });
      const hung = delay(TIMEOUT_MS, "it never ended", { ref: false });
      job.error = await Promise.race([runJob(job, client).catch((error) => error.stack), hung]);
      if (job.error) console.log(`goal ${job.id} (${job.name}): ${job.error}`);
      client.close();
      tally.ended++;
    }
  }

  await Promise.all(Array.from({ length: USERS }, user));
  await killing;
  database.close();
  return [...jobs, ...followUps];
}

async function queueFollowUp({ id, name, project }, verb) {
  const args = verb === "revise" ? [REVISION, "--check", `sh test/made.sh out/${name}-more.txt`] : [];
  return JSON.parse((await command("-C", project.folder, verb, id, ...args, "--detach")).stdout);
}

/**
 * Kills come in bursts of one to four, each at the submission of a random goal. The later ones of a burst hit a daemon
 * that is still resuming goals, and the gaps let a slow step get through.
 */
function planKills(kills, goals, { share, pick }) {
  const planned = [];
  while (planned.length < kills) {
    const number = Math.floor(share(`kill ${planned.length}`) * goals);
    for (const maxMs of [1500, 500, 500, 500].slice(0, pick(`burst ${planned.length}`, [1, 2, 3, 4])))
      planned.push({ number, afterMs: share(`moment ${planned.length}`) * maxMs });
  }
  return planned.slice(0, kills);
}

/** The next daemon is started at once, in a race with the users' own commands. */
async function kill(afterMs) {
  const findDaemon = () => ensureDaemon(findPaths(process.env), { env: process.env, warn: console.log });
  await delay(afterMs);
  const daemon = await findDaemon();
  process.kill(daemon.pid, "SIGKILL");
  await daemon.closed();
  (await findDaemon()).close();
}
