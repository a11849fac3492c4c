import { WrongStateError } from "../../base/errors.ts";
import type { Store } from "../../state/store/store.ts";
import { type RecordedConversation, readTranscript } from "../../state/trace/transcript.ts";
import { requireGoal } from "../goals/lookup.ts";

export interface TranscriptView {
  /** Names the goal or the trial. */
  id: string;
  text: string;
  conversations: RecordedConversation[];
}

export function readGoalTranscript(store: Store, id: string | number): TranscriptView {
  const goal = requireGoal(store, id);
  if (goal.pruned) throw new WrongStateError(`The transcript of goal ${goal.id} was removed by garbage collection.`);
  return { id: `goal-${goal.id}`, text: goal.text, conversations: readTranscript(store, goal.id) };
}
