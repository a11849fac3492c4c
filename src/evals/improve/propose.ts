import { type AskModel, createMeteredModel } from "../../agent/metered-model.ts";
import { askForLearnings } from "../../agent/reflect.ts";
import { readDiffExcerpt } from "../../attempt/validators/review/excerpt.ts";
import type { ModelChoice } from "../../base/config/model-choice.ts";
import { loadExtensions } from "../../base/extensions/load.ts";
import { findRejections, summarizeForReflector } from "../../coordinator/learning/goal-summary.ts";
import { ModelError } from "../../models/model.ts";
import { openModel } from "../../models/open-model.ts";
import type { App } from "../../operations/app.ts";
import type { Caller } from "../../operations/caller.ts";
import { resolveSecrets } from "../../operations/goals/goal-config.ts";
import { openGoalRepository } from "../../operations/results/change.ts";
import { Budget } from "../../state/budgets/budget.ts";
import { openLedger } from "../../state/budgets/ledger.ts";
import { sumGoalSpending } from "../../state/budgets/spending.ts";
import { listTextsLearnedFrom, markStudied, wasStudied } from "../../state/memory/experiments.ts";
import { addOrMergeLearning } from "../../state/memory/learn.ts";
import type { LearningDraft } from "../../state/memory/learning.ts";
import { Halt, isRealFailure } from "../../state/queue/ending.ts";
import type { Goal, GoalConfig } from "../../state/queue/goal.ts";
import { listGoals } from "../../state/queue/read.ts";
import type { Store } from "../../state/store/store.ts";
import { readEvents } from "../../state/trace/log.ts";
import { createEnvRedactor } from "../../state/trace/redact.ts";
import type { EarlyStop } from "../run.ts";
import type { ImproveCostCap } from "./cost-cap.ts";
import { COST_STOP } from "./pairs.ts";

const MAX_RECENT_GOALS = 100;
const MAX_KNOWN_LEARNINGS = 5;
const NO_GOAL = 0;

/** The project's recent real failures and retried successes that no run has read yet, newest first. */
export function goalsToStudy(store: Store, project: string): Goal[] {
  return listGoals(store, { project, limit: MAX_RECENT_GOALS }).filter((goal) => {
    const { id, status, review, pruned, spec } = goal;
    if (pruned || !spec.request.memory || spec.request.run || wasStudied(store, id)) return false;

    // A model that the guard caught cheating is no source of learnings.
    const rejections = findRejections(readEvents(store, id));
    if (rejections.some(({ by }) => by === "guard")) return false;
    return status === "done" ? rejections.length > 0 && review?.action !== "discarded" : isRealFailure(goal);
  });
}

/**
 * Asks the model about each goal separately, so that a candidate comes from one goal and can be tested on all the
 * others.
 */
export async function proposeLearnings(
  app: App,
  caller: Caller,
  goals: Goal[],
  config: GoalConfig & { model: ModelChoice },
  cap: ImproveCostCap,
): Promise<{ studied: number[]; proposed: number[]; stopped: EarlyStop | null }> {
  const { store } = app;
  const { signal } = caller;
  const [studied, proposed]: [number[], number[]] = [[], []];
  if (!goals.length) return { studied, proposed, stopped: null };

  try {
    const { ask, redact } = await openImproverModel(app, caller, config, cap);
    for (const goal of goals) {
      await askForLearnings(
        redact(await describeGoal(app, caller, goal)),
        { ask, signal, role: "improver" },
        (drafts) => {
          proposed.push(...redact(drafts).flatMap((draft) => saveCandidate(store, goal, draft)));
          markStudied(store, goal.id);
          studied.push(goal.id);
        },
      );
    }
    return { studied, proposed, stopped: null };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Halt) return { studied, proposed, stopped: COST_STOP };
    if (!(error instanceof ModelError)) throw error;
    return { studied, proposed, stopped: { reason: "faults", message: error.message } };
  }
}

async function openImproverModel(
  app: App,
  caller: Caller,
  config: GoalConfig & { model: ModelChoice },
  cap: ImproveCostCap,
) {
  const { store } = app;
  const { signal } = caller;
  const { model: choice, settings, limits } = config;
  const secrets = await resolveSecrets(app.paths, caller, config);
  const redact = createEnvRedactor(secrets);

  const { models } = await loadExtensions(choice.provider === "custom" ? settings.modules : [], {}, signal);
  const model = await openModel(choice, secrets, models);
  const metered = createMeteredModel(model, {
    budget: new Budget(NO_GOAL, limits, sumGoalSpending(store, NO_GOAL), cap),
    record() {},
    ledger(call) {
      const close = openLedger(store, null)(call);
      return (usage, alongside) => {
        if (usage) cap.countCall(usage);
        close(usage, alongside);
      };
    },
  });

  // A provider's error message can quote the API key.
  const ask: AskModel = (question) =>
    metered(question).catch((error: unknown) => {
      throw error instanceof ModelError ? Object.assign(error, { message: redact(error.message) }) : error;
    });
  return { ask, redact };
}

async function describeGoal(app: App, caller: Caller, goal: Goal): Promise<string> {
  const { store } = app;
  const commit = goal.status === "done" && goal.result?.commit;
  const diff =
    commit &&
    (await readDiffExcerpt(
      { repository: openGoalRepository(app.paths, caller, goal) },
      goal.spec.snapshot.commit,
      commit,
    ));
  const outcome = goal.status === "done" ? "It was accepted." : `It failed. ${goal.message}`;

  const known = listTextsLearnedFrom(store, goal.id).slice(0, MAX_KNOWN_LEARNINGS);
  const given = known.length ? `\n\n# Learned from it already\n${known.map((text) => `- ${text}`).join("\n")}` : "";
  return summarizeForReflector(store, goal, { outcome, diff: diff || "" }) + given;
}

/** Saves a candidate for this project only, without evicting another learning. Returns its id if it is new. */
function saveCandidate(store: Store, goal: Goal, draft: LearningDraft): number[] {
  const aimed = goal.result?.checks.filter(({ role }) => role !== "watched").map(({ command }) => command) ?? [];
  const candidate = { ...draft, triggers: [...(draft.triggers ?? []), ...aimed], scope: "project" as const };
  const origin = { project: goal.project, team: null, source: "improve", sourceGoalId: goal.id } as const;

  const learned = addOrMergeLearning(store, candidate, origin, Number.MAX_SAFE_INTEGER);
  return learned?.isNew ? [learned.learning.id] : [];
}
