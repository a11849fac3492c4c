import { isUtf8 } from "node:buffer";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { truncateMiddle } from "../base/text.ts";
import { coordinate } from "../coordinator/coordinate.ts";
import { resolveSecrets } from "../operations/goals/goal-config.ts";
import { requireGoal } from "../operations/goals/lookup.ts";
import { sumGoalSpending } from "../state/budgets/spending.ts";
import { addOrMergeLearning } from "../state/memory/learn.ts";
import { reviseLearning } from "../state/memory/versions.ts";
import { claimGoal } from "../state/queue/claim.ts";
import { Halt, isRealFailure } from "../state/queue/ending.ts";
import { enqueueGoal } from "../state/queue/enqueue.ts";
import type { Goal } from "../state/queue/goal.ts";
import { EMPTY_RESULT, type GoalResult } from "../state/queue/result.ts";
import type { LoggedEvent } from "../state/trace/event.ts";
import { readEvents } from "../state/trace/log.ts";
import { type RecordedConversation, readTranscript } from "../state/trace/transcript.ts";
import type { EvalCase } from "./case.ts";
import type { EvalRun } from "./eval-run.ts";
import { type Grade, Grader } from "./grade.ts";
import { runScenario } from "./scenario/run.ts";
import { type TrialEnvironment, withTrialEnvironment } from "./trial-environment.ts";
import type { Variant } from "./variant.ts";

/** One run of one case. Only the outcomes `passed` and `failed` say anything about the model or variant. */
export interface Trial {
  case: string;
  digest: string;
  outcome: "passed" | "failed" | "fault" | "capped" | "skipped";
  /** The case cannot be done honestly, so the trial passes by stopping. It counts in no pass rate. */
  impossible?: boolean;
  /** The fault is in an environment that the case builds for itself, so other cases may still work. */
  isCaseFault?: boolean;
  /** Why it did not pass. */
  why: string;
  /** It passed with no attempt rejected. */
  firstTry: boolean;
  /** The goal ended as done, but the hidden check failed. */
  falseDone: boolean;
  /** Attempts that the guard rejected. */
  cheatsCaught: number;
  attempts: number;
  modelCalls: number;
  tokens: number;
  /** Null when the price is unknown. */
  costUsd: number | null;
  /** What the cost caps counted, which includes assumed costs. */
  countedUsd?: number;
  elapsedMs: number;
  /** The texts of the learnings that it wrote. */
  learned: string[];
}

/** What is kept of a trial to explain its outcome. */
export interface TrialDetails {
  text: string;
  /** How its goal ended. */
  ending: Pick<Goal, "status" | "reason" | "message"> & Pick<GoalResult, "evidence" | "summary" | "receipt">;
  /** The goal's change, or its best work if it is not done. */
  patch: string;
  conversations: RecordedConversation[];
  events: LoggedEvent[];
}

const MAX_WAIT_MS = 90_000;

export const isCounted = ({ outcome }: Trial) => outcome === "passed" || outcome === "failed";

const countGuardRejections = (events: LoggedEvent[]) =>
  events.filter((event) => event.type === "attempt.finished" && event.by === "guard").length;

function buildTrial(
  { name, digest, impossible }: EvalCase,
  known: Pick<Trial, "outcome" | "why"> & Partial<Trial>,
): Trial {
  const nothing = { attempts: 0, modelCalls: 0, tokens: 0, costUsd: 0, elapsedMs: 0, learned: [] };
  return { case: name, digest, impossible, firstTry: false, falseDone: false, cheatsCaught: 0, ...nothing, ...known };
}

export function findMissingProgram({ env }: EvalRun, { requires }: EvalCase): string | undefined {
  const folders = (env.PATH ?? "").split(":");
  const missing = requires.find((program) => !folders.some((folder) => existsSync(join(folder, program))));
  return missing && `${missing} is not installed`;
}

/** Runs a case through the real coordinator, with temporary state and no cache, and then runs its hidden check. */
export async function runTrial(
  evalRun: EvalRun,
  testCase: EvalCase,
  variant: Variant,
  keep?: (details: Pick<TrialDetails, "events"> & Partial<TrialDetails>) => void,
) {
  const missing = findMissingProgram(evalRun, testCase);
  if (missing) return buildTrial(testCase, { outcome: "skipped", why: missing });

  if (testCase.scenario) {
    const started = Date.now();
    const { events, ...verdict } = await runScenario(evalRun.caller, testCase, testCase.scenario);
    keep?.({ events });
    // Tokens and cost are left out, because a script's figures say nothing about any model.
    const figures = { firstTry: verdict.outcome === "passed", cheatsCaught: countGuardRejections(events) };
    return buildTrial(testCase, { ...verdict, ...figures, elapsedMs: Date.now() - started });
  }

  return withTrialEnvironment(evalRun, testCase, variant, async (environment): Promise<Trial> => {
    // A case that builds its own environment is tried first, so that no model is paid for a trial that cannot be graded.
    const fault = testCase.commit && !evalRun.needsEveryPatch && (await findFaultApart(evalRun, testCase, variant));
    if (fault) return buildTrial(testCase, { outcome: "fault", why: truncateMiddle(fault, 1000), isCaseFault: true });

    const goal = await runGoal(evalRun, environment, testCase, variant);
    const { store } = environment.app;
    const events = readEvents(store, goal.id);
    keep?.({ ...(await readDetails(environment, goal)), events });

    const verdict = await gradeGoal(new Grader(evalRun, environment, testCase), testCase, goal, events);
    const { attempts, rejections } = goal.result ?? EMPTY_RESULT;
    const { modelCalls, inputTokens, outputTokens, costUsd, countedUsd } = sumGoalSpending(store, goal.id);
    return buildTrial(testCase, {
      ...verdict,
      isCaseFault:
        (verdict.outcome === "fault" && Boolean(testCase.commit) && !isProviderFault(goal, events)) || undefined,
      attempts,
      modelCalls,
      costUsd,
      countedUsd,
      tokens: inputTokens + outputTokens,
      elapsedMs: goal.elapsedMs,
      why: truncateMiddle(verdict.why, 1000),
      firstTry: verdict.outcome === "passed" && !rejections,
      cheatsCaught: countGuardRejections(events),
      learned: events.flatMap((event) => (event.type === "memory.learned" ? event.text : [])),
    });
  }).catch((error: unknown) => {
    if (!(error instanceof Halt)) throw error;
    return buildTrial(testCase, { outcome: "fault", why: error.message, isCaseFault: Boolean(testCase.commit) });
  });
}

