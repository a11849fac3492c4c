// Random histories of the queue on real SQLite, each step compared with a plain model of docs/reference/daemon.md.
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { scratch } from "../../../test/support/scratch.ts";
import { openStore } from "../store/store.ts";
import { moveGoal } from "./chains.ts";
import { openCheckpoints } from "./checkpoints.ts";
import { claimGoal } from "./claim.ts";
import { enqueueGoal } from "./enqueue.ts";
import {
  expireLeases,
  holdsLease,
  LEASE_MS,
  LeaseLost,
  MAX_CRASHES,
  MAX_EXPIRED_LEASES,
  recoverRunningGoals,
  writeUnderLease,
} from "./lease.ts";
import { findGoal, listGoals } from "./read.ts";
import { markCancelled, markQueuedAgain, setPriority } from "./user-actions.ts";

const PAUSE_MS = 10_000;

/** Where a goal stands. One that has not started and is neither cancelled nor ended follows its parent. */
function stateOf(goal) {
  const { parent, state, hasStarted } = goal;
  if (!parent || hasStarted || state !== "queued") return state;

  const ahead = stateOf(parent);
  if (ahead === "done") return "queued";
  return ["failed error", "cancelled", "blocked dependency"].includes(ahead) ? "blocked dependency" : "queued after";
}

const statusOf = (goal) => stateOf(goal).split(" ")[0];
const leave = (goal, state) => Object.assign(goal, { state, owner: null });
const among = (items, index) => items.at(-1 - (index % items.length));

/** Writes as a worker would, and expects that to work for the goal's owner and nobody else. */
function writeAs({ store }, worker, work) {
  const write = () => writeUnderLease(store, worker.lease, 0, work);
  if (worker.goal.owner !== worker) {
    expect(write).toThrow(LeaseLost);
    return false;
  }
  write();
  worker.seenAt = Date.now();
  return true;
}

const ACTIONS = {
  submit({ store, goals }, { project, priority, key, isChained, index }) {
    const siblings = goals.filter((goal) => goal.project === project);
    const parent = isChained ? among(siblings, index) : undefined;
    const spec = { project: { root: project }, snapshot: { commit: "start" }, request: {} };
    const id = enqueueGoal(store, { text: "a goal", priority, key, afterId: parent?.id, spec });

    const same = key && siblings.find((goal) => goal.key === key);
    if (same) return expect(id).toBe(same.id);
    goals.push({ id, project, priority, key, parent, state: "queued", crashes: 0, expiries: 0, steps: [] });
  },

  claim({ store, goals, workers }) {
    for (const goal of goals)
      if (goal.state === "queued rate_limit" && goal.resumeAt <= Date.now()) goal.state = "queued";
    const running = (project) => goals.filter((goal) => goal.project === project && goal.owner).length;
    const turn = (project) => workers.findLastIndex(({ goal }) => goal.project === project);
    const [goal] = goals
      .filter((each) => stateOf(each) === "queued")
      .sort(
        (a, b) =>
          b.priority - a.priority ||
          running(a.project) - running(b.project) ||
          turn(a.project) - turn(b.project) ||
          a.id - b.id,
      );

    const lease = claimGoal(store);
    expect(lease?.id).toBe(goal?.id);
    if (!goal) return;

    const owner = { goal, lease, seenAt: Date.now() };
    workers.push(owner);
    Object.assign(goal, { state: "running", hasStarted: true, owner });
    expect(openCheckpoints(store, goal.id, "work").steps).toEqual(goal.steps);
  },

  checkpoint(world, { index }) {
    const worker = among(world.workers, index);
    if (!worker) return;

    const add = () => openCheckpoints(world.store, worker.goal.id, "work", (work) => work()).add(index);
    if (writeAs(world, worker, add)) Object.assign(worker.goal, { crashes: 0, steps: [...worker.goal.steps, index] });
  },

  finish(world, { index, ending }) {
    const worker = among(world.workers, index);
    if (!worker) return;

    const [status, reason = null] = ending.split(" ");
    const resumeAt = Date.now() + PAUSE_MS;
    const end = () => moveGoal(world.store, worker.goal.id, { status, reason, message: "", resumeAt });
    if (writeAs(world, worker, end)) Object.assign(leave(worker.goal, ending), { resumeAt });
  },

  expire({ store, goals, workers }, { index, waitMs }) {
    vi.setSystemTime(Date.now() + waitMs);
    const alive = among(workers, index);
    expireLeases(store, Date.now(), alive ? [alive.lease] : []);

    for (const { owner } of goals)
      if (owner && owner !== alive && owner.seenAt + LEASE_MS <= Date.now())
        leave(owner.goal, ++owner.goal.expiries % MAX_EXPIRED_LEASES ? "queued" : "blocked crash_loop");
  },

  crash({ store, goals }) {
    recoverRunningGoals(store);
    for (const goal of goals.filter(({ owner }) => owner))
      leave(goal, ++goal.crashes < MAX_CRASHES ? "queued" : "blocked crash_loop");
  },

  crashAgainAndAgain(world, { index, isExpiry }) {
    for (let count = 0; count < 3 + index; count++) {
      ACTIONS.claim(world);
      if (isExpiry) ACTIONS.expire({ ...world, workers: [] }, { index, waitMs: LEASE_MS });
      else ACTIONS.crash(world);
    }
  },

  cancel({ store, goals }, { index }) {
    const goal = among(goals, index);
    if (!goal) return;

    const isAllowed = ["queued", "running", "blocked"].includes(statusOf(goal));
    expect(markCancelled(store, goal.id)).toBe(isAllowed);
    if (isAllowed) leave(goal, "cancelled");
  },

  retry({ store, goals }, { index }) {
    const goal = among(goals, index);
    if (!goal) return;

    const isAllowed = ["blocked", "failed", "cancelled"].includes(statusOf(goal)) || goal.state === "queued rate_limit";
    expect(markQueuedAgain(store, goal.id, findGoal(store, goal.id).spec)).toBe(isAllowed);
    if (isAllowed) Object.assign(goal, { state: "queued", crashes: 0 });
  },

  prioritise({ store, goals }, { index, priority }) {
    const goal = among(goals, index);
    if (goal && setPriority(store, goal.id, priority)) goal.priority = priority;
  },
};

