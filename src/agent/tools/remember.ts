import { z } from "zod";
import { MAX_LEARNING_LENGTH } from "../../state/memory/learning.ts";
import { booleanSchema, defineTool } from "./tool.ts";

export const createRememberTool = (keep: (note: { text: string; isAboutEnvironment?: boolean }) => void) =>
  defineTool({
    name: "remember",
    description:
      "Note a lasting fact about this project for later goals. Set about_environment if it is about the tools or the set-up.",
    schema: z.object({
      text: z.string().trim().min(1).max(MAX_LEARNING_LENGTH),
      about_environment: booleanSchema.optional(),
    }),
    risk: "internal_draft",
    isRoutine: () => true,

    async run({ text, about_environment: isAboutEnvironment }) {
      keep({ text, isAboutEnvironment });
      return "Noted. It is kept if the goal is done.";
    },
  });
