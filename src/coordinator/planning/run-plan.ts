import type { AttemptSpec, ExecutorResult } from "../../attempt/executors/executor.ts";
import type { AttemptOutcome } from "../../attempt/teams/attempt.ts";
import { withFallbackTeams } from "../../attempt/teams/route.ts";
import { errorMessage } from "../../base/errors.ts";
import { truncateMiddle } from "../../base/text.ts";
import { isMet } from "../../checks/check.ts";
import { explainFailure } from "../../checks/explain.ts";
import { ModelError } from "../../models/model.ts";
import { Halt } from "../../state/queue/ending.ts";
import type { Receipt, SubtaskState } from "../../state/queue/result.ts";
import { mergeOnto } from "../../workspace/git/merge.ts";
import { saveBestWork, saveUnfinishedCommit } from "../attempts/progress.ts";
import type { GoalRun } from "../setup/goal-run.ts";
import { runGraph } from "./graph.ts";
import type { Subtask } from "./plan.ts";

/** One thing that happened to a plan, as a checkpoint. A subtask's `turn` goes up each time that it is redone. */
type PlanStep =
  | { began: string; turn: number; base: string; feedback: string }
  | { merged: string; tree: string; report: string; notes: string[]; notesRead?: number };

export type SolveSubtask = (run: GoalRun) => Promise<AttemptOutcome & { earlier: Receipt["rejected"] }>;

const MAX_REPORT_LENGTH = 1200;

/** Works through a plan, ready subtasks side by side, and gives the merged whole. The coordinator edits no file. */
export async function runPlan(
  run: GoalRun,
  spec: AttemptSpec,
  plan: Subtask[],
  solve: SolveSubtask,
): Promise<ExecutorResult> {
  const log = run.ports.checkpoints<PlanStep>(`subtasks-${spec.number}`);
  const merges = () => log.steps.flatMap((step) => ("merged" in step ? step : []));
  const mergeOf = (id: string) => merges().find(({ merged }) => merged === id);
  const head = () => merges().at(-1)?.tree ?? spec.from;

  const states = new Map<string, SubtaskState["status"]>(plan.map(({ id }) => [id, mergeOf(id) ? "done" : "queued"]));
  const show = (id?: string, status?: SubtaskState["status"]) => {
    if (id && status) states.set(id, status);
    // The plan of a subtask that was split is part of that subtask.
    if (spec.part) return;
    run.records.updateResult({
      subtasks: plan.map(({ id, title, team, dependsOn }) => ({
        id,
        title,
        team,
        dependsOn,
        status: states.get(id) ?? "queued",
      })),
    });
  };

  let merging = Promise.resolve("");
  async function work(subtask: Subtask): Promise<void> {
    const { id, title, dependsOn } = subtask;
    const reports = plan
      .filter((other) => dependsOn.includes(other.id))
      .map((other) => `${other.title}: ${mergeOf(other.id)?.report}`);
    let start = log.steps.flatMap((step) => ("began" in step && step.began === id ? step : [])).at(-1);

    for (let feedback = ""; !mergeOf(id); start = undefined) {
      const turn = log.steps.filter((step) => "began" in step && step.began === id).length;
      // Each redo follows another subtask's merge, so more than this cannot be down to the others.
      if (!start && turn > plan.length) throw new Halt({ status: "failed", reason: "attempts", message: feedback });
      if (!start) log.add({ began: id, turn, base: head(), feedback });
      const began = start ?? { turn, base: head(), feedback };

      show(id, "running");
      const { work } = await solve(
        createSubtaskRun(run, subtask, { ...began, reports, key: `${spec.number}.${id}.${began.turn}` }),
      );
      const turnToMerge = merging.then(() => merge(subtask, began.base, work));
      merging = turnToMerge.catch(() => "");
      feedback = await turnToMerge;
      if (feedback) run.ports.record({ type: "warning", message: `"${title}" is redone on the merged files.` });
    }
    show(id, "done");
  }

  /** Gives what has to be redone, or nothing once the work is in. */
  async function merge(subtask: Subtask, base: string, work: ExecutorResult): Promise<string> {
    const { id } = subtask;
    const result = await mergeOnto(run.workspaceConfig.repository, { from: base, to: work.tree }, head());
    if ("conflicts" in result)
      return `Others changed ${result.conflicts.join(", ")} at the same time. Your earlier changes are gone; make them again on the files as they are now.`;

    // It may supersede what it builds on, but must not undo a subtask that ran beside it.
    const earlier = findAncestors(subtask, plan);
    const siblings = plan.filter((other) => mergeOf(other.id) && !earlier.has(other.id));
    for (const check of [subtask, ...siblings].flatMap(({ checks }) => checks)) {
      const after = await run.ports.check(check, result.tree);
      if (!isMet(check, after))
        return `Together with the others' work, your earlier changes failed, and they are gone. ${explainFailure(check, after)}`;
    }
    const { notes = [], notesRead } = work;
    log.add({
      merged: id,
      tree: result.tree,
      report: truncateMiddle(work.report, MAX_REPORT_LENGTH),
      notes,
      notesRead,
    });
    if (!spec.part) await saveUnfinishedCommit(run, result.tree);
    return "";
  }

  show();
  const errors = await runGraph(plan, run.goal.spec.settings.concurrency, (subtask) =>
    work(subtask).catch((error: unknown) => {
      if (!run.ports.deadline.aborted) show(subtask.id, error instanceof Halt ? error.ending.status : "failed");
      throw error;
    }),
  );
  if (errors.size) {
    if (!run.ports.deadline.aborted && head() !== spec.from) await saveBestWork(run, head());
    throw chooseErrorToReport(plan, errors, merges().length);
  }

  const report = plan.map(({ id, title }) => `${title}: ${mergeOf(id)?.report}`).join("\n");
  const notes = [...new Set(merges().flatMap(({ notes }) => notes))];
  const notesRead = Math.max(0, ...merges().map(({ notesRead = 0 }) => notesRead));
  return { tree: head(), report, notes, notesRead, ending: "finished" };
}

