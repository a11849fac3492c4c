import { spendingOf } from "../../budgets/spending.ts";
import { keyOf } from "../../cache/entries.ts";
import { type Fix, findFix, versionOf } from "../../cache/fixes.ts";
import { aimOf } from "../../checks/aim.ts";
import { isMet } from "../../checks/check.ts";
import { INSTRUCTION_FILES, isInstructionFile } from "../../executors/instructions.ts";
import { Halt } from "../../queue/ending.ts";
import { judge } from "../../teams/attempt.ts";
import { WORKER_TOOLS } from "../../tools/index.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import { readEvents } from "../../trace/log.ts";
import { describeOmissions, readDiff } from "../../validators/review/diff.ts";
import { GitError } from "../../workspace/git.ts";
import { type Accepted, hasModelWorked, specOf } from "../attempt.ts";
import { closeNotesIfRead } from "../notes.ts";
import type { Run } from "../prepare.ts";
import { firstProgress } from "../progress.ts";
import { pathsNamed, situationOf } from "./situation.ts";

const REPLAY = "replay";
const OWN_TOOLS = [...WORKER_TOOLS.map(({ name }) => name), "remember", "delegate", "submit_plan", "submit_review"];

/** The user's own command or executor is what they asked to have run, and a note is not in the goal's text. */
function isOrdinary({ goal, checks, task, ports }: Run): boolean {
  const { run, executor, plan } = goal.spec.request;
  const isOwnWay = run || executor || task.teams[0]?.executor || plan === "review";
  return !isOwnWay && !ports.notes().length && checks.some(({ role }) => role === "until");
}

/** Null for a goal that says no more than that its checks should pass. */
const textOf = ({ goal, files }: Run) => (aimOf(goal.text, files.paths) ? null : goal.text);

async function filesAtStart({ site, start }: Run) {
  return new Map((await site.repository.entries(start)).map((file) => [file.path, file]));
}

/** Replays a proven change whose findings have come again, and has it judged like any attempt. */
export async function replay(run: Run): Promise<Accepted | undefined> {
  const { caches, store, start, site, ports, task, goal } = run;
  const passedOver = ports.checkpoints<true>(REPLAY);
  if (!caches || !isOrdinary(run) || passedOver.steps.length) return undefined;

  const now = { situation: await situationOf(run, start), text: textOf(run), start, files: await filesAtStart(run) };
  const entry = findFix(store, now, caches.lifetimeMs);
  const hasModelWork = !entry?.value.needsNoReview;
  // With no model to review the stored change, the fixers may still reach the goal.
  const lacksReviewer = hasModelWork && !goal.spec.request.skipReview && !(goal.spec.reviewerModel ?? goal.spec.model);
  if (!entry || lacksReviewer) {
    caches.miss("learned");
    passedOver.add(true);
    return undefined;
  }

  caches.serve(entry, REPLAY);
  const notes = [`Replayed from goal ${entry.goalId}, and validated again.`];
  const tree = await site.repository
    .patch(start, entry.value.changes)
    .catch((error: unknown) => (error instanceof GitError ? start : Promise.reject(error)));
  const spec = { ...specOf(run, firstProgress(task, goal.spec.round)), hasModelWork, isReplay: true };
  const outcome = await judge(spec, { tree, report: "", notes, ending: "finished" }, ports);
  if ("accepted" in outcome && closeNotesIfRead(run, outcome.work)) {
    const notChecked = [...new Set([...outcome.accepted.notChecked, ...(entry.value.omissions ?? [])])];
    return { ...outcome, accepted: { ...outcome.accepted, notChecked }, earlier: [] };
  }
  const rejected = "rejected" in outcome ? outcome.rejected : undefined;
  // A cap says nothing against the change. Its review goes on once the cap is raised.
  if (rejected?.limit) throw new Halt(rejected.limit);

  run.records.write(() => {
    if (rejected) caches.reject(REPLAY);
    passedOver.add(true);
    run.records.report({ cache: { ...run.records.result().cache, learned: 0 } });
    ports.record({ type: "cache.rejected", why: rejected?.why ?? "you added a note, which a worker has to read" });
  });
  return undefined;
}

/** Stores an accepted change for replay, if an aimed check proved it and all of the work is in its files. */
export async function offerFix(run: Run, { work: { tree }, accepted }: Accepted): Promise<void> {
  const { caches, store, start, site, goal, ports } = run;
  if (!caches || !isOrdinary(run) || !accepted.proof.length) return;

  let isProven = false;
  for (const check of run.checks.filter(({ role }) => role === "until")) {
    const before = await ports.check(check, start);
    isProven ||= !before.passed && !isMet(check, before);
  }
  const events = readEvents(store, goal.id);
  if (!isProven || events.some(reachesOutside)) return;

  const [files, changes] = await Promise.all([filesAtStart(run), site.repository.changes(start, tree)]);
  const sources = sourcesOf(run, events);
  const instructions = [...INSTRUCTION_FILES, ...run.files.paths.filter(isInstructionFile)];
  const paths = [...changes.map(({ path }) => path), ...instructions, ...(sources ?? [])];
  const restsOn = Object.fromEntries(paths.map((path) => [path, versionOf(files.get(path))]));
  const needsNoReview = !goal.spec.request.skipReview || !hasModelWorked(run);
  const omissions = needsNoReview && hasModelWorked(run) ? describeOmissions(await readDiff(site, start, tree)) : [];
  const value: Fix = {
    text: textOf(run),
    tree,
    changes,
    restsOn,
    needsNoReview,
    omissions,
    ...(!sources && { start }),
  };

  const situation = await situationOf(run, start);
  const { inputTokens, outputTokens, costUsd } = spendingOf(store, goal.id);
  const key = keyOf(situation, value);
  caches.offer({ layer: "learned", key, situation, tokens: inputTokens + outputTokens, costUsd, value }, "result");
}

function reachesOutside(event: LoggedEvent): boolean {
  if (event.type !== "tool.decided" || event.verdict === "deny") return false;
  const isInside = event.risk === "read_only" || event.risk === "internal_draft";
  return event.verdict === "ask" || !isInside || !OWN_TOOLS.includes(event.tool);
}

/**
 * The files that the work was made from. Where the goal says more than its checks can tell, a change to one of them
 * would make the replay wrong with every check green. Undefined if any file could matter, as after a search.
 */
function sourcesOf(run: Run, events: LoggedEvent[]): string[] | undefined {
  if (textOf(run) === null) return [];

  const calls = events.flatMap((event) => (event.type === "tool.started" ? event : []));
  const isCheck = (command: unknown) => run.checks.some((check) => check.command === command);
  const looksAround = calls.some(
    ({ tool, args }) =>
      tool === "search" || tool === "list_files" || (tool === "run_command" && !isCheck(args.command)),
  );
  if (looksAround) return undefined;
  return pathsNamed([run.goal.text, ...calls.map(({ args }) => args.path)].join("\n"), run.files.paths);
}
