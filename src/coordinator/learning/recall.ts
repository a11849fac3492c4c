import { createRememberTool } from "../../agent/tools/remember.ts";
import { type AttemptSpec, isModelExecutor } from "../../attempt/executors/executor.ts";
import { digest } from "../../base/paths.ts";
import { isUserOwned } from "../../state/memory/experiments.ts";
import { recordExposure, recordExposureOutcome } from "../../state/memory/exposures.ts";
import { recallLearnings } from "../../state/memory/recall.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { collectAimedFindings, findMentionedPaths, type Judged } from "../reuse/fingerprint.ts";
import type { CheckContext } from "../setup/check-context.ts";
import type { GoalRun } from "../setup/goal-run.ts";

const MAX_TRIGGERS = 50;

/** The error codes and commands of what is wrong in a tree, and the files that it is wrong in. */
export async function collectTriggers(run: Judged, tree: string): Promise<{ signs: string[]; paths: string[] }> {
  const found = await collectAimedFindings(run, tree);
  const problems = found.flatMap((each) => each.problems);
  const codes = problems.map(({ code }) => code).filter((code) => !["", "failed", "error"].includes(code));
  return {
    signs: [...new Set([...found.map(({ check }) => check.command), ...codes])].slice(0, MAX_TRIGGERS),
    paths: [...new Set(problems.flatMap(({ file }) => file ?? []))].slice(0, MAX_TRIGGERS),
  };
}

/** What memory is asked about a piece of work. */
export async function buildRecallQuery(
  run: Judged & Pick<CheckContext, "files">,
  spec: Pick<AttemptSpec, "text" | "part" | "from" | "request" | "checks">,
) {
  const text = [spec.text, spec.part?.title, spec.part?.instructions].filter(Boolean).join("\n");
  const { signs, paths } = await collectTriggers(run, spec.from);
  const triggers = [...signs, ...paths, ...findMentionedPaths(text, run.files.paths).slice(0, MAX_TRIGGERS)];
  const tags = [...spec.request.tags, ...spec.checks.filter(({ role }) => role !== "watched").map(({ kind }) => kind)];
  return { text, tags, triggers };
}

/** Drawn from the goal's identity, so that it holds across restarts and owes nothing to what the goal is about. */
const isInControlGroup = ({ id, createdAt, spec }: Goal) =>
  Number.parseInt(digest(`${id} ${createdAt}`).slice(0, 8), 16) / 2 ** 32 < spec.settings.memory.holdout;

/** The learnings that an attempt is shown. One that is resumed gets the same. */
export async function recallForAttempt(run: GoalRun, spec: AttemptSpec, attempt: string): Promise<string[]> {
  const { goal, store, ports, records } = run;
  if (!isModelExecutor(spec, ports)) return [];
  if (!spec.request.memory) {
    records.updateResult({ memory: "off" });
    return [];
  }

  const shown = ports.checkpoints<string[]>(`recalled-${spec.number}`);
  if (shown.steps[0]) return shown.steps[0];

  const query = { project: goal.project, team: spec.team.name, ...(await buildRecallQuery(run, spec)) };
  const found = recallLearnings(store, query, goal.spec.settings.memory.tokens);

  // The control goes without what goals taught. What the user wrote or pinned reaches both arms.
  const fromUser = found.filter(({ id }) => isUserOwned(store, id));
  const learnings = isInControlGroup(goal) ? fromUser : found;
  const learningIds = learnings.map(({ id }) => id);
  const texts = learnings.map((learning) => learning.text);
  records.write(() => {
    // A goal that would be shown the same in either arm joins neither, since it would hide any difference.
    if (found.length > fromUser.length) records.updateResult({ memory: isInControlGroup(goal) ? "control" : "on" });
    if (learnings.length) {
      recordExposure(store, goal.id, attempt, learningIds);
      ports.record({ type: "memory.recalled", attempt: spec.number, subtask: spec.part?.id, learningIds });
    }
    shown.add(texts);
  });
  return texts;
}

export function recordRecallOutcome(
  { store, goal }: GoalRun,
  spec: AttemptSpec,
  attempt: string,
  isAccepted: boolean,
): void {
  if (spec.learnings.length) recordExposureOutcome(store, goal.id, attempt, isAccepted);
}

/** What workers ask to have remembered waits here until the goal's end shows whether it can be believed. */
const openRemembered = ({ records }: GoalRun) =>
  records.checkpoints<{ attempt: string; text: string } | { cheated: string }>("remembered");

export function distrustRemembered(run: GoalRun, attempt: string): void {
  openRemembered(run).add({ cheated: attempt });
}

export function listTrustedRemembered(run: GoalRun): string[] {
  const { steps } = openRemembered(run);
  const hasCheated = (attempt: string) =>
    steps.some((step) => "cheated" in step && `${attempt}.`.startsWith(`${step.cheated}.`));
  return [...new Set(steps.flatMap((step) => ("text" in step && !hasCheated(step.attempt) ? step.text : [])))];
}

export function withRemember(run: GoalRun, attempt: string): GoalRun["ports"] {
  const { ports } = run;
  if (!run.goal.spec.request.memory) return ports;

  const tool = createRememberTool((text) => openRemembered(run).add({ attempt, text: ports.redact(text) }));
  return { ...ports, tools: async () => [...(await ports.tools()), tool] };
}
