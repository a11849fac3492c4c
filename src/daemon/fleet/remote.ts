import type { Executor } from "../../attempt/executors/executor.ts";
import { digest } from "../../base/digest.ts";
import type { LeasedGoal } from "../../coordinator/leased-goal.ts";
import type { GoalWriter } from "../../coordinator/ports/goal-writer.ts";
import type { RemoteExecution } from "../../coordinator/ports/remote.ts";
import type { DependencyGate } from "../../coordinator/setup/dependency-gate.ts";
import { type Model, ModelError, type ModelRequest } from "../../models/model.ts";
import { openModel } from "../../models/open-model.ts";
import { computeAbandonedUsage } from "../../models/usage.ts";
import { readCheckpointsUnder } from "../../state/queue/checkpoints.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import { getTaskText, isChained } from "../../state/queue/goal.ts";
import { Repository } from "../../workspace/git/repository.ts";
import { ConnectionClosed, getCallingConnection } from "./connection.ts";
import type { TaskRequest, WorkerConnection } from "./dispatcher.ts";
import type { FleetHub } from "./hub.ts";
import { describeDaemonTools, type SetupMethods, servePorts } from "./ports.ts";
import { serializeError } from "./protocol.ts";
import type { GoalBriefing, WorkerMethods } from "./worker-methods.ts";

/** When the goal's time runs out, a worker has this long to send back the work that it has on disk. */
const HANDOVER_GRACE_MS = 30_000;

export function createRemoteExecution(
  hub: FleetHub,
  { goal, store, paths, signal: stop }: LeasedGoal,
  writer: GoalWriter,
  dependencyGate: DependencyGate,
): RemoteExecution {
  const { project, snapshot, settings, request, env } = goal.spec;
  if (project.git?.objectFormat === "sha256") throw setupProblem("A fleet cannot take a SHA-256 repository.");
  const repository = new Repository(paths, project, env.PATH);

  let start: string | undefined;
  async function briefing(): Promise<GoalBriefing> {
    const { checks, setup, sandbox, permissions } = settings;
    const key = `${goal.id}-${goal.lease}-${goal.createdAt}`;
    start ??= await repository.resolveTree(snapshot.commit);
    return {
      key,
      text: getTaskText(goal),
      request,
      settings: { checks, setup, sandbox, permissions },
      start,
      mayInstall: goal.spec.mayInstall,
      isChained: isChained(goal),
    };
  }

  // The goal's clock stops while the goal is only waiting for a free slot.
  const tasks = { waiting: 0, held: 0 };
  const count = (state: keyof typeof tasks, change: number) => {
    tasks[state] += change;
    writer.clock.setRunning(tasks.held > 0 || tasks.waiting === 0);
  };

  const methods: SetupMethods = { record: writer.record, decideDependencies: dependencyGate.decide };

  async function run<Result>(
    signal: AbortSignal,
    work: TaskRequest<Result>["start"],
    overrides: Partial<TaskRequest<Result>> = {},
  ) {
    // The checks and model calls of an attempt run on its own worker, because waiting for another slot could deadlock.
    const current = getCallingConnection<WorkerMethods>();
    if (current) return work(current, "");

    count("waiting", 1);
    const result = hub.run<Result>({
      label: request.label,
      priority: goal.priority,
      project: digest(project.root),
      repository,
      signal,
      methods,
      async start(connection, workerName) {
        count("held", 1);
        connection.signal.addEventListener("abort", () => count("held", -1));
        // Model calls are the only `isOnce` tasks, and they need no files.
        if (!overrides.isOnce) connection.notify("brief", await briefing());
        return work(connection, workerName);
      },
      ...overrides,
    });
    return result.finally(() => count("waiting", -1));
  }

  const executor =
    (scope: string): Executor =>
    async (spec, ports) => {
      const { deadline } = ports;
      const tools = await describeDaemonTools(ports);

      const execute = (connection: WorkerConnection, worker: string) => {
        ports.record({ type: "attempt.placed", attempt: spec.number, subtask: spec.subtask?.id, worker });
        const { permissions } = ports.gate;
        const hasHooks = settings.hooks.beforeTool.length + settings.hooks.afterTool.length > 0;
        // The checkpoints are read at each start, so that a worker that takes over resumes from the last step.
        const checkpoints = readCheckpointsUnder(store, goal.id, scope);
        const work = connection.call("execute", spec, {
          checkpoints,
          tools,
          permissions,
          hasHooks,
          teams: ports.teams,
        });

        const halt = () => connection.notify("halt", serializeError(deadline.reason));
        if (deadline.aborted) halt();
        deadline.addEventListener("abort", halt, { signal: connection.signal });
        return work;
      };
      const signal = AbortSignal.any([stop, writer.clock.deadline(HANDOVER_GRACE_MS)]);
      return run(signal, execute, { methods: { ...methods, ...servePorts(ports) } });
    };

  return {
    setUp: (signal) => run(signal, (connection) => connection.call("setUp")),
    install: (tree, signal) => run(signal, (connection) => connection.call("install", { tree })),
    check: (check, tree, signal) => run(signal, (connection) => connection.call("check", check, { tree })),
    diagnose: (check, result, signal) => run(signal, (connection) => connection.call("diagnose", check, result)),
    executor,

    async model(choice, custom) {
      // The daemon uses only the model's limits and prices, so it needs no real key.
      const model = await openModel(choice, { [choice.keyVariable ?? ""]: "held-by-the-workers" }, custom);
      const complete: Model["complete"] = (asked, signal) =>
        run(signal, (connection) => connection.call("complete", choice, asked), { isOnce: true }).catch(
          (error: unknown) => {
            throw error instanceof ConnectionClosed && !stop.aborted ? lostCallError(model, asked) : error;
          },
        );
      return { ...model, complete };
    },
  };
}

/** The provider may have answered the lost worker, so the call is charged at its worst-case cost. */
function lostCallError(model: Model, request: ModelRequest): ModelError {
  const usage = { ...computeAbandonedUsage(request, model), unanswered: false };
  // `outage` makes the daemon repeat the call. Within an attempt it must not, because the next worker repeats it.
  return new ModelError(getCallingConnection() ? "rejected" : "outage", "The worker was lost during a call.", {
    usage,
  });
}
