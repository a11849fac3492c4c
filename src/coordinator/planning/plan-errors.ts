import type { Subtask } from "../../attempt/checkpoint-table.ts";
import { errorMessage, nextStepsOf } from "../../base/errors.ts";
import { ModelError } from "../../models/model.ts";
import { Halt } from "../../state/queue/ending.ts";

/** Chooses what a goal stops with when subtasks have thrown. `errors` maps subtask ids to their errors. */
export function chooseErrorToReport(plan: Subtask[], errors: Map<string, unknown>, doneCount: number): unknown {
  const all = [...errors.values()];
  const [first] = all.toSorted((a, b) => rankError(a) - rankError(b));
  if (!(first instanceof Halt)) return first;
  const { ending } = first;

  // One answer goes to all subtasks, so the user has to see every question.
  if (ending.reason === "question") {
    const questions = all.filter((error) => error instanceof Halt && error.ending.reason === "question");
    return new Halt({ ...ending, message: [...new Set(questions.map(errorMessage))].join("\n") });
  }
  if (ending.reason !== "attempts" && ending.reason !== "refused") return first;

  const failures = plan.flatMap(({ id, title }) => (errors.has(id) ? `${title}: ${errorMessage(errors.get(id))}` : []));
  const message = [`${doneCount} of ${plan.length} subtasks are done, and their work is kept.`, ...failures].join("\n");
  const distinctSteps = new Map(all.flatMap(nextStepsOf).map((step) => [JSON.stringify(step), step]));
  return new Halt({ ...ending, message, nextSteps: [...distinctSteps.values()] });
}

/** Unexpected errors come first, then provider faults, then what the user or time can resolve, and failures last. */
function rankError(error: unknown): number {
  if (error instanceof Halt) return ["blocked", "queued", "failed"].indexOf(error.ending.status);
  return error instanceof ModelError ? -1 : -2;
}