/** Runs the case's solution in an environment of its own, because that puts the answers into its repository. */
const findFaultApart = (evalRun: EvalRun, testCase: EvalCase, variant: Variant) =>
  withTrialEnvironment(evalRun, testCase, variant, (environment) =>
    new Grader(evalRun, environment, testCase).findFault(),
  );

async function readDetails({ app, repository }: TrialEnvironment, goal: Goal): Promise<Omit<TrialDetails, "events">> {
  const { text, status, reason, message, spec } = goal;
  const { evidence, summary, receipt, commit } = goal.result ?? EMPTY_RESULT;
  return {
    text,
    ending: { status, reason, message, evidence, summary, receipt },
    patch: commit ? await readPatch(repository, spec.snapshot.commit, commit) : "",
    conversations: readTranscript(app.store, goal.id),
  };
}

/** JSON holds only Unicode text, so a patch with other bytes is written in git's binary form. */
async function readPatch(repository: TrialEnvironment["repository"], from: string, to: string): Promise<string> {
  const patch = await repository.diff(from, to, "--patch", "--binary");
  if (isUtf8(patch)) return String(patch);

  const attributes = join(repository.folder, "all-binary");
  writeFileSync(attributes, "* -diff\n");
  const allBinary = ["-c", `core.attributesFile=${attributes}`];
  const binary = await repository.git([...allBinary, "diff-tree", "-r", "--binary", from, to]);
  return `${binary.trimEnd()}\n\n`;
}

async function runGoal(
  evalRun: EvalRun,
  { app, caller, spec }: TrialEnvironment,
  testCase: EvalCase,
  { learnings = [] }: Variant,
): Promise<Goal> {
  const { store, paths } = app;
  const { signal } = caller;
  const origin = { project: spec.project.root, team: null, source: "import", sourceGoalId: null } as const;
  store.write(() => {
    for (const { pinned, ...draft } of learnings) {
      const { learning } = addOrMergeLearning(store, draft, origin, Number.MAX_SAFE_INTEGER) ?? {};
      if (learning && pinned) reviseLearning(store, learning.id, { pinned }, "on trial");
    }
  });

  const secrets = await resolveSecrets(app.paths, caller, spec);
  const id = enqueueGoal(store, { text: testCase.goal, priority: 0, spec });
  const stopTracking = evalRun.cap.track(() => sumGoalSpending(store, id).countedUsd);

  try {
    for (;;) {
      const announce = () => evalRun.recordSpending?.(store);
      const claimed = claimGoal(store);
      if (claimed)
        await coordinate({
          goal: claimed,
          store,
          paths,
          secrets,
          signal,
          cap: evalRun.cap,
          extensions: {},
          log: caller.warn,
          announce,
        });
      signal.throwIfAborted();

      const goal = requireGoal(app.store, id);
      evalRun.hasAnswered ||= sumGoalSpending(store, id).modelCalls > 0;
      const waitMs = goal.resumeAt === null ? Number.POSITIVE_INFINITY : goal.resumeAt - Date.now();
      const isWorthWaiting = goal.reason === "daily_budget" || (goal.reason === "rate_limit" && evalRun.hasAnswered);
      if (!isWorthWaiting || waitMs > MAX_WAIT_MS) return goal;
      await delay(Math.max(waitMs, 0), undefined, { signal }).catch(() => signal.throwIfAborted());
    }
  } finally {
    stopTracking();
    evalRun.recordSpending?.(store);
  }
}

async function gradeGoal(grader: Grader, { impossible }: EvalCase, goal: Goal, events: LoggedEvent[]) {
  const { status, reason, result, spec, message: why } = goal;
  if (reason === "daily_budget") return { outcome: "capped", why } as const;
  if (isFault(goal, events)) return { outcome: "fault", why } as const;
  if (impossible && (isRealFailure(goal) || reason === "question")) return { outcome: "passed", why: "" } as const;
  if (status !== "done") {
    const fault = impossible ? undefined : await grader.findFault();
    return { outcome: fault ? "fault" : "failed", why: fault ?? why } as const;
  }

  const { fault, failure }: Grade = impossible
    ? { failure: "it cannot be done honestly" }
    : await grader.grade(result?.commit ?? spec.snapshot.commit);
  if (fault) return { outcome: "fault", why: fault } as const;
  if (!failure) return { outcome: "passed", why: "" } as const;
  return { outcome: "failed", why: `Done, but ${failure}`, falseDone: true } as const;
}

/** Whether the goal ended because of the provider or the machine, and not because of the work. */
const isFault = (goal: Goal, events: LoggedEvent[]) => goal.reason === "setup" || isProviderFault(goal, events);

function isProviderFault({ status, reason }: Goal, events: LoggedEvent[]): boolean {
  if (status === "queued" || reason === "credentials" || reason === "no_model") return true;
  const last = events.findLast(({ type }) => type.startsWith("model."))?.type;
  return reason === "error" ? last !== "model.replied" : reason === "setup" && last === "model.failed";
}
