import { type Context, Hono } from "hono";
import { z } from "zod";
import { UserError } from "../../../base/errors.ts";
import { requireGoal } from "../../../operations/goals/lookup.ts";
import { answerGoal, cancelGoal, noteGoal, prioritiseGoal, retryGoal } from "../../../operations/goals/steer.ts";
import { submitGoal } from "../../../operations/goals/submit.ts";
import { submitSuggestion } from "../../../operations/goals/suggestions.ts";
import { type ApplyResult, applyGoal, undoGoal } from "../../../operations/results/apply.ts";
import { discardGoal } from "../../../operations/results/discard.ts";
import { refreshGoal, reviseGoal } from "../../../operations/results/revise.ts";
import { readAttempts } from "../../../operations/views/attempts.ts";
import { readDiffLines, summariseChange } from "../../../operations/views/changed-files.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import { listGoalViews, readGoalDiff } from "../../../operations/views/goals.ts";
import { readGoalSpending, readTimeline } from "../../../operations/views/timeline.ts";
import { readGoalTranscript } from "../../../operations/views/transcript.ts";
import type { Goal } from "../../../state/queue/goal.ts";
import {
  type ApiEnv,
  callerInProject,
  idParam,
  limitParam,
  numberParam,
  paginate,
  parseBody,
  parseOptions,
  sendPublicJson,
} from "../request.ts";

const NEW_GOAL = z.looseObject({ text: z.string(), project: z.string() });
const TEXT = z.strictObject({ text: z.string() });
const PRIORITY = z.strictObject({ priority: z.union([z.number(), z.string()]) });
const APPLY = z.strictObject({ partial: z.boolean().optional(), verify: z.boolean().default(true) });
const DISCARD = z.strictObject({ why: z.string().optional() });

const RETRY_OPTIONS = "model mode allowEdit attempts maxSteps maxToolCalls maxTokens maxCost timeout".split(" ");
const RETRY_FIELDS = Object.fromEntries(RETRY_OPTIONS.map((name) => [name, z.unknown().optional()]));
const RETRY = z.strictObject({ ...RETRY_FIELDS, note: z.string().optional() });
const REVISE = z.strictObject({ ...RETRY_FIELDS, text: z.string() });
const REFRESH = z.strictObject({ base: z.string().optional() });

const requestedGoal = (c: Context<ApiEnv>) => requireGoal(c.var.app.store, idParam(c));

const sendGoal = (c: Context<ApiEnv>, goal: Goal) => sendPublicJson(c, toGoalView(c.var.app.store, goal));
const sendApplyResult = (c: Context<ApiEnv>, { goal, ...rest }: ApplyResult) =>
  sendPublicJson(c, { ...toGoalView(c.var.app.store, goal), ...rest });

export const goalRoutes = new Hono<ApiEnv>();

goalRoutes.get("/", async (c) => {
  const { q: query, status, project } = c.req.query();
  const filter = { query, status, here: project !== undefined, limit: limitParam(c), before: numberParam(c, "before") };
  return sendPublicJson(c, await listGoalViews(c.var.app.store, callerInProject(c, project), filter));
});

goalRoutes.post("/", async (c) => {
  const { text, project, ...options } = await parseBody(c, NEW_GOAL);
  const goal = await submitGoal(c.var.app, callerInProject(c, project), text, parseOptions(options));
  c.status(201);
  return sendGoal(c, goal);
});

goalRoutes.get("/:id", (c) => sendGoal(c, requestedGoal(c)));
goalRoutes.get("/:id/spending", (c) => c.json(readGoalSpending(c.var.app.store, idParam(c))));
goalRoutes.get("/:id/attempts", (c) => c.json(readAttempts(c.var.app.store, requestedGoal(c).id)));
goalRoutes.get("/:id/transcript", (c) => c.json(readGoalTranscript(c.var.app.store, idParam(c))));

goalRoutes.get("/:id/events", (c) => {
  const range = { after: numberParam(c, "after"), before: numberParam(c, "before"), limit: limitParam(c, 200) };
  return sendPublicJson(c, readTimeline(c.var.app.store, idParam(c), range));
});

goalRoutes.get("/:id/diff", async (c) => {
  const patch = await readGoalDiff(c.var.app.paths, c.var.caller, requestedGoal(c), "patch");
  return c.body(new Uint8Array(patch), 200, { "Content-Type": "text/plain; charset=utf-8" });
});

goalRoutes.get("/:id/files", async (c) => {
  const change = await summariseChange(c.var.app.paths, c.var.caller, requestedGoal(c));
  return c.json({ ...change, files: await paginate(c, () => change.files) });
});

goalRoutes.get("/:id/lines", async (c) => {
  const { path, from } = c.req.query();
  if (!path || `${path}${from}`.includes("\0")) throw new UserError("path: name one of the goal's files.");
  const range = { offset: numberParam(c, "offset") ?? 0, limit: limitParam(c, 500) };
  return c.json(await readDiffLines(c.var.app.paths, c.var.caller, requestedGoal(c), { path, from }, range));
});

goalRoutes.post("/:id/cancel", async (c) => sendGoal(c, await cancelGoal(c.var.app, c.var.caller, idParam(c))));

goalRoutes.post("/:id/note", async (c) => {
  const { text } = await parseBody(c, TEXT);
  return sendGoal(c, noteGoal(c.var.app, c.var.caller, idParam(c), text));
});

goalRoutes.post("/:id/answer", async (c) => {
  const { text } = await parseBody(c, TEXT);
  return sendGoal(c, await answerGoal(c.var.app, c.var.caller, idParam(c), text));
});

goalRoutes.post("/:id/retry", async (c) => {
  const { note, ...options } = await parseBody(c, RETRY);
  return sendGoal(c, await retryGoal(c.var.app, c.var.caller, idParam(c), note, parseOptions(options)));
});

goalRoutes.post("/:id/priority", async (c) => {
  const { priority } = await parseBody(c, PRIORITY);
  return sendGoal(c, prioritiseGoal(c.var.app.store, idParam(c), String(priority)));
});

goalRoutes.post("/:id/apply", async (c) => {
  const options = await parseBody(c, APPLY);
  return sendApplyResult(c, await applyGoal(c.var.app, c.var.caller, idParam(c), options));
});

goalRoutes.post("/:id/undo", async (c) => sendApplyResult(c, await undoGoal(c.var.app, c.var.caller, idParam(c))));

goalRoutes.post("/:id/discard", async (c) => {
  const { why } = await parseBody(c, DISCARD);
  return sendGoal(c, await discardGoal(c.var.app, c.var.caller, idParam(c), why));
});

goalRoutes.post("/:id/revise", async (c) => {
  const { text, ...options } = await parseBody(c, REVISE);
  c.status(201);
  return sendGoal(c, await reviseGoal(c.var.app, c.var.caller, idParam(c), text, parseOptions(options)));
});

goalRoutes.post("/:id/refresh", async (c) => {
  const { base } = await parseBody(c, REFRESH);
  c.status(201);
  return sendGoal(c, await refreshGoal(c.var.app, c.var.caller, idParam(c), { base }));
});

goalRoutes.post("/:id/suggestions/:number", async (c) => {
  c.status(201);
  return sendGoal(c, await submitSuggestion(c.var.app, c.var.caller, `${idParam(c)}.${c.req.param("number")}`, {}));
});
