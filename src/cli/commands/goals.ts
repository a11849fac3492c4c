import { approvalsOf } from "../../approvals/approvals.ts";
import { requireGoal } from "../../operations/caller.ts";
import { follow } from "../../operations/follow.ts";
import * as read from "../../operations/read.ts";
import { viewOf } from "../../operations/view.ts";
import { awaitsApproval, type Goal } from "../../queue/goal.ts";
import { pullRequestOf } from "../../queue/pull-requests.ts";
import type { LoggedEvent } from "../../trace/event.ts";
import type { Door } from "../door.ts";
import { renderGoal, renderList, renderPatch } from "../render/goal.ts";
import { Progress } from "../render/progress.ts";

const EXIT_CODES = { done: 0, queued: 0, running: 0, failed: 1, blocked: 3, cancelled: 4 };
const INTERRUPTED = 130;

export function printGoal({ caller, colours, answer }: Door, goal: Goal): Promise<void> {
  const view = viewOf(caller.store, goal);
  // The receipt is worth showing even when the project, and with it the diff, is gone.
  const stat = () => read.diffOf(caller, goal, "stat").catch(() => "");
  return answer(view, async () => renderGoal(view, colours, String(await stat())));
}

export const show = (door: Door, id: string) => printGoal(door, requireGoal(door.caller, id));

export async function wait(door: Door, id: string | number): Promise<void> {
  const { caller } = door;
  const progress = new Progress();
  process.once("SIGINT", () => {
    progress.stop();
    const goal = requireGoal(caller, id);
    console.error(
      `\nGoal ${goal.id} goes on. Follow it with \`goal wait ${goal.id}\`, or stop it with \`goal cancel ${goal.id}\`.`,
    );
    door.answer(viewOf(caller.store, goal), () => "").then(() => process.exit(INTERRUPTED));
  });
  await followToEnd(door, id, progress);
}

/** Shows a goal's progress and then the goal, and sets the exit code. */
export async function followToEnd(
  door: Door,
  id: string | number,
  progress: Pick<Progress, "show" | "stop">,
): Promise<void> {
  const { caller } = door;
  let seen = 0;
  const show = (event: LoggedEvent) => {
    if (event.seq > seen) progress.show(event);
    seen = Math.max(seen, event.seq);
  };
  let goal: Goal;
  do goal = await follow(caller, id, show).finally(() => progress.stop());
  while (await isAnsweredHere(door, goal));

  if (!door.isJson) console.error();
  await printGoal(door, goal);
  process.exitCode = EXIT_CODES[pullRequestOf(caller.store, goal)?.error ? "failed" : goal.status];
}

async function isAnsweredHere(door: Door, goal: Goal): Promise<boolean> {
  const open =
    awaitsApproval(goal) && approvalsOf(door.caller.store, goal.id).findLast(({ status }) => status === "pending");
  return Boolean(open && door.caller.confirm && (await (await import("./approvals.ts")).askHere(door, open)));
}

export async function list({ caller, colours, answer }: Door, filter: Parameters<typeof read.list>[1]): Promise<void> {
  const goals = await read.list(caller, filter);
  await answer(goals, () => renderList(goals, colours));
}

export async function diff({ caller, colours, answer }: Door, id: string, { stat }: { stat?: boolean }): Promise<void> {
  const goal = requireGoal(caller, id);
  const patch = await read.diffOf(caller, goal, stat ? "stat" : "patch");
  if (!patch.length) caller.warn(read.whyNoChange(goal));

  // Piped, the patch keeps its bytes, so that `git apply` takes it.
  await answer({ id: goal.id, patch: String(patch) }, () =>
    process.stdout.isTTY ? renderPatch(String(patch), colours) : patch,
  );
}
