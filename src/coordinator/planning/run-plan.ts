import type { Subtask, SubtaskStart } from "../../attempt/checkpoint-table.ts";
import type { ExecutorResult } from "../../attempt/executors/executor.ts";
import type { AttemptSpec } from "../../attempt/spec.ts";
import { withFallbackTeams } from "../../attempt/teams/route.ts";
import { truncateMiddle } from "../../base/text.ts";
import { isMet } from "../../checks/check.ts";
import { explainFailure } from "../../checks/explain.ts";
import { Halt, isRealFailure } from "../../state/queue/ending.ts";
import type { SubtaskState } from "../../state/queue/result.ts";
import { mergeOnto } from "../../workspace/git/merge.ts";
import { saveBestWork, saveUnfinishedCommit } from "../attempts/best-work.ts";
import { applyKnownRules } from "../learning/rules.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { runGraph } from "./graph.ts";
import { chooseErrorToReport } from "./plan-errors.ts";
import { splitRemainingFindings } from "./split-findings.ts";
import { summariseReports } from "./summarise-reports.ts";

/** Runs attempts on one subtask until one is accepted. */
export type SolveSubtask = (run: GoalRun) => Promise<{ work: ExecutorResult }>;

const MAX_REPORT_LENGTH = 1200;
const MAX_ANSWER_LENGTH = 8000;

/** Runs a plan's subtasks in parallel as they become ready, merges their work one at a time, and returns the result. */
export async function runPlan(
  run: GoalRun,
  spec: AttemptSpec,
  subtasks: Subtask[],
  solve: SolveSubtask,
): Promise<ExecutorResult> {
  const { goal, context, ports, writer } = run;
  const plan = [...subtasks];
  const log = ports.checkpoints(`subtasks-${spec.number}`);
  const listStarts = (id: string) => log.steps.filter((step) => "began" in step).filter(({ began }) => began === id);
  const listMerges = () => log.steps.filter((step) => "merged" in step);
  const findMerge = (id: string) => listMerges().find(({ merged }) => merged === id);
  const mergedTree = () => listMerges().at(-1)?.tree ?? spec.from;
  const formatReport = ({ id, title }: Subtask) => `${title}: ${findMerge(id)?.report}`;

  const statuses = new Map<string, SubtaskState["status"]>();
  function saveStatuses(): void {
    // The goal's result lists only the top-level plan.
    if (spec.subtask) return;
    const states = plan.map(({ id, title, team, dependsOn }) => {
      const status = statuses.get(id) ?? (findMerge(id) ? "done" : "queued");
      return { id, title, team, dependsOn, status };
    });
    writer.updateResult({ subtasks: states });
  }
  function setSubtaskStatus(id: string, status: SubtaskState["status"]): void {
    statuses.set(id, status);
    saveStatuses();
  }

  function startSubtask(id: string, feedback: string): SubtaskStart {
    const start = { began: id, turn: listStarts(id).length, base: mergedTree(), feedback };
    // Each restart should follow another subtask's merge. With more restarts than subtasks, the cause lies elsewhere.
    if (start.turn > plan.length) throw new Halt({ status: "failed", reason: "attempts", message: feedback });
    log.add(start);
    return start;
  }

  let lastMerge: Promise<unknown> = Promise.resolve();
  async function runSubtask(subtask: Subtask): Promise<void> {
    const { id, title, dependsOn } = subtask;
    const reports = plan.filter((other) => dependsOn.includes(other.id)).map(formatReport);
    let start = listStarts(id).at(-1) ?? startSubtask(id, "");

    while (!findMerge(id)) {
      setSubtaskStatus(id, "running");
      const solving = solve(createSubtaskRun(run, subtask, { attempt: spec.number, start, reports }));
      const work = subtask.kind === "cause" ? await keepIfUsable(solving, start.base) : (await solving).work;

      const merging = lastMerge.then(() => mergeSubtask(subtask, start.base, work));
      lastMerge = merging.catch(() => {});
      const feedback = await merging;
      if (feedback) {
        writer.record({ type: "warning", message: `"${title}" is redone on the merged files.` });
        start = startSubtask(id, feedback);
      }
    }
    setSubtaskStatus(id, "done");
  }

  /** A cause is only a guess. If it cannot be fixed, or its fix stops the compiler, the groups still get their turn. */
  async function keepIfUsable(solving: ReturnType<SolveSubtask>, base: string): Promise<ExecutorResult> {
    const unchanged: ExecutorResult = { tree: base, report: "Nothing was changed.", ending: "finished" };
    const { work } = await solving.catch((error: unknown) => {
      if (error instanceof Halt && isRealFailure(error.ending)) return { work: unchanged };
      throw error;
    });
    for (const check of spec.checks.filter(({ role }) => role === "until"))
      if ((await ports.check(check, work.tree)).stoppedEarly) return unchanged;
    return work;
  }

  /** Merges a subtask's work. If it conflicts or fails a check once merged, returns the feedback for doing it again. */
  async function mergeSubtask(subtask: Subtask, base: string, work: ExecutorResult): Promise<string | undefined> {
    const result = await mergeOnto(context.workspaceConfig.repository, { from: base, to: work.tree }, mergedTree());
    if ("conflicts" in result)
      return `Others changed ${result.conflicts.join(", ")} at the same time. Your earlier changes are gone; make them again on the files as they are now.`;

    // A subtask may replace the work that it depends on. It must not break a subtask that ran beside it.
    const ancestors = findAncestors(subtask, plan);
    const siblings = plan.filter((other) => findMerge(other.id) && !ancestors.has(other.id));
    // Fixing types in one group often reveals errors in another. Those are cheaper to fix at the end than by redoing it.
    for (const check of subtask.kind ? [] : [subtask, ...siblings].flatMap(({ checks }) => checks)) {
      const after = await ports.check(check, result.tree);
      if (!isMet(check, after))
        return `Together with the others' work, your earlier changes failed, and they are gone. ${explainFailure(check, after)}`;
    }

    const { notes = [], notesRead, commands } = work;
    const report = truncateMiddle(work.report, spec.team.readOnly ? MAX_ANSWER_LENGTH : MAX_REPORT_LENGTH);
    log.add({ merged: subtask.id, tree: result.tree, report, notes, notesRead, commands });
    if (!spec.subtask) await saveUnfinishedCommit(run, result.tree);
    return undefined;
  }

  async function runSubtasks(): Promise<void> {
    saveStatuses();
    const errors = await runGraph(plan, goal.spec.settings.concurrency, (subtask) =>
      runSubtask(subtask).catch((error: unknown) => {
        if (!ports.deadline.aborted)
          setSubtaskStatus(subtask.id, error instanceof Halt ? error.ending.status : "failed");
        throw error;
      }),
    );
    if (!errors.size) return;
    if (!ports.deadline.aborted && mergedTree() !== spec.from) await saveBestWork(run, mergedTree());
    throw chooseErrorToReport(plan, errors, plan.filter(({ id }) => findMerge(id)).length);
  }

  await runSubtasks();
  const stages = ports.checkpoints(`plan-${spec.number}`);
  while (["cause", "sample"].includes(stages.steps.at(-1)?.[0]?.kind ?? "")) {
    const tree = spec.hasEditHooks ? mergedTree() : await applyKnownRules(run, mergedTree());
    const haveRulesHelped = tree !== mergedTree();
    if (haveRulesHelped) {
      log.add({ merged: "rules", tree, report: "", notes: [] });
      await saveUnfinishedCommit(run, tree);
    }
    // A sample runs alone, so another is worth the wait only if the last one taught a rule.
    const maySample = haveRulesHelped || plan.every(({ kind }) => kind === "cause");
    const next = await splitRemainingFindings(spec, ports, tree, { earlier: plan, maySample });
    stages.add(next);
    plan.push(...next);
    await runSubtasks();
  }

  const merges = listMerges();
  return {
    tree: mergedTree(),
    report: await summariseReports(run, spec, plan.map(formatReport)),
    notes: [...new Set(merges.flatMap(({ notes }) => notes))],
    commands: merges.flatMap(({ commands = [] }) => commands),
    notesRead: Math.max(0, ...merges.map(({ notesRead = 0 }) => notesRead)),
    ending: "finished",
  };
}

