import { z } from "zod";
import { MAX_LEARNING_LENGTH } from "../../state/memory/learning.ts";
import { defineTool } from "./tool.ts";

export const createRememberTool = (keep: (text: string) => void) =>
  defineTool({
    name: "remember",
    description: "Note a lasting fact about this project for later goals.",
    schema: z.object({ text: z.string().trim().min(1).max(MAX_LEARNING_LENGTH) }),
    risk: "internal_draft",

    async run({ text }) {
      keep(text);
      return "Noted. It is kept if the goal is done.";
    },
  });
