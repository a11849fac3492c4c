import { Hono } from "hono";
import { z } from "zod";
import { forgetRule, listAllRules } from "../../../operations/learnings/rules.ts";
import { type ApiEnv, callerInProject, idParam, paginate, parseBody } from "../request.ts";

export const ruleRoutes = new Hono<ApiEnv>();

ruleRoutes.get("/", async (c) => c.json(await paginate(c, () => listAllRules(c.var.app.store))));

ruleRoutes.post("/:id/forget", async (c) => {
  const { project } = await parseBody(c, z.strictObject({ project: z.string() }));
  return c.json(await forgetRule(c.var.app.store, callerInProject(c, project), idParam(c)));
});
