import { createAskUserTool } from "../../agent/tools/ask-user.ts";
import { withCustomTools } from "../../agent/tools/custom.ts";
import { AGENT_TOOLS } from "../../agent/tools/index.ts";
import type { AttemptPorts, SubtaskSpec } from "../../attempt/executors/executor.ts";
import { rankTeams } from "../../attempt/teams/route.ts";
import { type Team, withShippedTeams } from "../../base/config/teams.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { listGoalNotes } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { readTeamRecord } from "../../state/trace/team-records.ts";
import { type AttemptCounter, openAttemptCounter } from "../attempts/attempt-counter.ts";
import { createAskPort } from "../ports/ask.ts";
import type { GoalWriter, LeasedGoal } from "../ports/goal-writer.ts";
import { openMcpServers } from "../ports/mcp-servers.ts";
import type { RemoteExecution } from "../ports/remote.ts";
import { createToolGate } from "../ports/tool-gate.ts";
import { type GoalCaches, openGoalCaches } from "../reuse/caches.ts";
import { createReplyCache } from "../reuse/replies.ts";
import { type CheckContext, createCheckContext } from "./check-context.ts";

/** What is being worked on: the goal, or one of its subtasks. */
export interface RunScope {
  /** Empty for the goal itself. */
  key: string;
  depth: number;
  /** The teams that fit it, the best first. */
  teams: Team[];
  from: string;
  feedback: string;
}

/** A goal that is ready for attempts. */
export interface GoalRun extends CheckContext {
  goal: Goal;
  ports: Omit<AttemptPorts, "notes"> & { notes(): string[] };
  remote: RemoteExecution | undefined;
  records: GoalWriter;
  /** For reading. Writes go through `records`. */
  store: Store;
  caches: GoalCaches | undefined;
  tally: AttemptCounter;
  task: RunScope;
  part?: SubtaskSpec;
  /** Ends what the attempts shared. */
  close(): Promise<void>;
}

/** A fix that is on disk when the time runs out gets this much longer to be validated. */
const GRACE_MS = 2 * 60_000;

export async function prepareGoalRun(assignment: LeasedGoal, records: GoalWriter, folder: string): Promise<GoalRun> {
  const { goal, signal } = assignment;
  const { request, round } = goal.spec;
  const { record, redact, checkpoints, clock } = records;
  const deadline = AbortSignal.any([signal, clock.deadline()]);

  const extensions = await loadExtensions(goal.spec.settings.modules, assignment.extensions, deadline);

  const remote = assignment.fleet?.(assignment, records);
  const grounds = await createCheckContext(
    { ...goal.spec, text: goal.text, isChained: goal.afterId !== null },
    {
      ...assignment,
      ...records,
      folder,
      remote,
      owner: `${goal.id} ${goal.createdAt} ${round}`,
      // Whoever queues a goal again has usually mended something that no key can see.
      mayReuseBaseline: request.cache && round === 0,
      signals: { start: deadline, change: AbortSignal.any([signal, clock.deadline(GRACE_MS)]) },
    },
  );
  const teams = await withShippedTeams(goal.spec.teams);
  const isAimed = grounds.checks.some(({ role }) => role !== "watched");
  // The records move on while a goal runs, and its team must not, unless its file has been deleted.
  const routed = checkpoints<string[]>("teams");
  const named = (names: string[] = []) => names.flatMap((name) => teams.filter((team) => team.name === name));
  if (!named(routed.steps.at(-1)).length && !request.run)
    routed.add(
      rankTeams(teams, { text: goal.text, request, isAimed }, (team) => readTeamRecord(assignment.store, team)).map(
        ({ name }) => name,
      ),
    );
  const fitting = named(routed.steps.at(-1) ?? ["coder"]);
  const task = { key: "", depth: 0, teams: fitting, from: grounds.start, feedback: "" };

  const notes = () => listGoalNotes(assignment.store, goal.id);
  const servers = openMcpServers(assignment, records, deadline);
  const own = [...AGENT_TOOLS, createAskUserTool({ goalId: goal.id, notes, checkpoints })];
  const caches = openGoalCaches(assignment, records);
  const ports = {
    ...grounds.ports,
    ask: createAskPort(assignment, records, {
      ...extensions,
      remote,
      reuse: createReplyCache(assignment, records, grounds.start, caches),
    }),
    extensions,
    agents: { settings: goal.spec.settings.agents, secrets: assignment.secrets, addSecrets: records.addSecrets },
    teams,
    gate: createToolGate(assignment, records),
    tools: async () => withCustomTools([...own, ...(await servers.tools())], extensions.tools),
    notes,
    checkpoints,
    record,
    redact,
    deadline,
  };
  return {
    ...grounds,
    ...(fitting[0]?.readOnly && { checks: [] }),
    goal,
    ports,
    records,
    store: assignment.store,
    caches,
    remote,
    task,
    tally: openAttemptCounter(assignment, records),
    close: servers.close,
  };
}
