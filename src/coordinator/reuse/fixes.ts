import { INSTRUCTION_FILES, isInstructionFile } from "../../attempt/executors/brief/instructions.ts";
import { validateWork } from "../../attempt/validate.ts";
import { describeOmissions, readDiff } from "../../attempt/validators/review/diff.ts";
import { BUILT_IN_TOOLS } from "../../base/config/tool-names.ts";
import { formatCount } from "../../base/units.ts";
import { parseAim } from "../../checks/aim.ts";
import { isMet } from "../../checks/check.ts";
import { findMentionedPaths } from "../../checks/mentioned-paths.ts";
import { sumGoalSpending } from "../../state/budgets/spending.ts";
import { createCacheKey } from "../../state/cache/entries.ts";
import { type CachedFix, findCachedFix, getFileVersion } from "../../state/cache/fixes.ts";
import { Halt } from "../../state/queue/ending.ts";
import { findGoal } from "../../state/queue/read.ts";
import type { LoggedEvent } from "../../state/trace/event.ts";
import { readEvents } from "../../state/trace/log.ts";
import { onGitError } from "../../workspace/git/git.ts";
import { buildAttemptSpec } from "../attempts/attempt-spec.ts";
import { type AcceptedAttempt, hasModelWorked } from "../attempts/make-attempt.ts";
import { closeNotesIfRead } from "../attempts/notes.ts";
import { createRetryState } from "../attempts/retry-state.ts";
import type { CheckContext } from "../setup/check-context.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { fingerprintProblem } from "./fingerprint.ts";

/** The attempt key under which a replayed entry is served. */
const REPLAY_ATTEMPT = "replay";

/** No fix is stored or replayed if the user chose how the work is done, or added a note that the cache key lacks. */
function isReplayable({ goal, context, scope, ports }: GoalRun): boolean {
  const { run, executor, plan, metric } = goal.spec.request;
  const hasOwnMethod = run || executor || scope.teams[0]?.executor || plan === "review" || metric || goal.spec.revision;
  return !hasOwnMethod && !ports.notes().length && context.checks.some(({ role }) => role === "until");
}

/** Returns the goal's text, or null if the text asks only that the checks pass. */
const textBeyondChecks = ({ goal, context }: GoalRun) => (parseAim(goal.text, context.files.paths) ? null : goal.text);

async function readStartFiles({ workspaceConfig, start }: CheckContext) {
  return new Map((await workspaceConfig.repository.entries(start)).map((file) => [file.path, file]));
}

/** Looks for a cached fix for the same findings. If there is one, applies it and validates it like any attempt. */
export async function replayVerifiedFix(run: GoalRun): Promise<AcceptedAttempt | undefined> {
  const { goal, scope, store, writer, caches, ports } = run;
  const { start, workspaceConfig } = run.context;
  const tried = ports.checkpoints("replay");
  if (!caches || !isReplayable(run) || tried.steps.length) return undefined;

  const current = {
    situation: await fingerprintProblem(run, start),
    text: textBeyondChecks(run),
    start,
    files: await readStartFiles(run.context),
  };
  const entry = findCachedFix(store, current, caches.lifetimeMs);
  const hasModelWork = !entry?.value.needsNoReview;
  // If the stored change needs a review and there is no model, skip it. The fixers may still reach the goal.
  const lacksReviewer = hasModelWork && !goal.spec.request.skipReview && !(goal.spec.reviewerModel ?? goal.spec.model);
  if (!entry || lacksReviewer) {
    caches.miss("learned");
    tried.add(true);
    return undefined;
  }

  caches.serve(entry, REPLAY_ATTEMPT);
  const { inputTokens, outputTokens } = sumGoalSpending(store, entry.goalId);
  const saved = inputTokens
    ? [`The change had taken ${formatCount(inputTokens + outputTokens, "token")} to make.`]
    : [];
  const notes = [`Replayed from goal ${entry.goalId}, and validated again.`, ...saved];
  const tree = await workspaceConfig.repository.applyChanges(start, entry.value.changes).catch(onGitError(start));
  const spec = { ...buildAttemptSpec(run, createRetryState(scope, goal.spec.round)), hasModelWork, isReplay: true };
  const outcome = await validateWork(spec, { tree, report: "", notes, ending: "finished" }, ports);
  if ("accepted" in outcome && closeNotesIfRead(run, outcome.work.notesRead)) {
    writer.updateResult({ rung: "replay", summary: findGoal(store, entry.goalId)?.result?.summary });
    const notChecked = [...new Set([...outcome.accepted.notChecked, ...(entry.value.omissions ?? [])])];
    return { ...outcome, accepted: { ...outcome.accepted, notChecked }, earlier: [] };
  }
  const rejected = "rejected" in outcome ? outcome.rejected : undefined;
  // Reaching a cap does not reject the change. Its review resumes once the cap is raised.
  if (rejected?.limit) throw new Halt(rejected.limit);

  writer.write(() => {
    if (rejected) caches.reject(REPLAY_ATTEMPT);
    tried.add(true);
    writer.updateResult({ cache: { ...writer.result().cache, learned: 0 } });
    ports.record({ type: "cache.rejected", why: rejected?.why ?? "you added a note, which the agent has to read" });
  });
  return undefined;
}

