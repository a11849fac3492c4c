import { parseChoice, parseCount } from "../config/units.ts";
import { type Goal, STATUSES } from "../queue/goal.ts";
import { listGoals } from "../queue/read.ts";
import { readEvents } from "../trace/log.ts";
import { findProject } from "../workspace/project.ts";
import { Repository } from "../workspace/repository.ts";
import { type Caller, requireGoal } from "./caller.ts";
import { explainLostChange } from "./lost-change.ts";
import { viewOf } from "./view.ts";

interface ListFilter {
  limit?: string | number;
  before?: number;
  status?: string;
  query?: string;
  here?: boolean;
}

export async function list(caller: Caller, filter: ListFilter) {
  const goals = listGoals(caller.store, {
    limit: parseCount(filter.limit ?? 50),
    before: filter.before,
    query: filter.query?.trim(),
    status: filter.status === undefined ? undefined : parseChoice(filter.status, STATUSES),
    project: filter.here ? (await findProject(caller.folder, caller.env)).root : undefined,
  });
  return goals.map((goal) => viewOf(caller.store, goal));
}

export const eventsOf = (caller: Caller, id: string) => readEvents(caller.store, requireGoal(caller, id).id);

/** All of a goal's traces, as one OTLP request. */
export async function tracesOf(caller: Caller, id: string) {
  const { encodeTraces, exportRequest } = await import("../trace/otlp.ts");
  return exportRequest(encodeTraces(requireGoal(caller, id), eventsOf(caller, id), { content: true }).flat());
}

export const repositoryOf = ({ paths, env }: Caller, goal: Goal) => new Repository(paths, goal.spec.project, env.PATH);

export const whyNoChange = ({ id, pruned }: Goal) =>
  pruned ? `The work of goal ${id} went to \`goal gc\`.` : `Goal ${id} has no change.`;

/** The goal's own change, without the uncommitted work that it started from. Empty when there is none. */
export async function diffOf(caller: Caller, goal: Goal, form: "patch" | "stat"): Promise<Buffer> {
  if (!goal.result?.commit) return Buffer.alloc(0);
  const flags = form === "stat" ? ["--stat=100", "--stat-count=15"] : ["--patch", "--binary"];
  const repository = repositoryOf(caller, goal);
  return repository
    .diff(goal.spec.snapshot.commit, goal.result.commit, ...flags)
    .catch(explainLostChange(repository, goal));
}
