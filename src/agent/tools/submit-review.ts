import { z } from "zod";
import { defineTool } from "./tool.ts";

export const submitReviewTool = defineTool({
  name: "submit_review",
  description: "Give your verdict. This ends the review.",
  schema: z.object({
    requirements: z
      .array(z.object({ requirement: z.string(), met: z.boolean() }))
      .optional()
      .describe("Each thing that the goal asks for, and whether the change does it."),
    approved: z.boolean(),
    feedback: z.string().default("").describe("If not approved: what to change, and where."),
    tests_miss_the_goal: z.boolean().optional().describe("True if the new tests do not test what the goal asks for."),
  }),
  risk: "read_only",
  submits: true,
  run: async () => "Received.",
});