const step = fc.record({
  action: fc.constantFrom(...Object.keys(ACTIONS), "submit", "submit", "claim", "claim", "finish", "finish"),
  index: fc.nat(3),
  project: fc.constantFrom("/a", "/b", "/c"),
  priority: fc.constantFrom(0, 0, 10),
  key: fc.constantFrom(undefined, undefined, "x", "y"),
  isChained: fc.boolean(),
  isExpiry: fc.boolean(),
  ending: fc.constantFrom("done", "done", "failed error", "blocked setup", "queued rate_limit"),
  waitMs: fc.constantFrom(1, LEASE_MS - 1, LEASE_MS, PAUSE_MS),
});

function expectAgreement({ store, goals, workers }) {
  const stored = listGoals(store, { limit: 1000 }).reverse();
  expect(stored.map(({ id, status, reason }) => [id, status, reason ?? []].flat().join(" "))).toEqual(
    goals.map((goal) => `${goal.id} ${stateOf(goal)}`),
  );
  expect(workers.map(({ lease }) => holdsLease(store, lease))).toEqual(workers.map((each) => each.goal.owner === each));
}

test("no goal is lost, none has two owners, a stale owner cannot write, and claims come in order", (context) => {
  const store = openStore(scratch());
  store.sql("PRAGMA synchronous = OFF").run();
  vi.setSystemTime(0);
  context.onTestFinished(() => {
    vi.useRealTimers();
    store.close();
  });
  const reached = new Set();

  const property = fc.property(fc.array(step, { maxLength: 60, size: "max" }), (steps) => {
    for (const table of ["goals", "projects"]) store.sql(`DELETE FROM ${table}`).run();
    const world = { store, goals: [], workers: [] };

    for (const { action, ...choices } of steps) {
      ACTIONS[action](world, choices);
      expectAgreement(world);
      for (const goal of world.goals) reached.add(stateOf(goal));
    }
  });
  fc.assert(property, { seed: 2027, numRuns: 150 });

  expect([...reached].sort()).toEqual([
    ...["blocked crash_loop", "blocked dependency", "blocked setup", "cancelled", "done", "failed error"],
    ...["queued", "queued after", "queued rate_limit", "running"],
  ]);
});
