import { AsyncLocalStorage } from "node:async_hooks";
import { digest } from "../config/paths.ts";
import type { Assignment, Records } from "../coordinator/records.ts";
import type { Remote } from "../coordinator/remote.ts";
import type { Executor } from "../executors/executor.ts";
import { type Model, ModelError, type ModelRequest } from "../providers/model.ts";
import { openModel } from "../providers/open-model.ts";
import { abandonedUsage } from "../providers/usage.ts";
import { checkpointsUnder } from "../queue/checkpoints.ts";
import { setupProblem } from "../queue/ending.ts";
import type { Event } from "../trace/event.ts";
import { Repository } from "../workspace/repository.ts";
import type { Hub } from "./hub.ts";
import { LineCut, type Methods } from "./line.ts";
import { lendPorts, toolsToLend } from "./ports.ts";
import { faultOf } from "./protocol.ts";
import type { Briefing } from "./services.ts";
import type { Order, WorkerLine } from "./tasks.ts";

/** Work on disk when the time runs out has this long to come back. */
const LAST_CALL_MS = 30_000;

/** The attempt that is being served. What it needs goes to its own worker, as it could wait for ever for another. */
const serving = new AsyncLocalStorage<WorkerLine>();

export function remoteOf(hub: Hub, { goal, store, paths, signal: stop }: Assignment, records: Records): Remote {
  const { project, snapshot, settings, request, env } = goal.spec;
  if (project.git?.objectFormat === "sha256") throw setupProblem("A fleet cannot take a SHA-256 repository.");
  const repository = new Repository(paths, project, env.PATH);

  let start: string | undefined;
  async function briefing(): Promise<Briefing> {
    const { checks, setup, sandbox } = settings;
    const key = `${goal.id}-${goal.lease}-${goal.createdAt}`;
    start ??= await repository.treeOf(snapshot.commit);
    return {
      key,
      text: goal.text,
      request,
      settings: { checks, setup, sandbox },
      start,
      isChained: goal.afterId !== null,
    };
  }

  // The goal's clock stands still while all that it does is wait for a slot.
  const tasks = { waiting: 0, held: 0 };
  const count = (state: keyof typeof tasks, change: number) => {
    tasks[state] += change;
    records.clock.setRunning(tasks.held > 0 || tasks.waiting === 0);
  };

  async function run<Result>(signal: AbortSignal, work: Order<Result>["start"], more: Partial<Order<Result>> = {}) {
    const own = serving.getStore();
    if (own) return work(own, "");

    count("waiting", 1);
    const result = hub.run<Result>({
      label: request.label,
      priority: goal.priority,
      project: digest(project.root),
      repository,
      signal,
      methods: () => ({ record: (event: Event) => records.record(event) }),
      async start(line, workerName) {
        count("held", 1);
        line.signal.addEventListener("abort", () => count("held", -1));
        // A model call needs no files.
        if (!more.isOnce) line.tell("brief", await briefing());
        return work(line, workerName);
      },
      ...more,
    });
    return result.finally(() => count("waiting", -1));
  }

  const executor =
    (scope: string): Executor =>
    async (spec, ports) => {
      const { deadline } = ports;
      const tools = await toolsToLend(ports);

      const execute = (line: WorkerLine, worker: string) => {
        ports.record({ type: "attempt.placed", attempt: spec.number, subtask: spec.part?.id, worker });
        const { permissions } = ports.authority;
        const hasHooks = settings.hooks.beforeTool.length + settings.hooks.afterTool.length > 0;
        // Read now, so that a worker that takes over goes on from the last step.
        const checkpoints = checkpointsUnder(store, goal.id, scope);
        const work = line.call("execute", spec, { checkpoints, tools, permissions, hasHooks, teams: ports.teams });

        const halt = () => line.tell("halt", faultOf(deadline.reason));
        if (deadline.aborted) halt();
        deadline.addEventListener("abort", halt, { signal: line.signal });
        return work;
      };
      const signal = AbortSignal.any([stop, records.clock.deadline(LAST_CALL_MS)]);
      return run(signal, execute, { methods: (line) => served(lendPorts(ports, line), line) });
    };

  return {
    survey: (signal) => run(signal, (line) => line.call("survey")),
    install: (tree, signal) => run(signal, (line) => line.call("install", { tree })),
    check: (check, tree, signal) => run(signal, (line) => line.call("check", check, { tree })),
    diagnose: (check, result, signal) => run(signal, (line) => line.call("diagnose", check, result)),
    executor,

    async model(choice, custom) {
      // Only its limits and prices are used here.
      const model = await openModel(choice, "held-by-the-workers", custom);
      const complete: Model["complete"] = (asked, signal) =>
        run(signal, (line) => line.call("complete", choice, asked), { isOnce: true }).catch((error: unknown) => {
          throw error instanceof LineCut && !stop.aborted ? lostCall(model, asked) : error;
        });
      return { ...model, complete };
    },
  };
}

/** The same methods, each of which knows the line that called it. */
function served(methods: Methods, line: () => WorkerLine): Methods {
  const wrapped: Methods = {};
  for (const [name, method] of Object.entries(methods))
    wrapped[name] = (...args) => serving.run(line(), method, ...args);
  return wrapped;
}

/** The provider may have answered a worker that we no longer hear, so the call is booked at its worst. */
function lostCall(model: Model, request: ModelRequest): ModelError {
  const usage = { ...abandonedUsage(request, model), unanswered: false };
  // Within an attempt it is the next worker that asks again.
  return new ModelError(serving.getStore() ? "rejected" : "outage", "The worker was lost during a call.", { usage });
}
