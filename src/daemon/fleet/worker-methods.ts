import type { ExecutorResult } from "../../attempt/executors/executor.ts";
import { EXECUTORS } from "../../attempt/run-attempt.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { PROXY_VARIABLES, pickVariables } from "../../base/config/environment.ts";
import { type ModelChoice, resolveModel } from "../../base/config/model-choice.ts";
import { listCredentialVariables } from "../../base/config/providers.ts";
import { loadUserSettings, type Settings } from "../../base/config/settings.ts";
import { lookUpVariables, withEnvFile } from "../../base/config/stored-keys.ts";
import { UserError } from "../../base/errors.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import type { Check, CheckResult } from "../../checks/check.ts";
import { runCheck } from "../../checks/run-check.ts";
import type { RemoteInstall, RemoteSetup } from "../../coordinator/ports/remote.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "../../models/model.ts";
import { openModel } from "../../models/open-model.ts";
import { setupProblem } from "../../state/queue/ending.ts";
import type { GoalRequest } from "../../state/queue/goal.ts";
import type { TaskConnection } from "./connection.ts";
import type { GoalSetup, WorkerMachine } from "./goal-setups.ts";
import { createPortsProxy, type DaemonMethods, type PortsSnapshot } from "./ports.ts";
import { deserializeError, type SerializedError } from "./protocol.ts";

/** What a worker is told about the goal that a task belongs to. */
export interface GoalBriefing {
  /** The same for all tasks of one run of the goal. */
  key: string;
  text: string;
  request: GoalRequest;
  settings: Pick<Settings, "checks" | "setup" | "sandbox" | "permissions">;
  start: string;
  isChained: boolean;
  mayInstall?: boolean;
}

/**
 * What the daemon can call on a task's worker. A tree hash goes under the key `tree`, so that `TreeTransfer` sends it.
 */
export type WorkerMethods = {
  brief(briefing: GoalBriefing): void;
  /** The goal's time is up, so the worker must stop and return the work that it has on disk. */
  halt(fault: SerializedError): void;
  setUp(): Promise<RemoteSetup>;
  install(at: { tree: string }): Promise<RemoteInstall>;
  check(check: Check, at: { tree: string }): Promise<CheckResult>;
  diagnose(check: Check, result: CheckResult): Promise<string | undefined>;
  execute(spec: AttemptSpec, snapshot: PortsSnapshot): Promise<ExecutorResult>;
  complete(choice: ModelChoice, request: ModelRequest): Promise<ModelReply>;
};

export function createWorkerMethods(
  machine: WorkerMachine,
  connection: () => TaskConnection<DaemonMethods>,
  prepare: (briefing: GoalBriefing) => Promise<GoalSetup>,
): WorkerMethods {
  const halted = new AbortController();
  const deadline = () => AbortSignal.any([halted.signal, connection().signal]);
  const models = new Map<string, Model>();
  let briefing: GoalBriefing;
  let prepared: Promise<GoalSetup> | undefined;
  // The set-up is created on first use, because a model call alone does not need it.
  const getSetup = () => {
    prepared ??= prepare(briefing);
    return prepared;
  };

  return {
    brief(given) {
      briefing = given;
    },
    halt: (fault) => halted.abort(deserializeError(fault)),

    async setUp() {
      const { checks, relatedChecks, sandbox } = (await getSetup()).context;
      return { checks: [...checks, ...relatedChecks], sandbox };
    },
    async install(at) {
      const { context, redact } = await getSetup();
      const { tree, problem, isReinstalled } = await context.ports.install(at.tree);
      return { tree, problem: redact(problem), isReinstalled };
    },
    async check(check, { tree }) {
      const { context, secrets, redact } = await getSetup();
      const { workspaceConfig, problem } = await context.ports.install(tree);
      if (problem) throw setupProblem(redact(problem));
      const result = await runCheck(check, { workspaceConfig, tree, secrets, signal: deadline() });
      if (tree === context.start && !result.passed) await context.requireDependencies?.(result);
      return redact(result);
    },
    diagnose: async (check, result) => (await getSetup()).context.diagnose(check, result),

    async execute(spec, snapshot) {
      const { context, secrets, redact, addSecrets } = await getSetup();
      const own = await loadUserSettings(machine.paths);
      const extensions = await loadExtensions(own.modules, {}, connection().signal);
      const agents = { settings: own.agents, secrets, addSecrets };
      const ports = createPortsProxy(connection(), snapshot, {
        install: context.ports.install,
        extensions,
        agents,
        redact,
        deadline: deadline(),
      });
      return redact(await EXECUTORS[spec.executor](spec, ports));
    },

    async complete(choice, request) {
      const mask = async (keys: string[]) => (await prepared)?.addSecrets(keys);
      const key = `${choice.spec} ${choice.effort}`;
      const model = models.get(key) ?? (await openWorkerModel(machine, choice, mask));
      models.set(key, model);
      return model.complete(request, deadline());
    },
  };
}

/**
 * The daemon chooses the model and its limits. The address and the key come from the worker's own settings, so the
 * daemon cannot direct the key to another server.
 */
async function openWorkerModel(
  machine: WorkerMachine,
  asked: ModelChoice,
  mask: (keys: string[]) => Promise<void>,
): Promise<Model> {
  const { paths, signal } = machine;
  const env = withEnvFile(paths, machine.env);
  const settings = await loadUserSettings(paths);
  try {
    const own = resolveModel(asked.spec, settings, env);
    const credentials = await lookUpVariables(paths, listCredentialVariables(own), env);
    await mask(Object.values(credentials));

    const { models } = await loadExtensions(settings.modules, {}, signal);
    const { contextWindow, maxOutputTokens, effort, price, stallTimeout } = asked;
    const choice = { ...own, contextWindow, maxOutputTokens, effort, price, stallTimeout };
    const proxies = pickVariables(env, (name) => PROXY_VARIABLES.test(name));
    return await openModel(choice, { ...proxies, ...credentials }, models);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof ModelError)) throw error;
    throw new ModelError("credentials", `On the worker: ${error.message}`);
  }
}
