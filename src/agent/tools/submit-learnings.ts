import { z } from "zod";
import { defineTool } from "./tool.ts";

const words = z.array(z.string()).catch([]);

export const submitLearningsTool = defineTool({
  name: "submit_learnings",
  description: "Give the learnings. This ends your work.",
  schema: z.object({
    learnings: z.array(
      z.object({
        text: z.string().trim(),
        tags: words,
        triggers: words,
        scope: z.enum(["project", "team", "everywhere"]).catch("project"),
        about_environment: z.boolean().optional().catch(undefined),
        replaces: z.number().optional().catch(undefined),
      }),
    ),
  }),
  risk: "read_only",
  submits: true,
  run: async () => "Received.",
});
