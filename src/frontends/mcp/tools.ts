import { z } from "zod";
import { truncateMiddle } from "../../base/text.ts";
import { followGoal } from "../../operations/goals/follow.ts";
import { type AgentOption, requireProjectGoal, submitForAgent } from "../../operations/goals/for-agents.ts";
import { listLearnings } from "../../operations/learnings/manage.ts";
import { type GoalView, toGoalView } from "../../operations/views/goal-view.ts";
import { listGoalViews, readGoalDiff, readGoalEvents } from "../../operations/views/goals.ts";
import { GOAL_STATUSES, isActive } from "../../state/queue/goal.ts";
import { defineServedTool } from "./tool.ts";
import { readTextPage } from "./truncate.ts";

/** MCP clients commonly time a call out after 60 seconds. */
const MAX_WAIT_SECONDS = 50;
const READ_ONLY = { readOnlyHint: true, openWorldHint: false };

const count = z.int().min(1);
const id = count.describe("The goal's id");
const limit = count.max(50).default(20);

const OPTIONS = {
  key: z.string().describe("The same key again returns the same goal, so that a repeated call is safe"),
  team: z.string().describe("coder, tester or writer; researcher or reviewer for an answer and no change"),
  after: count.describe("Start from this goal's result once it is done"),
  priority: z.enum(["low", "normal", "high", "urgent"]),
  plan: z.enum(["auto", "always", "never", "review"]).describe("Whether to split it. With review, the user approves"),
  require: z.enum(["proven", "checked"]).describe("Less evidence than this is not done"),
  review: z.boolean().describe("Also review a replay or the fixers' work. A model's change is reviewed either way"),
  clean: z.boolean().describe("Start from HEAD, leaving out uncommitted work"),
  attempts: count,
  maxSteps: count.describe("Model calls"),
  maxToolCalls: count,
  maxTokens: count,
  maxCost: z.number().positive().describe("US dollars"),
  timeout: z.string().describe("Running time, such as 90s or 10m"),
} satisfies Record<AgentOption, z.ZodType>;

function toGoalSummary(goal: GoalView) {
  const { id, text, status, reason, message, nextSteps, evidence, branch, review, createdAt } = goal;
  return {
    id,
    text: truncateMiddle(text, 200),
    status,
    reason,
    message,
    nextSteps,
    evidence,
    branch,
    review,
    createdAt,
  };
}

const submitGoalTool = defineServedTool({
  name: "submit_goal",
  title: "Submit a goal",
  description:
    "Queue work on a copy of the project as it is now, and return at once. It spends the user's model budget, and " +
    "delivers a verified branch. Caps can be lowered, but not raised above the user's.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  shape: {
    text: z.string().describe("What to do, in full: goald's agent sees nothing of your conversation"),
    ...z.object(OPTIONS).partial().shape,
  },

  async run({ text, ...options }, app, caller) {
    const goal = toGoalView(app.store, await submitForAgent(app, caller, text, options));
    return { ...toGoalSummary(goal), project: goal.project, model: goal.model, limits: goal.limits };
  },
});

const listGoalsTool = defineServedTool({
  name: "list_goals",
  title: "List goals",
  description: "This project's latest goals in brief, newest first.",
  annotations: READ_ONLY,
  shape: { status: z.enum(GOAL_STATUSES).optional(), limit },
  run: async ({ status, limit }, app, caller) =>
    (await listGoalViews(app.store, caller, { status, limit: String(limit), here: true })).map(toGoalSummary),
});

const showGoalTool = defineServedTool({
  name: "show_goal",
  title: "Show a goal",
  description: "A goal's status, evidence, checks, receipt, answer and spending, and what it needs from the user.",
  annotations: READ_ONLY,
  shape: { id },
  run: async ({ id }, app, caller) => toGoalView(app.store, await requireProjectGoal(app.store, caller, id)),
});

const waitForGoalTool = defineServedTool({
  name: "wait_for_goal",
  title: "Wait for a goal",
  description:
    "Wait until a goal is done, failed, blocked or cancelled, and show it. If the time runs out first, the goal " +
    "comes back in brief, still queued or running, and goes on.",
  annotations: READ_ONLY,
  shape: { id, seconds: count.max(MAX_WAIT_SECONDS).default(MAX_WAIT_SECONDS) },

  async run({ id, seconds }, app, caller) {
    await requireProjectGoal(app.store, caller, id);
    const goal = toGoalView(app.store, await followGoal(app, caller, id, () => {}, seconds * 1000));
    return isActive(goal) ? toGoalSummary(goal) : goal;
  },
});

const readGoalDiffTool = defineServedTool({
  name: "read_goal_diff",
  title: "Read a goal's change",
  description: "A goal's own change as a patch, or its best work if it is not done. A long patch comes in pages.",
  annotations: READ_ONLY,
  shape: {
    id,
    stat: z.boolean().default(false).describe("Only the files, and how much each changed"),
    offset: z.int().min(0).default(0).describe("Where to go on, as the page before says"),
  },

  async run({ id, stat, offset }, app, caller) {
    const goal = await requireProjectGoal(app.store, caller, id);
    const diff = (await readGoalDiff(app.paths, caller, goal, stat ? "stat" : "patch")).toString();
    return diff ? readTextPage(diff, offset) : `Goal ${id} is ${goal.status}, and has no change.`;
  },
});

const readGoalLogTool = defineServedTool({
  name: "read_goal_log",
  title: "Read a goal's log",
  description: "A goal's latest events, oldest first, and how many come before them.",
  annotations: READ_ONLY,
  shape: { id, limit, before: count.optional().describe("Only events before this seq") },

  async run({ id, limit, before = Number.POSITIVE_INFINITY }, app, caller) {
    await requireProjectGoal(app.store, caller, id);
    const events = readGoalEvents(app.store, String(id)).filter(({ seq }) => seq < before);
    return { earlier: Math.max(0, events.length - limit), events: events.slice(-limit) };
  },
});

const searchLearningsTool = defineServedTool({
  name: "search_learnings",
  title: "Search learnings",
  description: "What earlier goals and the user have learned about this project, best match first.",
  annotations: READ_ONLY,
  shape: { query: z.string().max(1000).optional().describe("Words, a path or an error code"), limit },

  async run({ query, limit }, app, caller) {
    const found = await listLearnings(app.store, caller, { query, limit });
    return found.map(({ id, text, tags, state, pinned, sourceGoalId }) => ({
      id,
      text,
      tags,
      state,
      pinned,
      sourceGoalId,
    }));
  },
});

export const SERVED_TOOLS = [
  submitGoalTool,
  listGoalsTool,
  showGoalTool,
  waitForGoalTool,
  readGoalDiffTool,
  readGoalLogTool,
  searchLearningsTool,
];
