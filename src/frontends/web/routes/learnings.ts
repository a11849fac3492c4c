import { Hono } from "hono";
import { z } from "zod";
import {
  editLearning,
  forgetLearning,
  listLearnings,
  pinLearning,
  showLearning,
} from "../../../operations/learnings/manage.ts";
import { type ApiEnv, callerInProject, idParam, paginate, parseBody } from "../request.ts";

const LEARNING_EDIT = z
  .strictObject({ text: z.string(), tags: z.string().array(), triggers: z.string().array() })
  .partial();

export const learningRoutes = new Hono<ApiEnv>();

learningRoutes.get("/", async (c) => {
  const { q: query, project } = c.req.query();
  // The only warning of `listLearnings` is that there are more results, which is expected when paging.
  const caller = { ...callerInProject(c, project), warn() {} };
  return c.json(
    await paginate(c, (limit) => listLearnings(c.var.app.store, caller, { query, all: project === undefined, limit })),
  );
});

learningRoutes.get("/:id", (c) => c.json(showLearning(c.var.app.store, idParam(c))));

learningRoutes.post("/:id/edit", async (c) => {
  const changes = await parseBody(c, LEARNING_EDIT);
  return c.json(await editLearning(c.var.app, c.var.caller, idParam(c), changes));
});

learningRoutes.post("/:id/pin", async (c) => c.json(await pinLearning(c.var.app, c.var.caller, idParam(c), true)));
learningRoutes.post("/:id/unpin", async (c) => c.json(await pinLearning(c.var.app, c.var.caller, idParam(c), false)));
learningRoutes.post("/:id/forget", (c) => c.json(forgetLearning(c.var.app.store, idParam(c))));
