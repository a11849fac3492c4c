import { getAimedChecks, type SubtaskSpec } from "../../attempt/executors/executor.ts";
import { type Check, type Finding, listProblems } from "../../checks/check.ts";
import { createCacheKey } from "../../state/cache/entries.ts";
import type { CheckContext } from "../setup/check-context.ts";
import type { GoalRun } from "../setup/goal-run.ts";

/** Each aimed check with what it finds in a tree. */
export async function collectAimedFindings(
  { checks, ports }: Pick<CheckContext, "checks" | "ports">,
  tree: string,
  subtask?: SubtaskSpec,
): Promise<{ check: Check; problems: Finding[] }[]> {
  const found = [];
  for (const check of getAimedChecks({ checks, part: subtask }))
    found.push({ check, problems: listProblems(check, await ports.check(check, tree)) });
  return found;
}

/** What two goals must share for the work of one to serve the other: the findings, and the rules that it was done under. */
export async function fingerprintProblem(
  { goal, context }: Pick<GoalRun, "goal" | "context">,
  tree: string,
): Promise<string> {
  const { request, settings } = goal.spec;
  const checks = (await collectAimedFindings(context, tree)).map(({ check: { command, role, scope }, problems }) => [
    [command, role, scope],
    // Lines move when other code does, and runners report in any order.
    problems.map(({ file, code, message }) => `${file} ${code} ${message}`).sort(),
  ]);
  return createCacheKey(goal.project, checks, request.team, request.allowEdit, settings.permissions, settings.hooks);
}

/** The project's files that a text names, by path or by name alone. */
export function findMentionedPaths(text: string, paths: string[]): string[] {
  const words = new Set(
    text.split(/[\s"'`,;:()[\]{}<>|=\\]+/).map((word) => word.replace(/^\.\/|(?<![./])[./]+$/g, "")),
  );
  const isNamed = (path: string) =>
    words.has(path) || words.has(path.slice(path.lastIndexOf("/") + 1)) || (path.includes(" ") && text.includes(path));
  return paths.filter(isNamed);
}
