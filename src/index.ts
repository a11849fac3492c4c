import { resolve } from "node:path";
import type { Client, Executor, Extensions, Model, Tool, Validator } from "./extensions/public.ts";
import { formatMessage, withCommands } from "./frontends/next-steps.ts";
import { answer } from "./operations/approve.ts";
import { createCaller } from "./operations/caller.ts";
import { follow } from "./operations/follow.ts";
import { parseGoalOptions } from "./operations/options.ts";
import { submit } from "./operations/submit.ts";
import { viewOf } from "./operations/view.ts";

export type { Client, Executor, Extensions, Goal, GoalEvent, Model, Tool, Validator } from "./extensions/public.ts";

// These only give editors the types.
export const defineTool = <Args>(tool: Tool<Args>): Tool<Args> => tool;
export const defineModel = (model: Model): Model => model;
export const defineValidator = (validator: Validator): Validator => validator;
export const defineExecutor = (executor: Executor): Executor => executor;

const environment = (home: string | undefined) => ({ ...process.env, ...(home && { GOAL_HOME: resolve(home) }) });

/** Does what the `goal` command does, from a program. `home` stands for GOAL_HOME. */
export function connect(options: { project?: string; home?: string } = {}): Client {
  const caller = createCaller({
    folder: resolve(options.project ?? "."),
    env: environment(options.home),
    signal: new AbortController().signal,
    warn: (message, nextSteps) => process.emitWarning(formatMessage(message, nextSteps), "goald"),
  });

  return {
    submit: async (text, given = {}) =>
      withCommands(viewOf(caller.store, await submit(caller, text, parseGoalOptions(given)))),
    follow: async (id, onEvent = () => {}) => withCommands(viewOf(caller.store, await follow(caller, id, onEvent))),
    approve: async (id) => void (await answer(caller, id, { status: "approved" })),
    deny: async (id, message) => void (await answer(caller, id, { status: "denied", message })),
    close: () => caller.store.close(),
  };
}

/** Runs the daemon in this process, with these extensions for every goal. It rejects if that home has a daemon. */
export async function serve(options: Extensions & { home?: string } = {}): Promise<{ stop(): Promise<void> }> {
  const { home, ...extensions } = options;
  const { runDaemon } = await import("./daemon/run.ts");
  const { improve } = await import("./evals/improve/lazy.ts");
  const daemon = await runDaemon(environment(home), { extensions, improve, formatMessage, isQuiet: true });

  const ended = daemon.stopped.then(daemon.hangUp);
  return {
    stop() {
      daemon.stop();
      return ended;
    },
  };
}
