import { recordTeamAttempt } from "../../state/trace/team-records.ts";
import type { GoalWriter, LeasedGoal } from "../ports/goal-writer.ts";

/** Counts a goal's attempts, and scores them for their teams. One that is resumed counts once. */
export interface AttemptCounter {
  begin(attempt: string): void;
  /** `team` is null for a command or a plan, which no team answers for. */
  score(attempt: string, team: string | null, isAccepted: boolean): void;
}

export function openAttemptCounter(
  { store }: LeasedGoal,
  { checkpoints, write, updateResult, result }: GoalWriter,
): AttemptCounter {
  const [begun, scored] = [checkpoints<string>("attempts-begun"), checkpoints<string>("attempts-scored")];

  return {
    begin(attempt) {
      if (!begun.steps.includes(attempt)) begun.add(attempt);
      updateResult({ attempts: begun.steps.length });
    },
    score(attempt, team, isAccepted) {
      if (scored.steps.includes(attempt)) return;
      write(() => {
        if (team) recordTeamAttempt(store, team, isAccepted);
        if (!isAccepted) updateResult({ rejections: result().rejections + 1 });
        scored.add(attempt);
      });
    },
  };
}
