import { z } from "zod";
import { defineTool, ToolError } from "./tool.ts";

const MAX_SUGGESTIONS = 10;
const MAX_SUGGESTION_LENGTH = 1000;

export const createSuggestGoalTool = (suggestions: { list(): string[]; add(text: string): void }) =>
  defineTool({
    name: "suggest_goal",
    description:
      "Tell the user of other work that you noticed, instead of doing it. Word it as a goal that stands alone.",
    schema: z.object({ text: z.string().trim().min(1).max(MAX_SUGGESTION_LENGTH) }),
    risk: "read_only",
    isRoutine: () => true,

    async run({ text }) {
      if (suggestions.list().length >= MAX_SUGGESTIONS)
        throw new ToolError(`A goal keeps at most ${MAX_SUGGESTIONS} suggestions. Mention this one in your summary.`);
      suggestions.add(text);
      return "Noted for the user.";
    },
  });
