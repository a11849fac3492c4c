import { resolve } from "node:path";
import type { Client, Executor, Extensions, Model, Tool, Validator } from "../../base/extensions/public.ts";
import { createApp } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { decideApproval } from "../../operations/goals/approve.ts";
import { followGoal } from "../../operations/goals/follow.ts";
import { parseGoalOptions } from "../../operations/goals/options.ts";
import { submitGoal } from "../../operations/goals/submit.ts";
import { toGoalView } from "../../operations/views/goal-view.ts";
import { formatMessage, toPublic, withCommands } from "../next-steps.ts";

export type {
  Client,
  Executor,
  Extensions,
  Goal,
  GoalEvent,
  Model,
  Tool,
  Validator,
} from "../../base/extensions/public.ts";

// The `define…` functions return their argument. They exist so that editors can infer its type.
export const defineTool = <Args>(tool: Tool<Args>): Tool<Args> => tool;
export const defineModel = (model: Model): Model => model;
export const defineValidator = (validator: Validator): Validator => validator;
export const defineExecutor = (executor: Executor): Executor => executor;

const environment = (home: string | undefined) => ({ ...process.env, ...(home && { GOAL_HOME: resolve(home) }) });

/** Returns a client that submits and follows goals from a program. `home` takes the place of GOAL_HOME. */
export function connect(options: { project?: string; home?: string } = {}): Client {
  const env = environment(options.home);
  const app = createApp(env);
  const caller: Caller = {
    folder: resolve(options.project ?? "."),
    env,
    signal: new AbortController().signal,
    warn: (message, nextSteps) => process.emitWarning(formatMessage(message, nextSteps), "goald"),
  };

  return {
    submit: async (text, given = {}) =>
      withCommands(toGoalView(app.store, await submitGoal(app, caller, text, parseGoalOptions(given)))),
    follow: async (id, onEvent = () => {}) =>
      withCommands(toGoalView(app.store, await followGoal(app, caller, id, (event) => onEvent(toPublic(event))))),
    approve: async (id) => void (await decideApproval(app, caller, id, { status: "approved" })),
    deny: async (id, message) => void (await decideApproval(app, caller, id, { status: "denied", message })),
    close: () => app.store.close(),
  };
}

/** Runs the daemon in this process, with these extensions for every goal. Rejects if that home already has a daemon. */
export async function serve(options: Extensions & { home?: string } = {}): Promise<{ stop(): Promise<void> }> {
  const { home, ...extensions } = options;
  const { runDaemon } = await import("../../daemon/run.ts");
  const { improve } = await import("../../evals/improve/lazy.ts");
  const daemon = await runDaemon(environment(home), { extensions, improve, formatMessage, isQuiet: true });

  const ended = daemon.stopped.then(daemon.closeConnections);
  return {
    stop() {
      daemon.stop();
      return ended;
    },
  };
}
