import { type Context, Hono } from "hono";
import { z } from "zod";
import { UserError } from "../../config/user-error.ts";
import { withCommands } from "../../frontends/next-steps.ts";
import { type Applied, applyGoal, undoGoal } from "../../operations/apply.ts";
import { requireGoal } from "../../operations/caller.ts";
import { changedFiles, linesOfChange } from "../../operations/changed-files.ts";
import { discardGoal } from "../../operations/discard.ts";
import { parseGoalOptions } from "../../operations/options.ts";
import { diffOf, list } from "../../operations/read.ts";
import { answerGoal, cancelGoal, noteGoal, prioritiseGoal, retryGoal } from "../../operations/steer.ts";
import { submit } from "../../operations/submit.ts";
import { spendingOfGoal, timelineOf } from "../../operations/timeline.ts";
import { viewOf } from "../../operations/view.ts";
import type { Goal } from "../../queue/goal.ts";
import { type Api, bodyOf, callerIn, idIn, limitIn, numberIn, pageOf } from "../request.ts";

const NEW_GOAL = z.looseObject({ text: z.string(), project: z.string() });
const TEXT = z.strictObject({ text: z.string() });
const PRIORITY = z.strictObject({ priority: z.union([z.number(), z.string()]) });
const APPLY = z.strictObject({ partial: z.boolean().optional(), verify: z.boolean().default(true) });
const DISCARD = z.strictObject({ why: z.string().optional() });

const RETRY_OPTIONS = "model mode allowEdit attempts maxSteps maxToolCalls maxTokens maxCost timeout".split(" ");
const RETRY = z.strictObject({
  ...Object.fromEntries(RETRY_OPTIONS.map((name) => [name, z.unknown().optional()])),
  note: z.string().optional(),
});

const goalOf = (c: Context<Api>) => requireGoal(c.var.caller, idIn(c));

const shown = (c: Context<Api>, goal: Goal) => c.json(withCommands(viewOf(c.var.caller.store, goal)));
const applied = (c: Context<Api>, { goal, ...rest }: Applied) =>
  c.json({ ...withCommands(viewOf(c.var.caller.store, goal)), ...rest });

const optionsIn = (given: Record<string, unknown>) =>
  parseGoalOptions(given, { errorAt: (name, problem) => new UserError(`${name}: ${problem}`) });

export const goals = new Hono<Api>();

goals.get("/", async (c) => {
  const { q: query, status, project } = c.req.query();
  const filter = { query, status, here: project !== undefined, limit: limitIn(c), before: numberIn(c, "before") };
  return c.json((await list(callerIn(c, project), filter)).map(withCommands));
});

goals.post("/", async (c) => {
  const { text, project, ...options } = await bodyOf(c, NEW_GOAL);
  const goal = await submit(callerIn(c, project), text, optionsIn(options));
  c.status(201);
  return shown(c, goal);
});

goals.get("/:id", (c) => shown(c, goalOf(c)));
goals.get("/:id/spending", (c) => c.json(spendingOfGoal(c.var.caller, idIn(c))));

goals.get("/:id/events", (c) => {
  const stretch = { after: numberIn(c, "after"), before: numberIn(c, "before"), limit: limitIn(c, 200) };
  return c.json(timelineOf(c.var.caller, idIn(c), stretch));
});

goals.get("/:id/diff", async (c) => {
  const patch = await diffOf(c.var.caller, goalOf(c), "patch");
  return c.body(new Uint8Array(patch), 200, { "Content-Type": "text/plain; charset=utf-8" });
});

goals.get("/:id/files", async (c) => {
  const files = await changedFiles(c.var.caller, goalOf(c));
  const sum = (name: "added" | "removed") => files.reduce((total, file) => total + (file[name] ?? 0), 0);
  const page = await pageOf(c, () => files);
  return c.json({ files: page, total: files.length, added: sum("added"), removed: sum("removed") });
});

goals.get("/:id/lines", async (c) => {
  const { path, from } = c.req.query();
  if (!path || `${path}${from}`.includes("\0")) throw new UserError("path: name one of the goal's files.");
  const stretch = { offset: numberIn(c, "offset") ?? 0, limit: limitIn(c, 500) };
  return c.json(await linesOfChange(c.var.caller, goalOf(c), { path, from }, stretch));
});

goals.post("/:id/cancel", async (c) => shown(c, await cancelGoal(c.var.caller, idIn(c))));

goals.post("/:id/note", async (c) => {
  const { text } = await bodyOf(c, TEXT);
  return shown(c, noteGoal(c.var.caller, idIn(c), text));
});

goals.post("/:id/answer", async (c) => {
  const { text } = await bodyOf(c, TEXT);
  return shown(c, await answerGoal(c.var.caller, idIn(c), text));
});

goals.post("/:id/retry", async (c) => {
  const { note, ...options } = await bodyOf(c, RETRY);
  return shown(c, await retryGoal(c.var.caller, idIn(c), note, optionsIn(options)));
});

goals.post("/:id/priority", async (c) => {
  const { priority } = await bodyOf(c, PRIORITY);
  return shown(c, prioritiseGoal(c.var.caller, idIn(c), String(priority)));
});

goals.post("/:id/apply", async (c) => {
  const options = await bodyOf(c, APPLY);
  return applied(c, await applyGoal(c.var.caller, idIn(c), options));
});

goals.post("/:id/undo", async (c) => applied(c, await undoGoal(c.var.caller, idIn(c))));

goals.post("/:id/discard", async (c) => {
  const { why } = await bodyOf(c, DISCARD);
  return shown(c, await discardGoal(c.var.caller, idIn(c), why));
});