/** Stores an accepted change for replay, if an aimed check proved it and the work had no effect outside the files. */
export async function cacheVerifiedFix(run: GoalRun, { work: { tree }, accepted }: AcceptedAttempt): Promise<void> {
  const { goal, store, writer, caches, ports } = run;
  const { start, workspaceConfig, checks } = run.context;
  if (!caches || !isReplayable(run) || !accepted.proof.length) return;

  let isProven = false;
  for (const check of checks.filter(({ role }) => role === "until")) {
    const before = await ports.check(check, start);
    isProven ||= !before.passed && !isMet(check, before);
  }
  const events = readEvents(store, goal.id);
  if (!isProven || events.some(hasOutsideEffect)) return;

  const [files, changes] = await Promise.all([
    readStartFiles(run.context),
    workspaceConfig.repository.changes(start, tree),
  ]);
  const sources = findFilesRead(run, events);
  const instructions = [...INSTRUCTION_FILES, ...run.context.files.paths.filter(isInstructionFile)];
  const paths = [...changes.map(({ path }) => path), ...instructions, ...(sources ?? [])];
  const restsOn = Object.fromEntries(paths.map((path) => [path, getFileVersion(files.get(path))]));
  const needsNoReview = !goal.spec.request.skipReview || !hasModelWorked(writer);
  const omissions =
    needsNoReview && hasModelWorked(writer) ? describeOmissions(await readDiff(workspaceConfig, start, tree)) : [];
  const value: CachedFix = {
    text: textBeyondChecks(run),
    tree,
    changes,
    restsOn,
    needsNoReview,
    omissions,
    ...(!sources && { start }),
  };

  const situation = await fingerprintProblem(run, start);
  const { inputTokens, outputTokens, costUsd } = sumGoalSpending(store, goal.id);
  const key = createCacheKey(situation, value);
  caches.offer({ layer: "learned", key, situation, tokens: inputTokens + outputTokens, costUsd, value }, "result");
}

function hasOutsideEffect(event: LoggedEvent): boolean {
  if (event.type !== "tool.decided" || event.verdict === "deny") return false;
  const isInside = event.risk === "read_only" || event.risk === "internal_draft";
  return event.verdict === "ask" || !isInside || !BUILT_IN_TOOLS.includes(event.tool);
}

/**
 * Returns the files that the change may depend on, or undefined if it may depend on any, as after a search. When a goal
 * asks for more than its checks verify, a change to one of these files could make a replay wrong although it passes.
 */
function findFilesRead(run: GoalRun, events: LoggedEvent[]): string[] | undefined {
  if (textBeyondChecks(run) === null) return [];

  const calls = events.flatMap((event) => (event.type === "tool.started" ? event : []));
  const isCheck = (command: unknown) => run.context.checks.some((check) => check.command === command);
  const hasSearched = calls.some(
    ({ tool, args }) =>
      tool === "search" ||
      tool === "rewrite" ||
      tool === "list_files" ||
      (tool === "run_command" && !isCheck(args.command)),
  );
  if (hasSearched) return undefined;
  return findMentionedPaths([run.goal.text, ...calls.map(({ args }) => args.path)].join("\n"), run.context.files.paths);
}
