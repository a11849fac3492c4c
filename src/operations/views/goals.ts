import { parseChoice, parseCount } from "../../base/parse-units.ts";
import type { Paths } from "../../base/paths.ts";
import { GOAL_STATUSES, type Goal } from "../../state/queue/goal.ts";
import { listGoals } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { readEvents } from "../../state/trace/log.ts";
import type { Caller } from "../caller.ts";
import { requireGoal } from "../goals/lookup.ts";
import { findProjectRoot } from "../project/root.ts";
import { explainLostChange, openGoalRepository } from "../results/change.ts";
import { toGoalView } from "./goal-view.ts";

export interface GoalListFilter {
  limit?: string | number;
  before?: number;
  status?: string;
  query?: string;
  here?: boolean;
}

export async function listGoalViews(store: Store, caller: Caller, filter: GoalListFilter) {
  const goals = listGoals(store, {
    limit: parseCount(filter.limit ?? 50),
    before: filter.before,
    query: filter.query?.trim(),
    status: filter.status === undefined ? undefined : parseChoice(filter.status, GOAL_STATUSES),
    project: filter.here ? await findProjectRoot(store, caller) : undefined,
  });
  return goals.map((goal) => toGoalView(store, goal));
}

export const readGoalEvents = (store: Store, id: string) => readEvents(store, requireGoal(store, id).id);

/** All of a goal's traces, as one OTLP request. */
export async function exportGoalTraces(store: Store, id: string) {
  const { buildTraces, createExportRequest } = await import("../../state/trace/otlp.ts");
  return createExportRequest(buildTraces(requireGoal(store, id), readGoalEvents(store, id), { content: true }).flat());
}

/** The goal's own change, without the uncommitted work that it started from. Empty when there is none. */
export async function readGoalDiff(paths: Paths, caller: Caller, goal: Goal, form: "patch" | "stat"): Promise<Buffer> {
  if (!goal.result?.commit) return Buffer.alloc(0);
  const flags = form === "stat" ? ["--stat=100", "--stat-count=15"] : ["--patch", "--binary"];
  const repository = openGoalRepository(paths, caller, goal);
  return repository
    .diff(goal.spec.snapshot.commit, goal.result.commit, ...flags)
    .catch(explainLostChange(repository, goal));
}
