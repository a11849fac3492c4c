import { isModelExecutor } from "../../attempt/executors/executor.ts";
import type { AttemptSpec, SubtaskSpec } from "../../attempt/spec.ts";
import { digest } from "../../base/digest.ts";
import { findMentionedPaths } from "../../checks/mentioned-paths.ts";
import { isUserOwned } from "../../state/memory/experiments.ts";
import { recordExposure } from "../../state/memory/exposures.ts";
import { recallLearnings } from "../../state/memory/recall.ts";
import type { Goal } from "../../state/queue/goal.ts";
import { collectAimedProblems } from "../reuse/fingerprint.ts";
import type { CheckContext } from "../setup/check-context.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { learnFromCorrections } from "./corrections.ts";
import { digestEnvironment } from "./environment.ts";

const MAX_TRIGGERS = 50;
const MAX_FEEDBACK_LENGTH = 800;

export const mayLearn = ({ spec }: Goal) => spec.request.memory && (spec.trial?.learns ?? true);

/**
 * Describes what fails in a tree. `symptoms` are the check commands and error codes, and `paths` the files with
 * findings.
 */
export async function collectTriggers(
  context: CheckContext,
  tree: string,
  subtask?: SubtaskSpec,
): Promise<{ symptoms: string[]; paths: string[] }> {
  const found = await collectAimedProblems(context, tree, subtask);
  const problems = found.flatMap((each) => each.problems);
  const codes = problems.map(({ code }) => code).filter((code) => !["", "failed", "error"].includes(code));
  return {
    symptoms: [...new Set([...found.map(({ check }) => check.command), ...codes])].slice(0, MAX_TRIGGERS),
    paths: [...new Set(problems.flatMap(({ file }) => file ?? []))].slice(0, MAX_TRIGGERS),
  };
}

/** Builds the query that finds the learnings for a piece of work. */
export async function buildRecallQuery(
  context: CheckContext,
  spec: Pick<AttemptSpec, "text" | "subtask" | "from" | "request" | "checks"> & { feedback?: string },
) {
  const text = [spec.text, spec.subtask?.title, spec.subtask?.instructions].filter(Boolean).join("\n");
  const { symptoms, paths } = await collectTriggers(context, spec.from, spec.subtask);
  const commands = spec.checks.map(({ command }) => command);
  // What the last rejection names comes first, because only the start of the list is searched.
  const failure = spec.feedback?.slice(0, MAX_FEEDBACK_LENGTH) ?? "";
  const triggers = [
    failure,
    ...symptoms,
    ...commands,
    ...paths,
    ...findMentionedPaths(text, context.files.paths).slice(0, MAX_TRIGGERS),
  ];
  const tags = [...spec.request.tags, ...spec.checks.filter(({ role }) => role !== "watched").map(({ kind }) => kind)];
  return { text, tags, triggers };
}

/**
 * The draw uses a hash of the goal's identity, so it is stable across restarts and independent of the goal's subject.
 */
export const isInControlGroup = ({ id, createdAt, spec }: Goal) =>
  Number.parseInt(digest(`${id} ${createdAt}`, 8), 16) / 2 ** 32 < spec.settings.memory.holdout;

/** Chooses the learnings that an attempt is shown. They are saved, so a resumed attempt gets the same ones. */
export async function recallForAttempt(run: GoalRun, spec: AttemptSpec, attempt: string): Promise<string[]> {
  const { goal, store, ports, writer } = run;
  if (!isModelExecutor(spec, ports)) return [];
  if (!spec.request.memory) {
    writer.updateResult({ memory: "off" });
    return [];
  }

  const shown = ports.checkpoints(`recalled-${spec.number}`);
  if (shown.steps[0]) return shown.steps[0];

  await learnFromCorrections(run);
  const environment = await digestEnvironment(run);
  const query = {
    project: goal.project,
    team: spec.team.name,
    environment,
    ...(await buildRecallQuery(run.context, spec)),
  };
  const found = recallLearnings(store, query, goal.spec.settings.memory.tokens);

  // The control group gets no learnings from earlier goals. Both groups get those that the user wrote or pinned.
  const fromUser = found.filter(({ id }) => isUserOwned(store, id));
  const learnings = isInControlGroup(goal) ? fromUser : found;
  const learningIds = learnings.map(({ id }) => id);
  const texts = learnings.map((learning) => learning.text);
  writer.write(() => {
    // A goal that would see the same learnings in both groups joins neither, because it would dilute the comparison.
    if (found.length > fromUser.length) writer.updateResult({ memory: isInControlGroup(goal) ? "control" : "on" });
    if (learnings.length) {
      recordExposure(store, goal.id, attempt, learningIds);
      ports.record({ type: "memory.recalled", attempt: spec.number, subtask: spec.subtask?.id, learningIds });
    }
    shown.add(texts);
  });
  return texts;
}
