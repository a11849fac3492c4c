import { z } from "zod";
import { follow } from "../operations/follow.ts";
import { type AgentOption, requireGoalHere, submitForAgent } from "../operations/for-agents.ts";
import { listLearnings } from "../operations/learnings.ts";
import { diffOf, eventsOf, list } from "../operations/read.ts";
import { type GoalView, viewOf } from "../operations/view.ts";
import { isActive, STATUSES } from "../queue/goal.ts";
import { clip } from "../sandbox/output.ts";
import { pageOf } from "./bounded.ts";
import { servedTool } from "./tool.ts";

/** Clients commonly give a call 60 s. */
const LONGEST_WAIT_SECONDS = 50;
const READS = { readOnlyHint: true, openWorldHint: false };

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

function briefOf({ id, text, status, reason, message, evidence, branch, review, createdAt }: GoalView) {
  return { id, text: clip(text, 200), status, reason, message, evidence, branch, review, createdAt };
}

const submitGoal = servedTool({
  name: "submit_goal",
  title: "Submit a goal",
  description:
    "Queue work on a copy of the project as it is now, and return at once. It spends the user's model budget, and " +
    "delivers a verified branch. Caps can be lowered, but not raised above the user's.",
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: false, openWorldHint: true },
  shape: {
    text: z.string().describe("What to do, in full: the worker sees nothing of your conversation"),
    ...z.object(OPTIONS).partial().shape,
  },

  async run({ text, ...options }, caller) {
    const goal = viewOf(caller.store, await submitForAgent(caller, text, options));
    return { ...briefOf(goal), project: goal.project, model: goal.model, limits: goal.limits };
  },
});

const listGoals = servedTool({
  name: "list_goals",
  title: "List goals",
  description: "This project's latest goals in brief, newest first.",
  annotations: READS,
  shape: { status: z.enum(STATUSES).optional(), limit },
  run: async ({ status, limit }, caller) =>
    (await list(caller, { status, limit: String(limit), here: true })).map(briefOf),
});

const showGoal = servedTool({
  name: "show_goal",
  title: "Show a goal",
  description: "A goal's status, evidence, checks, receipt, answer and spending, and what it needs from the user.",
  annotations: READS,
  shape: { id },
  run: async ({ id }, caller) => viewOf(caller.store, await requireGoalHere(caller, id)),
});

const waitForGoal = servedTool({
  name: "wait_for_goal",
  title: "Wait for a goal",
  description:
    "Wait until a goal is done, failed, blocked or cancelled, and show it. If the time runs out first, the goal " +
    "comes back in brief, still queued or running, and goes on.",
  annotations: READS,
  shape: { id, seconds: count.max(LONGEST_WAIT_SECONDS).default(LONGEST_WAIT_SECONDS) },

  async run({ id, seconds }, caller) {
    await requireGoalHere(caller, id);
    const goal = viewOf(caller.store, await follow(caller, id, () => {}, seconds * 1000));
    return isActive(goal) ? briefOf(goal) : goal;
  },
});

const readGoalDiff = servedTool({
  name: "read_goal_diff",
  title: "Read a goal's change",
  description: "A goal's own change as a patch, or its best work if it is not done. A long patch comes in pages.",
  annotations: READS,
  shape: {
    id,
    stat: z.boolean().default(false).describe("Only the files, and how much each changed"),
    offset: z.int().min(0).default(0).describe("Where to go on, as the page before says"),
  },

  async run({ id, stat, offset }, caller) {
    const goal = await requireGoalHere(caller, id);
    const diff = (await diffOf(caller, goal, stat ? "stat" : "patch")).toString();
    return diff ? pageOf(diff, offset) : `Goal ${id} is ${goal.status}, and has no change.`;
  },
});

const readGoalLog = servedTool({
  name: "read_goal_log",
  title: "Read a goal's log",
  description: "A goal's latest events, oldest first, and how many come before them.",
  annotations: READS,
  shape: { id, limit, before: count.optional().describe("Only events before this seq") },

  async run({ id, limit, before = Number.POSITIVE_INFINITY }, caller) {
    await requireGoalHere(caller, id);
    const events = eventsOf(caller, String(id)).filter(({ seq }) => seq < before);
    return { earlier: Math.max(0, events.length - limit), events: events.slice(-limit) };
  },
});

const searchLearnings = servedTool({
  name: "search_learnings",
  title: "Search learnings",
  description: "What earlier goals and the user have learned about this project, best match first.",
  annotations: READS,
  shape: { query: z.string().max(1000).optional().describe("Words, a path or an error code"), limit },

  async run({ query, limit }, caller) {
    const found = await listLearnings(caller, { query, limit });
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

export const TOOLS = [submitGoal, listGoals, showGoal, waitForGoal, readGoalDiff, readGoalLog, searchLearnings];
