import { formatCount } from "../../../base/units.ts";
import { parseGoalOptions } from "../../../operations/goals/options.ts";
import type { OwnCheckResult } from "../../../operations/project/check.ts";
import { type ApplyOptions, type ApplyResult, applyGoal, undoGoal } from "../../../operations/results/apply.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import { describeReceipt } from "../../../state/queue/receipt.ts";
import type { CommandContext } from "../context.ts";
import { withProgress } from "../interruptible.ts";
import { type Colours, indent, sanitise } from "../terminal.ts";

function printApplyResult(
  { app, print }: CommandContext,
  { goal, files, verified }: ApplyResult,
  headline: string,
  next: string,
): Promise<void> {
  const shown = [...files.slice(0, 20), ...(files.length > 20 ? [`and ${files.length - 20} more`] : [])];
  const lines = [`${headline} ${formatCount(files.length, "file")}:`, ...shown.map((file) => `  ${file}`), next];
  const text = files.length ? sanitise(lines.join("\n")) : "Your files are that way already, so nothing was changed.";
  return print({ ...toGoalView(app.store, goal), files, verified }, () => text);
}

export async function apply(context: CommandContext, id: string, options: ApplyOptions): Promise<void> {
  const applied = await withProgress(context.caller, (caller) => applyGoal(context.app, caller, id, options));
  const checked = applied.verified ? "" : "The checks were skipped. ";
  await printApplyResult(
    context,
    applied,
    `Applied goal ${applied.goal.id} to`,
    `${checked}Nothing is staged or committed. To take it back: goal undo ${applied.goal.id}`,
  );
}

export async function undo(context: CommandContext, id: string): Promise<void> {
  const undone = await withProgress(context.caller, (caller) => undoGoal(context.app, caller, id));
  await printApplyResult(
    context,
    undone,
    `Took goal ${undone.goal.id} out of`,
    `To put it back: goal apply ${undone.goal.id}`,
  );
}

export async function discard(
  { app, caller, print }: CommandContext,
  id: string,
  why: string | undefined,
): Promise<void> {
  const { canLearnFromDiscard, discardGoal } = await import("../../../operations/results/discard.ts");
  const goal = await discardGoal(app, caller, id, why);
  const lesson =
    why?.trim() && canLearnFromDiscard(goal)
      ? " goald learns from your reason. To see what, in a moment: goal learnings"
      : "";
  await print(toGoalView(app.store, goal), () => `Discarded goal ${goal.id}.${lesson}`);
}

export async function check(
  context: CommandContext,
  text: string | undefined,
  { base, ...flags }: { base?: string },
): Promise<void> {
  const { checkOwnChange } = await import("../../../operations/project/check.ts");
  const result = await withProgress(context.caller, (caller) =>
    checkOwnChange(context.app, caller, { base, text }, parseGoalOptions(flags)),
  );
  await context.print(result, () => renderOwnCheck(result, context.colours));
  process.exitCode = result.passed ? 0 : 1;
}

function renderOwnCheck(result: OwnCheckResult, { green, red }: Colours): string {
  const verdict = result.passed ? green(`Passed, ${result.evidence}`) : red("Failed");
  const problems = result.problems.flatMap(({ why, detail }) => [
    "",
    `${red("✗")} ${indent(sanitise(`${why}\n${detail}`.trim()), "  ")}`,
  ]);
  const receipt = [...describeReceipt(result), `Tree: ${result.tree}`].map((line) => `  ${sanitise(line)}`);
  return [
    `${verdict}: ${formatCount(result.files.length, "file")} changed since ${result.base.slice(0, 10)}`,
    ...receipt,
    ...problems,
  ].join("\n");
}
