import { getMustPassChecks, type SubtaskSpec } from "../../attempt/spec.ts";
import { type Check, type Finding, listProblems } from "../../checks/check.ts";
import { createCacheKey } from "../../state/cache/entries.ts";
import type { CheckContext } from "../setup/check-context.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Runs the aimed checks of the goal, or of `subtask`, on a tree, and returns the findings of each. */
export async function collectAimedProblems(
  { checks, ports }: Pick<CheckContext, "checks" | "ports">,
  tree: string,
  subtask?: SubtaskSpec,
): Promise<{ check: Check; problems: Finding[] }[]> {
  const found = [];
  for (const check of getMustPassChecks({ checks, subtask }))
    found.push({ check, problems: listProblems(check, await ports.check(check, tree)) });
  return found;
}

/** Hashes the findings and the rules that a goal works under. One goal can reuse another's work only if these match. */
export async function fingerprintProblem(
  { goal, context }: Pick<GoalRun, "goal" | "context">,
  tree: string,
): Promise<string> {
  const { request, settings } = goal.spec;
  const checks = (await collectAimedProblems(context, tree)).map(({ check: { command, role, scope }, problems }) => [
    [command, role, scope],
    // Line numbers are left out because they shift, and findings are sorted because tools report them in any order.
    problems.map(({ file, code, message }) => `${file} ${code} ${message}`).sort(),
  ]);
  return createCacheKey(goal.project, checks, request.team, request.allowEdit, settings.permissions, settings.hooks);
}
