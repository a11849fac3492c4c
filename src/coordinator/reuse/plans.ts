import type { PlannedSubtask } from "../../agent/tools/submit-plan.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { renderPrompt } from "../../base/package-files.ts";
import { truncateMiddle } from "../../base/text.ts";
import { findMentionedPaths } from "../../checks/mentioned-paths.ts";
import { sumRoleSpending } from "../../state/budgets/spending.ts";
import { createCacheKey } from "../../state/cache/entries.ts";
import { findCachedPlan, indexPlan } from "../../state/cache/plans.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { fingerprintProblem } from "./fingerprint.ts";

const MAX_EXAMPLE_LENGTH = 2500;

/** Returns the cached plan of an equivalent goal. Otherwise asks the planner, with a related plan as an example. */
export async function planWithCache(
  run: GoalRun,
  spec: AttemptSpec,
  askPlanner: (example: string) => Promise<PlannedSubtask[]>,
): Promise<PlannedSubtask[]> {
  const { goal, caches, store, ports, writer } = run;
  const { files } = run.context;
  // A text such as "now fix that" means something else after each goal.
  if (!caches || spec.background) return askPlanner("");

  const { project, text } = goal;
  const attempt = String(spec.number);
  const situation = await fingerprintProblem(run, spec.from);
  const found = findCachedPlan<PlannedSubtask>(
    store,
    { project, text, situation, paths: files.paths },
    caches.lifetimeMs,
  );
  const cached = found?.entry.value;

  const hasTeam = ({ team }: PlannedSubtask) => !team || ports.teams.some(({ name }) => name === team);
  if (found?.isSame && cached?.subtasks.every(hasTeam) && spec.request.plan !== "review" && !ports.notes().length) {
    caches.serve(found.entry, attempt);
    return cached.subtasks;
  }

  const subtasks = await askPlanner(cached ? formatExample(cached) : "");
  caches.miss("pattern");
  // A plan that follows the user's notes is not cached, because the goal's text does not include them.
  if (!subtasks.length || ports.notes().length) return subtasks;

  const { inputTokens, outputTokens, costUsd } = sumRoleSpending(store, goal.id, "planner");
  const value = { text, situation, subtasks, paths: findMentionedPaths(JSON.stringify(subtasks), files.paths) };
  const entry = { key: createCacheKey(value), tokens: inputTokens + outputTokens, costUsd, value };
  writer.write(() => {
    const stored = caches.offer({ layer: "pattern", ...entry }, attempt);
    if (stored) indexPlan(store, project, stored);
  });
  return subtasks;
}

function formatExample({ text, subtasks }: { text: string; subtasks: PlannedSubtask[] }): string {
  const steps = subtasks.map(({ title, instructions }) => `- ${title}: ${truncateMiddle(instructions, 300)}`);
  return renderPrompt("worked-example", {
    goal: truncateMiddle(text, 500),
    plan: truncateMiddle(steps.join("\n"), MAX_EXAMPLE_LENGTH),
  });
}
