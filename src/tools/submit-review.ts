import { z } from "zod";
import { defineTool } from "./tool.ts";

export const submitReview = defineTool({
  name: "submit_review",
  description: "Give your verdict. This ends the review.",
  schema: z.object({
    approved: z.boolean(),
    feedback: z.string().default("").describe("If not approved: what to change, and where."),
    tests_miss_the_goal: z.boolean().optional().describe("True if the new tests do not test what the goal asks for."),
  }),
  risk: "read_only",
  submits: true,
  run: async () => "Received.",
});
