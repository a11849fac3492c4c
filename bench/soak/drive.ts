// A few users who queue goals and follow them, and something that keeps killing their daemon.
import { execFile } from "node:child_process";
import { setTimeout as delay } from "node:timers/promises";
import { promisify } from "node:util";
import { connect } from "goald";
import { findPaths } from "../../src/base/paths.ts";
import { DaemonConnection } from "../../src/operations/daemon-client/connection.ts";
import { GOAL } from "../support/machine.ts";
import { KINDS, orderOf } from "./kinds.ts";

const USERS = 4;
const PATIENCE_MS = 15 * 60_000;

export const command = (...args) => promisify(execFile)(process.execPath, [GOAL, ...args.map(String), "--json"]);

/** Returns each order with the `id` that it got, and the `goal` as it was last seen or else the `error`. */
export async function drive({ goals, kills, chance, projects, report }) {
  const clients = new Map(projects.map((project) => [project, connect({ project: project.folder })]));
  const killsAt = Array.from({ length: kills }, (_, kill) => Math.floor(((kill + chance.share(kill)) * goals) / kills));
  const orders = [];
  const tally = { kills: 0, crashLoops: 0 };
  let killing = Promise.resolve();

  async function see(order) {
    const { isChained, isCancelled, answer } = KINDS[order.kind];
    const client = clients.get(order.project);
    if (isChained) order.parent = orders.findLast(({ id, project }) => id && project === order.project);
    order.id = (await client.submit(order.text, { ...order.options, after: order.parent?.id })).id;
    if (isCancelled) await delay(chance.share(`cancel ${order.number}`) * 2000).then(() => command("cancel", order.id));

    for (;;) {
      const goal = await client.follow(order.id);
      if (goal.reason === "approval") await client[answer](goal.approvals.at(-1).id);
      else if (goal.reason === "crash_loop") await command("retry", order.id).then(() => tally.crashLoops++);
      else return goal;
    }
  }

  async function user() {
    while (orders.length < goals) {
      const order = orderOf(orders.length, chance, projects);
      orders.push(order);
      for (const _ of killsAt.filter((number) => number === order.number))
        killing = killing.then(() => kill(chance.share(`moment ${tally.kills}`) * 1500)).then(() => tally.kills++);

      const hung = delay(PATIENCE_MS, undefined, { ref: false }).then(() => ({ error: "it never ended" }));
      const seen = see(order).then(
        (goal) => ({ goal }),
        (error) => ({ error: error.stack }),
      );
      Object.assign(order, await Promise.race([seen, hung]));
      report(tally);
    }
  }

  await Promise.all(Array.from({ length: USERS }, user));
  await killing;
  for (const client of clients.values()) client.close();
  return { orders, ...tally };
}

/** Those who follow a goal start the next daemon, as they would for a user. */
async function kill(afterMs) {
  await delay(afterMs);
  let daemon = await DaemonConnection.open(findPaths(process.env));
  while (!daemon) daemon = await command("daemon", "start").then(() => DaemonConnection.open(findPaths(process.env)));

  process.kill(daemon.pid, "SIGKILL");
  await daemon.closed();
}
