import { setTimeout as delay } from "node:timers/promises";
import { type AgentRequest, type AskModel, createMeteredModel } from "../../agent/metered-model.ts";
import { isLocalAddress } from "../../base/config/billing.ts";
import type { Environment } from "../../base/config/environment.ts";
import { HOW_TO_SET_A_MODEL, type ModelChoice } from "../../base/config/model-choice.ts";
import type { LoadedExtensions } from "../../base/extensions/load.ts";
import { nextStep } from "../../base/next-step.ts";
import { formatTime } from "../../base/units.ts";
import { getClaudeVersion } from "../../models/families.ts";
import { ModelError, type ModelReply } from "../../models/model.ts";
import { openModel } from "../../models/open-model.ts";
import { Budget, type SharedCap } from "../../state/budgets/budget.ts";
import { DailyBudget } from "../../state/budgets/daily.ts";
import { openLedger } from "../../state/budgets/ledger.ts";
import { sumSpendingByRole, sumSpendingOfGoals } from "../../state/budgets/spending.ts";
import { Halt, setupProblem } from "../../state/queue/ending.ts";
import type { Goal } from "../../state/queue/goal.ts";
import {
  clearProviderFaults,
  getPauseKey,
  listActivePauses,
  MAX_FAULTS,
  type ProviderPause,
  pauseProvider,
} from "../../state/queue/pauses.ts";
import { listGoalsSharingCaps } from "../../state/queue/revisions.ts";
import type { Store } from "../../state/store/store.ts";
import { recordTurn } from "../../state/trace/transcript.ts";
import type { AskWithCache } from "../reuse/replies.ts";
import type { GoalWriter } from "./goal-writer.ts";
import type { RemoteExecution } from "./remote.ts";
import { watchForSlowCommands } from "./slow-commands.ts";

/** For a longer pause, the goal goes back to the queue and frees its runner. */
const MAX_WAIT_MS = 4500;

/** Pauses double from one second, so five take half a minute. That is enough for a server to restart. */
const MAX_FAILED_CONNECTIONS = 5;
/**
 * Nine pauses take eight and a half minutes. This limit applies to a remote address that has already answered the goal:
 * the address is right, so the fault is in the network.
 */
const MAX_FAILED_RECONNECTIONS = 9;

interface AskPortDeps {
  goal: Goal;
  store: Store;
  writer: GoalWriter;
  secrets: Environment;
  cap: SharedCap | undefined;
  models: LoadedExtensions["models"];
  askWithCache: AskWithCache;
  remote: RemoteExecution | undefined;
}

/**
 * Creates the `ask` port, which chooses the model for each call. A rate limit or an outage pauses the provider for all
 * goals. The call then goes to a fallback model, or waits for the pause to end. A refused call goes to a fallback too.
 */
