// The work needs a watched check's baseline for two things: to stop before any spending if the check cannot run, and
// to tell the model what fails already. Neither is likely for a check that passed last time, so the work does not wait.
import { planRuns, withRunsAhead } from "../../attempt/ports.ts";
import type { Check } from "../../checks/check.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { CheckContext } from "./check-context.ts";

/** Waiting for a quicker check costs little. */
const MIN_DEFERRED_MS = 2000;

/** Marks the checks whose baseline can run beside the work. Such a check is diagnosed when its result is asked for. */
export function deferBaselines(context: CheckContext): CheckContext {
  const { start, ports } = context;
  if (!ports.runAhead) return context;

  const mayDefer = (check: Check) => {
    const latest = context.findLatestBaseline(check);
    return check.role === "watched" && latest?.passed && latest.durationMs >= MIN_DEFERRED_MS;
  };
  const checks = context.checks.map((check) => (mayDefer(check) ? { ...check, isBaselineDeferred: true } : check));

  const check: typeof ports.check = async (each, tree, options) => {
    const result = await ports.check(each, tree, options);
    // A check that was derived from a deferred one, such as a narrowed one, is not diagnosed.
    const isDeferred = checks.some(({ command, isBaselineDeferred }) => isBaselineDeferred && command === each.command);
    const isBaseline = tree === start && !options?.phase;
    const problem = isDeferred && isBaseline && !result.passed && (await context.diagnose(each, result));
    if (problem) throw setupProblem(problem);
    return result;
  };
  return { ...context, checks, ports: { ...ports, check } };
}

/** Runs the deferred baselines beside `work`. */
export function withDeferredBaselines<Result>({ checks, start, ports }: CheckContext, work: () => Promise<Result>) {
  const deferred = checks.filter(({ isBaselineDeferred }) => isBaselineDeferred);
  return withRunsAhead(ports, planRuns(deferred, start), work);
}
