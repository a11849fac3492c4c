import { counted } from "../../config/units.ts";
import { type Applied, applyGoal, undoGoal } from "../../operations/apply.ts";
import type { OwnCheck } from "../../operations/check.ts";
import { parseGoalOptions } from "../../operations/options.ts";
import { viewOf } from "../../operations/view.ts";
import { describeReceipt } from "../../queue/receipt.ts";
import type { Door } from "../door.ts";
import { withProgress } from "../interruptible.ts";
import { type Colours, indented, plain } from "../terminal.ts";

function print(
  { caller, answer }: Door,
  { goal, files, verified }: Applied,
  headline: string,
  next: string,
): Promise<void> {
  const shown = [...files.slice(0, 20), ...(files.length > 20 ? [`and ${files.length - 20} more`] : [])];
  const lines = [`${headline} ${counted(files.length, "file")}:`, ...shown.map((file) => `  ${file}`), next];
  const text = files.length ? plain(lines.join("\n")) : "Your files are that way already, so nothing was changed.";
  return answer({ ...viewOf(caller.store, goal), files, verified }, () => text);
}

export async function apply(door: Door, id: string, options: Parameters<typeof applyGoal>[2]): Promise<void> {
  const applied = await withProgress(door.caller, (caller) => applyGoal(caller, id, options));
  const checked = applied.verified ? "" : "The checks were skipped. ";
  await print(
    door,
    applied,
    `Applied goal ${applied.goal.id} to`,
    `${checked}Nothing is staged or committed. To take it back: goal undo ${applied.goal.id}`,
  );
}

export async function undo(door: Door, id: string): Promise<void> {
  const undone = await withProgress(door.caller, (caller) => undoGoal(caller, id));
  await print(door, undone, `Took goal ${undone.goal.id} out of`, `To put it back: goal apply ${undone.goal.id}`);
}

export async function discard({ caller, answer }: Door, id: string, why: string | undefined): Promise<void> {
  const { canTeach, discardGoal } = await import("../../operations/discard.ts");
  const goal = await discardGoal(caller, id, why);
  const lesson = why?.trim() && canTeach(goal) ? " To see what your reason changed in memory: goal learnings" : "";
  await answer(viewOf(caller.store, goal), () => `Discarded goal ${goal.id}.${lesson}`);
}

export async function check(
  door: Door,
  text: string | undefined,
  { base, ...flags }: { base?: string },
): Promise<void> {
  const { checkOwnChange } = await import("../../operations/check.ts");
  const result = await withProgress(door.caller, (caller) =>
    checkOwnChange(caller, { base, text }, parseGoalOptions(flags)),
  );
  await door.answer(result, () => renderOwnCheck(result, door.colours));
  process.exitCode = result.passed ? 0 : 1;
}

function renderOwnCheck(result: OwnCheck, { green, red }: Colours): string {
  const verdict = result.passed ? green(`Passed, ${result.evidence}`) : red("Failed");
  const problems = result.problems.flatMap(({ why, detail }) => [
    "",
    `${red("✗")} ${indented(plain(`${why}\n${detail}`.trim()), "  ")}`,
  ]);
  const receipt = [...describeReceipt(result), `Tree: ${result.tree}`].map((line) => `  ${plain(line)}`);
  return [
    `${verdict}: ${counted(result.files.length, "file")} changed since ${result.base.slice(0, 10)}`,
    ...receipt,
    ...problems,
  ].join("\n");
}