export function createAskPort(deps: AskPortDeps): AskModel {
  const { goal, store, secrets, cap, models, askWithCache, remote } = deps;
  const { record, write, redact } = deps.writer;
  const { fallbackModels, otherModels, limits } = goal.spec;
  const budget = new Budget(
    goal.id,
    limits,
    sumSpendingOfGoals(store, [goal, ...listGoalsSharingCaps(store, goal)]),
    cap ?? new DailyBudget(store, goal.spec.settings.dailyCost),
  );
  const opened = new Map<string, AskModel>();
  /** Each role and model that had a refusal. The model would refuse the rest of that conversation too. */
  const refusals = new Set<string>();
  const hasSlowCommands = watchForSlowCommands(store, goal.id);

  /** Only Claude has a one-hour cache, and only an agent that runs commands waits long between its calls. */
  const needsLongCache = ({ id, api }: ModelChoice, { tools }: AgentRequest) =>
    (api === "anthropic" || getClaudeVersion(id) !== undefined) &&
    tools.some(({ name }) => name === "run_command") &&
    hasSlowCommands();

  function maxConnectionFailures({ spec, baseUrl }: ModelChoice): number {
    const hasAnswered = sumSpendingByRole(store, goal.id).some(({ model, modelCalls }) => model === spec && modelCalls);
    return hasAnswered && !(baseUrl && isLocalAddress(baseUrl)) ? MAX_FAILED_RECONNECTIONS : MAX_FAILED_CONNECTIONS;
  }

  /** Returns undefined if the provider was paused. */
  async function tryOnce(
    choice: ModelChoice,
    { provider, hasFallback }: { provider: string; hasFallback: boolean },
    request: AgentRequest,
  ): Promise<ModelReply | undefined> {
    // The provider's SDK is loaded at the first call, so a goal that needs no model does not wait for it.
    let isCached = true;
    const call: AskModel = async (asked) => {
      isCached = false;
      const key = `${choice.spec} ${choice.effort}`;
      const ask =
        opened.get(key) ??
        createMeteredModel(await (remote?.model(choice, models) ?? openModel(choice, secrets, models)), {
          budget,
          record,
          ledger: openLedger(store, goal.id, write),
        });
      opened.set(key, ask);
      const keep = (reply: ModelReply) => {
        clearProviderFaults(store, provider, Date.now());
        asked.keep(reply);
      };
      return ask({ ...asked, keep, longCache: needsLongCache(choice, asked) });
    };

    const keepWithTranscript = (reply: ModelReply) => {
      recordTurn(store, goal.id, { request, reply, model: choice.spec, isCached }, redact);
      request.keep(reply);
    };

    try {
      return await askWithCache(choice, { ...request, keep: keepWithTranscript }, call);
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const isUnreachable = error.fault === "unreachable";
      if (!isUnreachable && error.fault !== "rate_limit" && error.fault !== "outage") throw error;

      const { message: why, retryAfterMs } = error;
      record({ type: "model.failed", model: choice.spec, why });
      const maxFailedConnections = isUnreachable ? maxConnectionFailures(choice) : undefined;
      const fault = { provider, why, retryAfterMs, hasFallback, maxFailedConnections };
      if (write(() => pauseProvider(store, fault, Date.now()))) return undefined;

      if (isUnreachable) throw setupProblem(why, error.nextSteps);
      throw new ModelError(error.fault, `${provider} has failed more than ${MAX_FAULTS} times in a row. ${why}`);
    }
  }

  /** Asks the first of `candidates` that is not paused. If it refuses, the others are asked in the same way. */
  async function askInOrder(candidates: ModelChoice[], all: ModelChoice[], request: AgentRequest): Promise<ModelReply> {
    const names = candidates.map((choice) => getPauseKey(choice, all));
    for (;;) {
      const pauses = listActivePauses(store, Date.now()).filter(({ provider }) => names.includes(provider));
      const choice = candidates.find((_, index) => !pauses.some(({ provider }) => provider === names[index]));
      if (!choice) {
        await waitForPauseToEnd(pauses, request.signal);
        continue;
      }

      const others = candidates.filter(({ spec }) => spec !== choice.spec);
      const passesOn = (reply: ModelReply) => reply.stop === "refused" && others.length > 0;
      const keep = (reply: ModelReply) => (passesOn(reply) ? undefined : request.keep(reply));
      const place = { provider: getPauseKey(choice, all), hasFallback: choice !== candidates.at(-1) };
      const outcome = await tryOnce(choice, place, { ...request, keep }).catch((error: unknown) => {
        if (error instanceof ModelError && error.fault === "flagged" && others.length > 0) return "flagged" as const;
        throw error;
      });
      if (!outcome) continue;
      if (outcome !== "flagged" && !passesOn(outcome)) return outcome;

      refusals.add(`${request.role} ${choice.spec}`);
      record({
        type: "warning",
        message: `${choice.spec} refused the ${request.role}'s request, so another model is asked.`,
      });
      return askInOrder(others, all, request);
    }
  }

  return async (request) => {
    const model = otherModels.find(({ spec }) => spec === request.model) ?? goal.spec.model;
    if (!model) throw noModelHalt(goal.id, `The ${request.role} needs a model.`);

    const all = [model, ...fallbackModels].map((choice) => withRoleEffort(choice, request));
    const hasRefused = ({ spec }: ModelChoice) => Number(refusals.has(`${request.role} ${spec}`));
    return askInOrder(
      all.toSorted((a, b) => hasRefused(a) - hasRefused(b)),
      all,
      request,
    );
  };
}

function withRoleEffort(choice: ModelChoice, { role, team }: AgentRequest): ModelChoice {
  const effort = choice.effortByRole?.[team ? "worker" : role];
  return effort ? { ...choice, effort } : choice;
}

async function waitForPauseToEnd(pauses: ProviderPause[], signal: AbortSignal): Promise<void> {
  const { provider, until, why } = pauses.reduce((a, b) => (b.until < a.until ? b : a));
  if (until - Date.now() > MAX_WAIT_MS) {
    const message = `It goes on at ${formatTime(until)}, when ${provider} is tried again. ${why}`;
    throw new Halt({ status: "queued", reason: "rate_limit", message, resumeAt: until });
  }
  await delay(until - Date.now(), undefined, { signal }).catch(() => signal.throwIfAborted());
}

export const noModelHalt = (id: number, why: string, remainingProblems = "") =>
  new Halt({
    status: "blocked",
    reason: "no_model",
    message: `${why} ${HOW_TO_SET_A_MODEL}.${remainingProblems && `\nWhat remains includes:\n${remainingProblems}`}`,
    nextSteps: [nextStep("Once a model is set", "retry", id)],
  });
