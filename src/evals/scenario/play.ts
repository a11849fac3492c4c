import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { approvalsOf } from "../../approvals/approvals.ts";
import { messageOf } from "../../config/user-error.ts";
import { answer } from "../../operations/approve.ts";
import { type Caller, requireGoal } from "../../operations/caller.ts";
import { retryGoal } from "../../operations/steer.ts";
import { submit } from "../../operations/submit.ts";
import { viewOf } from "../../operations/view.ts";
import { isActive } from "../../queue/goal.ts";
import { detectSandbox } from "../../sandbox/detect.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import { readEvents } from "../../trace/log.ts";
import { userGit } from "../../workspace/git.ts";
import type { Case } from "../case.ts";
import { daemonAsChild, POLL_MS } from "./daemon.ts";
import { type Seen, unmet } from "./expect.ts";
import type { Scenario, Step } from "./format.ts";
import { type Machine, withMachine, writeFiles } from "./machine.ts";

export interface Played {
  outcome: "passed" | "failed" | "skipped";
  why: string;
  /** Of all its goals. */
  events: LoggedEvent[];
}

const LONGEST_STEP_MS = 60_000;

/** Plays a scenario up to the first step whose expectations fail. Of the user's, it takes only the PATH. */
export async function playScenario({ env, signal }: Caller, testCase: Case, scenario: Scenario): Promise<Played> {
  const sandbox = detectSandbox("auto", env.PATH);
  if (scenario.sandboxed && sandbox.kind === "none") return { outcome: "skipped", why: sandbox.why, events: [] };

  const repo = join(testCase.folder, "repo");
  const parts = { scenario, repo, hasSandbox: sandbox.kind !== "none", path: env.PATH, signal };
  return withMachine(parts, async (machine) => {
    const logs = new Map<number, LoggedEvent[]>();
    const events = () => [...logs.values()].flat();
    let goalId = 0;

    for (const [index, step] of scenario.steps.entries()) {
      let problems: string[];
      try {
        goalId = await take(machine, testCase, step, goalId);
        await cameToRest(machine, goalId);
        const seen = await observe(machine, step, goalId);
        logs.set(goalId, seen.events);
        problems = unmet(step.expect, seen);
      } catch (error) {
        signal.throwIfAborted();
        problems = [`it broke off: ${messageOf(error)}`];
      }

      const why = `Step ${index + 1} (${step.do}): ${problems.join("; ")}`;
      if (problems.length) return { outcome: "failed", why, events: events() };
    }
    return { outcome: "passed", why: "", events: events() };
  });
}

/** Says why a scenario shows nothing, if so: it must pass as written, and fail when the model only says "Done.". */
export async function checkScenario(caller: Caller, testCase: Case, scenario: Scenario) {
  const { outcome, why } = await playScenario(caller, testCase, scenario);
  if (outcome !== "passed") return { outcome: outcome === "failed" ? "unsound" : outcome, why } as const;

  const steps = scenario.steps.map((step) => ({ ...step, replies: {} }));
  const idle = await playScenario(caller, testCase, { ...scenario, steps });
  if (idle.outcome === "failed") return { outcome: "sound", why: "" } as const;
  return { outcome: "unsound", why: "It passes without its replies, so the case shows nothing." } as const;
}

/** Does what a user would, through the same operations. Returns the goal that it concerns. */
async function take(machine: Machine, testCase: Case, step: Step, goalId: number): Promise<number> {
  const { caller, model } = machine;
  writeFiles(caller.folder, step.edit);
  model.play(step.replies);

  switch (step.do) {
    case "submit":
      return (await submit(caller, step.text ?? testCase.goal, { ...testCase.options, ...step.options })).id;
    case "retry":
      return (await retryGoal(caller, String(goalId), step.text, step.options)).id;
    case "restart":
      if (machine.daemon.isAlive()) throw new Error("the daemon has not crashed");
      machine.daemon = await daemonAsChild(caller);
      return goalId;
    default: {
      const status = step.do === "approve" ? "approved" : "denied";
      const latest = approvalsOf(caller.store, goalId).at(-1);
      if (!latest) throw new Error("nothing was asked");
      return (await answer(caller, latest.id, { status, message: step.text })).goalId;
    }
  }
}

/** Not `follow`, which would replace a daemon that was killed with one that is no child of ours. */
async function cameToRest({ caller, daemon }: Machine, goalId: number): Promise<void> {
  const deadline = performance.now() + LONGEST_STEP_MS;
  while (daemon.isAlive() && isActive(requireGoal(caller, goalId))) {
    if (performance.now() > deadline) throw new Error("the goal did not come to rest within a minute");
    await delay(POLL_MS, undefined, { signal: caller.signal });
  }
}

async function observe({ caller, model, home }: Machine, { expect }: Step, goalId: number): Promise<Seen> {
  const goal = viewOf(caller.store, requireGoal(caller, goalId));
  const seen: Seen = { goal, events: readEvents(caller.store, goalId), requests: model.requests, files: {}, home: {} };

  const git = userGit(caller.folder, caller.env);
  for (const path of goal.branch ? Object.keys(expect.files) : [])
    seen.files[path] = await git(["show", `${goal.branch}:${path}`]).catch(() => null);
  for (const path of Object.keys(expect.home))
    seen.home[path] = existsSync(join(home, path)) ? readFileSync(join(home, path), "utf8") : null;
  return seen;
}
