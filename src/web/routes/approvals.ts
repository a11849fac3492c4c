import { Hono } from "hono";
import { z } from "zod";
import { answer } from "../../operations/approve.ts";
import { type Api, bodyOf } from "../request.ts";

export const approvals = new Hono<Api>();

approvals.post("/:id/approve", async (c) => {
  const { always } = await bodyOf(c, z.strictObject({ always: z.boolean().optional() }));
  return c.json(await answer(c.var.caller, c.req.param("id"), { status: "approved", always }));
});

approvals.post("/:id/deny", async (c) => {
  const { why } = await bodyOf(c, z.strictObject({ why: z.string().optional() }));
  return c.json(await answer(c.var.caller, c.req.param("id"), { status: "denied", message: why }));
});
