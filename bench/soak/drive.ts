// A few users who queue goals and follow them, and something that keeps killing their daemon.
import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { connect } from "goald";
import { findPaths } from "../../src/base/paths.ts";
import { DaemonConnection } from "../../src/operations/daemon-client/connection.ts";
import { GOAL } from "../support/scratch-project.ts";
import { createJob, KINDS, REVISION } from "./kinds.ts";

const USERS = 4;
const GOAL_TIMEOUT_MS = 15 * 60_000;

export const command = (...args) => promisify(execFile)(process.execPath, [GOAL, ...args.map(String), "--json"]);

/** Returns each job with the `id` that it got, and the `goal` as it was last seen or else the `error`. */
export async function drive({ goals, kills, random, projects, report }) {
  const clients = new Map(projects.map((project) => [project, connect({ project: project.folder })]));
  const killsAt = Array.from({ length: kills }, (_, kill) => Math.floor(((kill + random.share(kill)) * goals) / kills));
  const jobs = [];
  const followUps = [];
  const tally = { kills: 0, crashLoops: 0 };
  let killing = Promise.resolve();

  async function runJob(job) {
    const { isChained, isCancelled, followUp } = KINDS[job.kind];
    const client = clients.get(job.project);
    if (isChained) job.parent = jobs.findLast(({ id, project }) => id && project === job.project);
    job.id = (await client.submit(job.text, { ...job.options, after: job.parent?.id })).id;
    if (isCancelled) await delay(random.share(`cancel ${job.number}`) * 2000).then(() => command("cancel", job.id));

    const goal = await followToEnd(job);
    if (followUp && goal.status === "done") await runFollowUp(job, followUp);
    return goal;
  }

  /** A revision or a refresh is a goal of its own, whose result must also hold the earlier work. */
  async function runFollowUp(job, verb) {
    const more = `${job.name}-more`;
    const args = verb === "revise" ? [REVISION, "--check", `sh test/made.sh ${more}`] : [];
    const { id, text } = JSON.parse(
      (await command("-C", job.project.folder, verb, job.id, ...args, "--detach")).stdout,
    );
    const next = { ...job, id, text, makes: [...job.makes, ...(verb === "revise" ? [more] : [])] };
    followUps.push(next);
    next.goal = await followToEnd(next);
  }

  async function followToEnd(job) {
    const client = clients.get(job.project);
    for (;;) {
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
      for (const _ of killsAt.filter((number) => number === job.number))
        killing = killing.then(() => kill(random.share(`moment ${tally.kills}`) * 1500)).then(() => tally.kills++);

      const hung = delay(GOAL_TIMEOUT_MS, undefined, { ref: false }).then(() => ({ error: "it never ended" }));
      const seen = runJob(job).then(
        (goal) => ({ goal }),
        (error) => ({ error: error.stack }),
      );
      Object.assign(job, await Promise.race([seen, hung]));
      report(tally);
    }
  }

  await Promise.all(Array.from({ length: USERS }, user));
  await killing;
  for (const client of clients.values()) client.close();
  return { jobs: [...jobs, ...followUps], ...tally };
}

/** Those who follow a goal start the next daemon, as they would for a user. */
async function kill(afterMs) {
  await delay(afterMs);
  let daemon = await DaemonConnection.open(findPaths(process.env));
  while (!daemon) daemon = await command("daemon", "start").then(() => DaemonConnection.open(findPaths(process.env)));

  process.kill(daemon.pid, "SIGKILL");
  await daemon.closed();
}