function findAncestors({ dependsOn }: Subtask, plan: Subtask[]): Set<string> {
  const found = new Set(dependsOn);
  for (const id of found)
    for (const parent of plan.find((other) => other.id === id)?.dependsOn ?? []) found.add(parent);
  return found;
}

/** The run as one subtask sees it: its own team, checks and checkpoints. */
function createSubtaskRun(
  run: GoalRun,
  subtask: Subtask,
  at: { key: string; base: string; feedback: string; reports: string[] },
): GoalRun {
  const { id, title, instructions, checks } = subtask;
  const { ports } = run;
  const team = ports.teams.find(({ name }) => name === subtask.team);
  const key = `${run.task.key}${at.key}/`;

  return {
    ...run,
    part: {
      id: run.part ? `${run.part.id}.${id}` : id,
      title,
      instructions,
      checks,
      reports: at.reports,
      base: at.base,
    },
    task: {
      key,
      from: at.base,
      feedback: at.feedback,
      teams: team ? withFallbackTeams(team, ports.teams) : run.task.teams,
      depth: run.task.depth + 1,
    },
    ports: { ...ports, checkpoints: (name) => ports.checkpoints(`${at.key}/${name}`) },
  };
}

/** What the goal stops with. A fault comes first, then what a person or time can mend, and a failure last. */
function chooseErrorToReport(plan: Subtask[], errors: Map<string, unknown>, done: number): unknown {
  const rank = (error: unknown) => {
    if (error instanceof Halt) return ["blocked", "queued", "failed"].indexOf(error.ending.status);
    return error instanceof ModelError ? -1 : -2;
  };
  const [first] = [...errors.values()].sort((a, b) => rank(a) - rank(b));
  if (first instanceof Halt && first.ending.reason === "question") {
    // One answer goes to all of them, so the user has to see every question.
    const asking = [...errors.values()].filter((error) => error instanceof Halt && error.ending.reason === "question");
    return new Halt({
      ...first.ending,
      message: [...new Set(asking.flatMap((error) => errorMessage(error).split("\n")).reverse())].reverse().join("\n"),
    });
  }
  if (!(first instanceof Halt) || (first.ending.reason !== "attempts" && first.ending.reason !== "refused"))
    return first;

  const failures = plan.flatMap(({ id, title }) => (errors.has(id) ? `${title}: ${errorMessage(errors.get(id))}` : []));
  return new Halt({
    ...first.ending,
    message: [`${done} of ${plan.length} subtasks are done, and their work is kept.`, ...failures].join("\n"),
  });
}
