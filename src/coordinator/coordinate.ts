import { join } from "node:path";
import { workFolder } from "../config/paths.ts";
import { ModelError } from "../providers/model.ts";
import { type Ending, Halt } from "../queue/ending.ts";
import { end, LeaseLost } from "../queue/lease.ts";
import { removeFolder } from "../workspace/remove.ts";
import { attemptUntilAccepted } from "./attempts.ts";
import { takeBaseline } from "./baseline.ts";
import { finish } from "./finish.ts";
import { endingOfFault } from "./model.ts";
import { prepare, type Run } from "./prepare.ts";
import { type Assignment, openRecords } from "./records.ts";

async function reach(run: Run): Promise<Ending> {
  const isAlreadyMet = await takeBaseline(run, { stopIfMet: true, report: (checks) => run.records.report({ checks }) });
  if (isAlreadyMet) return { status: "done", reason: "already_met", message: "Already met, so nothing was changed." };

  return finish(run, await attemptUntilAccepted(run));
}

/** Takes a leased goal to its end. If it is aborted first, it leaves the goal for whoever runs it next. */
export async function coordinate(assignment: Assignment): Promise<void> {
  const { goal, store, paths, signal } = assignment;
  const records = openRecords(assignment);
  const folder = join(workFolder(paths), `${goal.id}-${goal.lease}`);

  try {
    const ending = await prepare(assignment, records, folder)
      .then(reach)
      .catch((error: unknown) => (signal.aborted ? undefined : endingOf(goal.id, error)));
    await removeFolder(folder);
    records.write(() => ending && end(store, goal.id, records.redact(ending)));
  } catch (error) {
    if (!(error instanceof LeaseLost)) throw error;
  } finally {
    records.clock.stop();
  }
}

function endingOf(id: number, error: unknown): Ending {
  if (error instanceof ModelError) return endingOfFault(id, error);
  if (error instanceof Halt) {
    const { ending } = error;
    return ending.reason === "setup" ? { ...ending, message: `${ending.message}\nThen: goal retry ${id}` } : ending;
  }

  console.error(`Goal ${id}:`, error);
  const cause = error instanceof Error ? error.message : String(error);
  return {
    status: "failed",
    reason: "error",
    message: `${cause}\nThe work so far is kept. To go on: goal retry ${id}`,
  };
}
