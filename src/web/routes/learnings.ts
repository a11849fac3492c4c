import { Hono } from "hono";
import { z } from "zod";
import { editLearning, forgetLearning, listLearnings, pinLearning, showLearning } from "../../operations/learnings.ts";
import { type Api, bodyOf, callerIn, idIn, pageOf } from "../request.ts";

const WORDING = z.strictObject({ text: z.string(), tags: z.string().array(), triggers: z.string().array() }).partial();

export const learnings = new Hono<Api>();

learnings.get("/", async (c) => {
  const { q: query, project } = c.req.query();
  // Its one warning is that there are more, which paging is for.
  const caller = { ...callerIn(c, project), warn() {} };
  return c.json(await pageOf(c, (limit) => listLearnings(caller, { query, all: project === undefined, limit })));
});

learnings.get("/:id", (c) => c.json(showLearning(c.var.caller, idIn(c))));

learnings.post("/:id/edit", async (c) => {
  const wording = await bodyOf(c, WORDING);
  return c.json(await editLearning(c.var.caller, idIn(c), wording));
});

learnings.post("/:id/pin", async (c) => c.json(await pinLearning(c.var.caller, idIn(c), true)));
learnings.post("/:id/unpin", async (c) => c.json(await pinLearning(c.var.caller, idIn(c), false)));
learnings.post("/:id/forget", (c) => c.json(forgetLearning(c.var.caller, idIn(c))));
