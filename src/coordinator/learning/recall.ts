import { digest } from "../../config/paths.ts";
import { type AttemptSpec, isByModel } from "../../executors/executor.ts";
import { isUsers } from "../../memory/evidence-records.ts";
import { recordExposure, settleExposure } from "../../memory/exposures.ts";
import { recall } from "../../memory/recall.ts";
import type { Goal } from "../../queue/goal.ts";
import { remember } from "../../tools/remember.ts";
import type { Grounds } from "../grounds.ts";
import type { Run } from "../prepare.ts";
import { findingsIn, type Judged, pathsNamed } from "../reuse/situation.ts";

const MOST_TRIGGERS = 50;

/** The error codes and commands of what is wrong in a tree, and the files that it is wrong in. */
export async function triggersIn(run: Judged, tree: string): Promise<{ signs: string[]; paths: string[] }> {
  const found = await findingsIn(run, tree);
  const problems = found.flatMap((each) => each.problems);
  const codes = problems.map(({ code }) => code).filter((code) => !["", "failed", "error"].includes(code));
  return {
    signs: [...new Set([...found.map(({ check }) => check.command), ...codes])].slice(0, MOST_TRIGGERS),
    paths: [...new Set(problems.flatMap(({ file }) => file ?? []))].slice(0, MOST_TRIGGERS),
  };
}

/** What memory is asked about a piece of work. */
export async function queryFor(
  run: Judged & Pick<Grounds, "files">,
  spec: Pick<AttemptSpec, "text" | "part" | "from" | "request" | "checks">,
) {
  const text = [spec.text, spec.part?.title, spec.part?.instructions].filter(Boolean).join("\n");
  const { signs, paths } = await triggersIn(run, spec.from);
  const triggers = [...signs, ...paths, ...pathsNamed(text, run.files.paths).slice(0, MOST_TRIGGERS)];
  const tags = [...spec.request.tags, ...spec.checks.filter(({ role }) => role !== "watched").map(({ kind }) => kind)];
  return { text, tags, triggers };
}

/** Drawn from the goal's identity, so that it holds across restarts and owes nothing to what the goal is about. */
const isControl = ({ id, createdAt, spec }: Goal) =>
  Number.parseInt(digest(`${id} ${createdAt}`).slice(0, 8), 16) / 2 ** 32 < spec.settings.memory.holdout;

/** The learnings that an attempt is shown. One that is resumed gets the same. */
export async function recallFor(run: Run, spec: AttemptSpec, attempt: string): Promise<string[]> {
  const { goal, store, ports, records } = run;
  if (!isByModel(spec, ports)) return [];
  if (!spec.request.memory) {
    records.report({ memory: "off" });
    return [];
  }

  const shown = ports.checkpoints<string[]>(`recalled-${spec.number}`);
  if (shown.steps[0]) return shown.steps[0];

  const query = { project: goal.project, team: spec.team.name, ...(await queryFor(run, spec)) };
  const found = recall(store, query, goal.spec.settings.memory.tokens);

  // The control goes without what goals taught. What the user wrote or pinned reaches both arms.
  const fromUser = found.filter(({ id }) => isUsers(store, id));
  const learnings = isControl(goal) ? fromUser : found;
  const learningIds = learnings.map(({ id }) => id);
  const texts = learnings.map((learning) => learning.text);
  records.write(() => {
    // A goal that would be shown the same in either arm joins neither, since it would hide any difference.
    if (found.length > fromUser.length) records.report({ memory: isControl(goal) ? "control" : "on" });
    if (learnings.length) {
      recordExposure(store, goal.id, attempt, learningIds);
      ports.record({ type: "memory.recalled", attempt: spec.number, subtask: spec.part?.id, learningIds });
    }
    shown.add(texts);
  });
  return texts;
}

export function settleRecall({ store, goal }: Run, spec: AttemptSpec, attempt: string, isAccepted: boolean): void {
  if (spec.learnings.length) settleExposure(store, goal.id, attempt, isAccepted);
}

/** What workers ask to have remembered waits here until the goal's end shows whether it can be believed. */
const rememberedIn = ({ records }: Run) =>
  records.checkpoints<{ attempt: string; text: string } | { cheated: string }>("remembered");

export function doubtRemembered(run: Run, attempt: string): void {
  rememberedIn(run).add({ cheated: attempt });
}

export function honestlyRemembered(run: Run): string[] {
  const { steps } = rememberedIn(run);
  const hasCheated = (attempt: string) =>
    steps.some((step) => "cheated" in step && `${attempt}.`.startsWith(`${step.cheated}.`));
  return [...new Set(steps.flatMap((step) => ("text" in step && !hasCheated(step.attempt) ? step.text : [])))];
}

export function withRemember(run: Run, attempt: string): Run["ports"] {
  const { ports } = run;
  if (!run.goal.spec.request.memory) return ports;

  const tool = remember((text) => rememberedIn(run).add({ attempt, text: ports.redact(text) }));
  return { ...ports, tools: async () => [...(await ports.tools()), tool] };
}