function findAncestors({ dependsOn }: Subtask, plan: Subtask[]): Set<string> {
  const ancestors = new Set(dependsOn);
  for (const id of ancestors)
    for (const parent of plan.find((other) => other.id === id)?.dependsOn ?? []) ancestors.add(parent);
  return ancestors;
}

/** Narrows a run to one subtask, which has its own team, checks and checkpoints. */
function createSubtaskRun(
  run: GoalRun,
  { id, title, instructions, checks, kind, team: teamName }: Subtask,
  { attempt, start, reports }: { attempt: number; start: SubtaskStart; reports: string[] },
): GoalRun {
  const { scope: parent, ports, writer } = run;
  const { base, turn, feedback } = start;
  const team = ports.teams.find(({ name, readOnly }) => name === teamName && (readOnly || !parent.teams[0]?.readOnly));
  const scope = {
    key: `${parent.key}${attempt}.${id}.${turn}/`,
    depth: parent.depth + 1,
    teams: team ? withFallbackTeams(team, ports.teams) : parent.teams,
    from: base,
    feedback,
    subtask: {
      id: parent.subtask ? `${parent.subtask.id}.${id}` : id,
      title,
      instructions,
      checks,
      isOptional: kind === "cause",
      reports,
      base,
    },
  };
  return { ...run, scope, ports: { ...ports, checkpoints: writer.checkpointsUnder(scope.key) } };
}
