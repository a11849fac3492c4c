import { Hono } from "hono";
import { z } from "zod";
import { decideApproval } from "../../../operations/goals/approve.ts";
import { type ApiEnv, parseBody } from "../request.ts";

export const approvalRoutes = new Hono<ApiEnv>();

approvalRoutes.post("/:id/approve", async (c) => {
  const { always } = await parseBody(c, z.strictObject({ always: z.boolean().optional() }));
  return c.json(await decideApproval(c.var.app, c.var.caller, c.req.param("id"), { status: "approved", always }));
});

approvalRoutes.post("/:id/deny", async (c) => {
  const { why } = await parseBody(c, z.strictObject({ why: z.string().optional() }));
  return c.json(await decideApproval(c.var.app, c.var.caller, c.req.param("id"), { status: "denied", message: why }));
});
