import { type Team, withShippedTeams } from "../config/teams.ts";
import type { Part, Ports } from "../executors/executor.ts";
import { loadExtensions } from "../extensions/load.ts";
import type { Goal } from "../queue/goal.ts";
import { notesOf } from "../queue/read.ts";
import type { Store } from "../store/store.ts";
import { route } from "../teams/route.ts";
import { askUser } from "../tools/ask-user.ts";
import { withCustomTools } from "../tools/custom.ts";
import { WORKER_TOOLS } from "../tools/index.ts";
import { teamRecordOf } from "../trace/team-records.ts";
import { authorityOf } from "./authority.ts";
import { type Grounds, layGrounds } from "./grounds.ts";
import { asker } from "./model.ts";
import type { Assignment, Records } from "./records.ts";
import type { Remote } from "./remote.ts";
import { type Caches, openCaches } from "./reuse/caches.ts";
import { exactReuse } from "./reuse/exact.ts";
import { openServers } from "./servers.ts";
import { openTally, type Tally } from "./tally.ts";

/** What is being worked on: the goal, or one of its subtasks. */
export interface Task {
  /** Empty for the goal itself. */
  key: string;
  depth: number;
  /** The teams that fit it, the best first. */
  teams: Team[];
  from: string;
  feedback: string;
}

/** A goal that is ready for attempts. */
export interface Run extends Grounds {
  goal: Goal;
  ports: Omit<Ports, "notes"> & { notes(): string[] };
  remote: Remote | undefined;
  records: Records;
  /** For reading. Writes go through `records`. */
  store: Store;
  caches: Caches | undefined;
  tally: Tally;
  task: Task;
  part?: Part;
  /** Ends what the attempts shared. */
  close(): Promise<void>;
}

/** A fix that is on disk when the time runs out gets this much longer to be validated. */
const GRACE_MS = 2 * 60_000;

export async function prepare(assignment: Assignment, records: Records, folder: string): Promise<Run> {
  const { goal, signal } = assignment;
  const { request, round } = goal.spec;
  const { record, redact, checkpoints, clock } = records;
  const deadline = AbortSignal.any([signal, clock.deadline()]);

  const extensions = await loadExtensions(goal.spec.settings.modules, assignment.extensions, deadline);

  const remote = assignment.fleet?.(assignment, records);
  const grounds = await layGrounds(
    { ...goal.spec, text: goal.text, isChained: goal.afterId !== null },
    {
      ...assignment,
      ...records,
      folder,
      remote,
      owner: `${goal.id} ${goal.createdAt} ${round}`,
      // Whoever queues a goal again has usually mended something that no key can see.
      mayBorrow: request.cache && round === 0,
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
      route(teams, { text: goal.text, request, isAimed }, (team) => teamRecordOf(assignment.store, team)).map(
        ({ name }) => name,
      ),
    );
  const fitting = named(routed.steps.at(-1) ?? ["coder"]);
  const task = { key: "", depth: 0, teams: fitting, from: grounds.start, feedback: "" };

  const notes = () => notesOf(assignment.store, goal.id);
  const servers = openServers(assignment, records, deadline);
  const own = [...WORKER_TOOLS, askUser({ goalId: goal.id, notes, checkpoints })];
  const caches = openCaches(assignment, records);
  const ports = {
    ...grounds.ports,
    ask: asker(assignment, records, {
      ...extensions,
      remote,
      reuse: exactReuse(assignment, records, grounds.start, caches),
    }),
    extensions,
    agents: { settings: goal.spec.settings.agents, secrets: assignment.secrets, addSecrets: records.addSecrets },
    teams,
    authority: authorityOf(assignment, records),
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
    tally: openTally(assignment, records),
    close: servers.close,
  };
}
