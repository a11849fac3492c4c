import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { errorMessage } from "../../base/errors.ts";
import type { Caller } from "../../operations/caller.ts";
import { decideApproval } from "../../operations/goals/approve.ts";
import { requireGoal } from "../../operations/goals/lookup.ts";
import { retryGoal } from "../../operations/goals/steer.ts";
import { submitGoal } from "../../operations/goals/submit.ts";
import { toGoalView } from "../../operations/views/goal-view.ts";
import { listApprovals } from "../../state/approvals/approvals.ts";
import { isActive } from "../../state/queue/goal.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents } from "../../state/trace/log.ts";
import { userGit } from "../../workspace/git/git.ts";
import { detectSandbox } from "../../workspace/sandbox/detect.ts";
import type { EvalCase } from "../case.ts";
import { POLL_MS, startDaemonProcess } from "./daemon.ts";
import { type ScenarioEnvironment, withScenarioEnvironment, writeFiles } from "./environment.ts";
import { findUnmetExpectations, type Observation } from "./expect.ts";
import type { Scenario, ScenarioStep } from "./format.ts";

export interface ScenarioResult {
  outcome: "passed" | "failed" | "skipped";
  why: string;
  /** The events of all the scenario's goals. */
  events: LoggedEvent[];
}

const STEP_TIMEOUT_MS = 60_000;

/**
 * Runs a scenario, and stops at the first step whose expectations fail. From the user's environment it takes only PATH.
 */
export async function runScenario(
  { env, signal }: Caller,
  testCase: EvalCase,
  scenario: Scenario,
): Promise<ScenarioResult> {
  const sandbox = detectSandbox("auto", env.PATH);
  if (scenario.sandboxed && sandbox.missingReason)
    return { outcome: "skipped", why: sandbox.missingReason, events: [] };

  const repo = join(testCase.folder, "repo");
  const options = { scenario, repo, hasSandbox: !sandbox.missingReason, path: env.PATH, signal };
  return withScenarioEnvironment(options, async (environment) => {
    const logs = new Map<number, LoggedEvent[]>();
    const events = () => [...logs.values()].flat();
    let goalId = 0;

    for (const [index, step] of scenario.steps.entries()) {
      let problems: string[];
      try {
        goalId = await runStep(environment, testCase, step, goalId);
        await waitUntilInactive(environment, goalId);
        const observed = await observe(environment, step, goalId);
        logs.set(goalId, observed.events);
        problems = findUnmetExpectations(step.expect, observed);
      } catch (error) {
        signal.throwIfAborted();
        problems = [`the step threw: ${errorMessage(error)}`];
      }

      const why = `Step ${index + 1} (${step.do}): ${problems.join("; ")}`;
      if (problems.length) return { outcome: "failed", why, events: events() };
    }
    return { outcome: "passed", why: "", events: events() };
  });
}

/** Checks that a scenario tests something: it must pass as written, and fail when the model only says "Done.". */
export async function checkScenario(caller: Caller, testCase: EvalCase, scenario: Scenario) {
  const { outcome, why } = await runScenario(caller, testCase, scenario);
  if (outcome !== "passed") return { outcome: outcome === "failed" ? "unsound" : outcome, why } as const;

  const steps = scenario.steps.map((step) => ({ ...step, replies: {} }));
  const idle = await runScenario(caller, testCase, { ...scenario, steps });
  if (idle.outcome === "failed") return { outcome: "sound", why: "" } as const;
  return { outcome: "unsound", why: "It passes without its replies, so the case shows nothing." } as const;
}

/** Performs a step through the same operations as the command. Returns the id of the goal that it acted on. */
async function runStep(
  environment: ScenarioEnvironment,
  testCase: EvalCase,
  step: ScenarioStep,
  goalId: number,
): Promise<number> {
  const { app, caller, model } = environment;
  writeFiles(caller.folder, step.edit);
  model.play(step.replies);

  switch (step.do) {
    case "submit":
      return (await submitGoal(app, caller, step.text ?? testCase.goal, { ...testCase.options, ...step.options })).id;
    case "retry":
      return (await retryGoal(app, caller, String(goalId), step.text, step.options)).id;
    case "restart":
      if (environment.daemon.isAlive()) throw new Error("the daemon has not crashed");
      environment.daemon = await startDaemonProcess(app.paths, caller);
      return goalId;
    default: {
      const status = step.do === "approve" ? "approved" : "denied";
      const latest = listApprovals(app.store, goalId).at(-1);
      if (!latest) throw new Error("nothing was asked");
      return (await decideApproval(app, caller, latest.id, { status, message: step.text })).goalId;
    }
  }
}

/**
 * Polls instead of calling `followGoal`, which would replace a killed daemon with one that is not our child process.
 */
async function waitUntilInactive({ app, caller, daemon }: ScenarioEnvironment, goalId: number): Promise<void> {
  const deadline = performance.now() + STEP_TIMEOUT_MS;
  while (daemon.isAlive() && isActive(requireGoal(app.store, goalId))) {
    if (performance.now() > deadline) throw new Error("the goal was still active after a minute");
    await delay(POLL_MS, undefined, { signal: caller.signal });
  }
}

async function observe(
  { app, caller, model, home }: ScenarioEnvironment,
  { expect }: ScenarioStep,
  goalId: number,
): Promise<Observation> {
  const goal = toGoalView(app.store, requireGoal(app.store, goalId));
  const observed: Observation = {
    goal,
    events: readEvents(app.store, goalId),
    requests: model.requests,
    files: {},
    home: {},
  };

  const git = userGit(caller.folder, caller.env);
  for (const path of goal.branch ? Object.keys(expect.files) : [])
    observed.files[path] = await git(["show", `${goal.branch}:${path}`]).catch(() => null);
  for (const path of Object.keys(expect.home))
    observed.home[path] = existsSync(join(home, path)) ? readFileSync(join(home, path), "utf8") : null;
  return observed;
}
