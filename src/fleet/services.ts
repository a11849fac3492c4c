import type { Check, CheckResult } from "../checks/check.ts";
import { runCheck } from "../checks/run-check.ts";
import { describeModel, type ModelChoice } from "../config/model-choice.ts";
import { type Settings, userSettings } from "../config/settings.ts";
import { lookUpVariables, withEnvFile } from "../config/stored-keys.ts";
import { UserError } from "../config/user-error.ts";
import type { Survey } from "../coordinator/remote.ts";
import type { AttemptSpec, Work } from "../executors/executor.ts";
import { loadExtensions } from "../extensions/load.ts";
import { type Model, ModelError, type ModelReply, type ModelRequest } from "../providers/model.ts";
import { openModel } from "../providers/open-model.ts";
import { setupProblem } from "../queue/ending.ts";
import type { Request } from "../queue/goal.ts";
import { EXECUTORS } from "../teams/attempt.ts";
import type { Line } from "./line.ts";
import { borrowPorts, type LentPorts, type Loan } from "./ports.ts";
import { errorOf, type Fault } from "./protocol.ts";
import type { Machine, Prepared } from "./sites.ts";

/** The goal that a task belongs to. */
export interface Briefing {
  /** The same for all tasks of one run of the goal. */
  key: string;
  text: string;
  request: Request;
  settings: Pick<Settings, "checks" | "setup" | "sandbox">;
  start: string;
  isChained: boolean;
}

/** What the daemon can ask of the worker that holds a task. A tree is named under the key `tree`, so that it travels. */
export type Services = {
  brief(briefing: Briefing): void;
  /** The goal's time is up, so what is on disk should be handed over. */
  halt(fault: Fault): void;
  survey(): Promise<Survey>;
  install(at: { tree: string }): Promise<{ tree: string; problem?: string }>;
  check(check: Check, at: { tree: string }): Promise<CheckResult>;
  diagnose(check: Check, result: CheckResult): Promise<string | undefined>;
  execute(spec: AttemptSpec, loan: Loan): Promise<Work>;
  complete(choice: ModelChoice, request: ModelRequest): Promise<ModelReply>;
};

export function servicesOf(
  machine: Machine,
  line: () => Line<LentPorts>,
  prepare: (briefing: Briefing) => Promise<Prepared>,
): Services {
  const halted = new AbortController();
  const deadline = () => AbortSignal.any([halted.signal, line().signal]);
  const models = new Map<string, Model>();
  let briefing: Briefing;
  let prepared: Promise<Prepared> | undefined;
  // A model call alone needs no set-up.
  const goal = () => {
    prepared ??= prepare(briefing);
    return prepared;
  };

  return {
    brief(given) {
      briefing = given;
    },
    halt: (fault) => halted.abort(errorOf(fault)),

    async survey() {
      const { checks, sandbox } = await goal();
      return { checks, sandbox };
    },
    async install(at) {
      const { ports, redact } = await goal();
      const { tree, problem } = await ports.install(at.tree);
      return { tree, problem: redact(problem) };
    },
    async check(check, { tree }) {
      const { ports, secrets, redact } = await goal();
      const { site, problem } = await ports.install(tree);
      if (problem) throw setupProblem(redact(problem));
      return redact(await runCheck(check, { site, tree, secrets, signal: deadline() }));
    },
    diagnose: async (check, result) => (await goal()).diagnose(check, result),

    async execute(spec, loan) {
      const { ports, secrets, redact, addSecrets } = await goal();
      const own = await userSettings(machine.paths);
      const extensions = await loadExtensions(own.modules, {}, line().signal);
      const agents = { settings: own.agents, secrets, addSecrets };
      const borrowed = borrowPorts(line(), loan, {
        install: ports.install,
        extensions,
        agents,
        redact,
        deadline: deadline(),
      });
      return redact(await EXECUTORS[spec.executor](spec, borrowed));
    },

    async complete(choice, request) {
      const mask = async (key: string) => (await prepared)?.addSecrets([key]);
      const model = models.get(choice.spec) ?? (await ownModel(machine, choice, mask));
      models.set(choice.spec, model);
      return model.complete(request, deadline());
    },
  };
}

/** The daemon names the model and its limits. The address and the key are this machine's, so a key goes nowhere new. */
async function ownModel(machine: Machine, asked: ModelChoice, mask: (key: string) => Promise<void>): Promise<Model> {
  const { paths, signal } = machine;
  const env = withEnvFile(paths, machine.env);
  const settings = await userSettings(paths);
  try {
    const { api, baseUrl, keyVariable, workspaceId } = describeModel(asked.spec, settings, env);
    const key = keyVariable ? (await lookUpVariables(paths, [keyVariable], env))[keyVariable] : undefined;
    if (key) await mask(key);

    const { models } = await loadExtensions(settings.modules, {}, signal);
    return await openModel({ ...asked, api, baseUrl, keyVariable, workspaceId }, key, models);
  } catch (error) {
    if (!(error instanceof UserError || error instanceof ModelError)) throw error;
    throw new ModelError("credentials", `On the worker: ${error.message}`);
  }
}
