import { parseChoice, parseCount } from "../../base/units.ts";
import { GOAL_STATUSES, type Goal } from "../../state/queue/goal.ts";
import { listGoals } from "../../state/queue/read.ts";
import { readEvents } from "../../state/trace/log.ts";
import { findProject } from "../../workspace/git/project.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { type Caller, requireGoal } from "../caller.ts";
import { explainLostChange } from "../results/lost-change.ts";
import { toGoalView } from "./goal-view.ts";

interface GoalListFilter {
  limit?: string | number;
  before?: number;
  status?: string;
  query?: string;
  here?: boolean;
}

export async function listGoalViews(caller: Caller, filter: GoalListFilter) {
  const goals = listGoals(caller.store, {
    limit: parseCount(filter.limit ?? 50),
    before: filter.before,
    query: filter.query?.trim(),
    status: filter.status === undefined ? undefined : parseChoice(filter.status, GOAL_STATUSES),
    project: filter.here ? (await findProject(caller.folder, caller.env)).root : undefined,
  });
  return goals.map((goal) => toGoalView(caller.store, goal));
}

export const readGoalEvents = (caller: Caller, id: string) => readEvents(caller.store, requireGoal(caller, id).id);

/** All of a goal's traces, as one OTLP request. */
export async function exportGoalTraces(caller: Caller, id: string) {
  const { encodeTraces, createExportRequest } = await import("../../state/trace/otlp.ts");
  return createExportRequest(
    encodeTraces(requireGoal(caller, id), readGoalEvents(caller, id), { content: true }).flat(),
  );
}

export const openGoalRepository = ({ paths, env }: Caller, goal: Goal) =>
  new Repository(paths, goal.spec.project, env.PATH);

export const explainNoChange = ({ id, pruned }: Goal) =>
  pruned ? `The work of goal ${id} went to \`goal gc\`.` : `Goal ${id} has no change.`;

/** The goal's own change, without the uncommitted work that it started from. Empty when there is none. */
export async function readGoalDiff(caller: Caller, goal: Goal, form: "patch" | "stat"): Promise<Buffer> {
  if (!goal.result?.commit) return Buffer.alloc(0);
  const flags = form === "stat" ? ["--stat=100", "--stat-count=15"] : ["--patch", "--binary"];
  const repository = openGoalRepository(caller, goal);
  return repository
    .diff(goal.spec.snapshot.commit, goal.result.commit, ...flags)
    .catch(explainLostChange(repository, goal));
}
