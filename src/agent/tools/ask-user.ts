import { z } from "zod";
import { digest } from "../../base/digest.ts";
import { nextStep } from "../../base/next-step.ts";
import type { Checkpoints } from "../../state/queue/checkpoints.ts";
import { Halt } from "../../state/queue/ending.ts";
import { defineTool } from "./tool.ts";

interface AskUserDeps {
  goalId: number;
  notes(): string[];
  checkpoints: ((key: "questions") => Checkpoints<AskedQuestion>) &
    ((key: `question-${string}`) => Checkpoints<number>);
}

/** The checkpoint that lists a goal's questions. The note that follows a question is its answer. */
export const QUESTIONS = "questions";

export interface AskedQuestion {
  question: string;
  notesBefore: number;
}

/** Blocks the goal until the user answers. The answer arrives as a note, so compaction never drops it. */
export const createAskUserTool = ({ goalId, notes, checkpoints }: AskUserDeps) =>
  defineTool({
    name: "ask_user",
    description: "Ask the user something that only they can know. The work waits for the answer.",
    schema: z.object({ question: z.string().trim().min(1).max(2000) }),
    risk: "read_only",

    async run({ question }) {
      // The call runs again when the goal resumes. This checkpoint holds the number of notes at the first run, so a
      // higher number means that the user has answered.
      const asked = checkpoints(`question-${digest(question, 64)}`);
      if (!asked.steps.length) {
        checkpoints(QUESTIONS).add({ question, notesBefore: notes().length });
        asked.add(notes().length);
      }
      if (notes().length > (asked.steps[0] ?? 0)) return "The user has answered; see what they add.";

      const nextSteps = [nextStep("Answer with", "answer", goalId)];
      throw new Halt({ status: "blocked", reason: "question", message: `It asks: ${question}`, nextSteps });
    },
  });
