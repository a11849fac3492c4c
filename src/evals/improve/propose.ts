import { type Ask, meteredModel } from "../../agent/ask.ts";
import { reflect } from "../../agent/reflect.ts";
import { Budget } from "../../budgets/budget.ts";
import { openLedger } from "../../budgets/ledger.ts";
import { spendingOf } from "../../budgets/spending.ts";
import type { ModelChoice } from "../../config/model-choice.ts";
import { accountOf, rejectionsIn } from "../../coordinator/learning/account.ts";
import { loadExtensions } from "../../extensions/load.ts";
import { markStudied, textsGivenBy, wasStudied } from "../../memory/evidence-records.ts";
import { learn } from "../../memory/learn.ts";
import type { Draft } from "../../memory/learning.ts";
import type { Caller } from "../../operations/caller.ts";
import { allSecretsOf } from "../../operations/circumstances.ts";
import { repositoryOf } from "../../operations/read.ts";
import { ModelError } from "../../providers/model.ts";
import { openModel } from "../../providers/open-model.ts";
import { Halt, isRealFailure } from "../../queue/ending.ts";
import type { Circumstances, Goal } from "../../queue/goal.ts";
import { listGoals } from "../../queue/read.ts";
import type { Store } from "../../store/store.ts";
import { readEvents } from "../../trace/log.ts";
import { redactorFor } from "../../trace/redact.ts";
import { readableDiff } from "../../validators/reviewer.ts";
import type { Stop } from "../run.ts";
import type { Allowance } from "./allowance.ts";
import { COST_STOP } from "./pairs.ts";

const MOST_RECENT = 100;
const MOST_KNOWN = 5;
const NO_GOAL = 0;

/** The project's recent real failures and retried successes that no run has read yet, newest first. */
export function goalsToStudy(store: Store, project: string): Goal[] {
  return listGoals(store, { project, limit: MOST_RECENT }).filter((goal) => {
    const { id, status, review, pruned, spec } = goal;
    if (pruned || !spec.request.memory || spec.request.run || wasStudied(store, id)) return false;

    // Nothing that a cheating worker says can be believed.
    const rejections = rejectionsIn(readEvents(store, id));
    if (rejections.some(({ by }) => by === "guard")) return false;
    return status === "done" ? rejections.length > 0 && review?.action !== "discarded" : isRealFailure(goal);
  });
}

/** Asks about each goal on its own, so that a candidate is derived from one goal and can be tried on all the others. */
export async function propose(
  caller: Caller,
  goals: Goal[],
  circumstances: Circumstances & { model: ModelChoice },
  allowance: Allowance,
): Promise<{ studied: number[]; proposed: number[]; stopped: Stop | null }> {
  const { store, signal } = caller;
  const [studied, proposed]: [number[], number[]] = [[], []];
  if (!goals.length) return { studied, proposed, stopped: null };

  try {
    const { ask, redact } = await improver(caller, circumstances, allowance);
    for (const goal of goals) {
      await reflect(redact(await accountFor(caller, goal)), { ask, signal, role: "improver" }, (drafts) => {
        proposed.push(...redact(drafts).flatMap((draft) => keepCandidate(store, goal, draft)));
        markStudied(store, goal.id);
        studied.push(goal.id);
      });
    }
    return { studied, proposed, stopped: null };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof Halt) return { studied, proposed, stopped: COST_STOP };
    if (!(error instanceof ModelError)) throw error;
    return { studied, proposed, stopped: { reason: "faults", message: error.message } };
  }
}

async function improver(caller: Caller, circumstances: Circumstances & { model: ModelChoice }, allowance: Allowance) {
  const { store, signal } = caller;
  const { model: choice, settings, limits } = circumstances;
  const secrets = await allSecretsOf(caller, circumstances);
  const redact = redactorFor(secrets);

  const { models } = await loadExtensions(choice.provider === "custom" ? settings.modules : [], {}, signal);
  const model = await openModel(choice, secrets[choice.keyVariable ?? ""], models);
  const metered = meteredModel(model, {
    budget: new Budget(NO_GOAL, limits, spendingOf(store, NO_GOAL), allowance),
    record() {},
    ledger(call) {
      const close = openLedger(store, null)(call);
      return (usage, alongside) => {
        if (usage) allowance.countCall(usage);
        close(usage, alongside);
      };
    },
  });

  // A provider's refusal can quote the key.
  const ask: Ask = (question) =>
    metered(question).catch((error: unknown) => {
      throw error instanceof ModelError ? Object.assign(error, { message: redact(error.message) }) : error;
    });
  return { ask, redact };
}

async function accountFor(caller: Caller, goal: Goal): Promise<string> {
  const { store } = caller;
  const commit = goal.status === "done" && goal.result?.commit;
  const diff =
    commit && (await readableDiff({ repository: repositoryOf(caller, goal) }, goal.spec.snapshot.commit, commit));
  const outcome = goal.status === "done" ? "It was accepted." : `It failed. ${goal.message}`;

  const known = textsGivenBy(store, goal.id).slice(0, MOST_KNOWN);
  const given = known.length ? `\n\n# Learned from it already\n${known.map((text) => `- ${text}`).join("\n")}` : "";
  return accountOf(store, goal, { outcome, diff: diff ? diff.text : "" }) + given;
}

/** Gives its id if it is new. It reaches this project only, and makes no other learning give way. */
function keepCandidate(store: Store, goal: Goal, draft: Draft): number[] {
  const aimed = goal.result?.checks.filter(({ role }) => role !== "watched").map(({ command }) => command) ?? [];
  const candidate = { ...draft, triggers: [...(draft.triggers ?? []), ...aimed], scope: "project" as const };
  const origin = { project: goal.project, team: null, source: "improve", sourceGoalId: goal.id } as const;

  const learned = learn(store, candidate, origin, Number.MAX_SAFE_INTEGER);
  return learned?.isNew ? [learned.learning.id] : [];
}
