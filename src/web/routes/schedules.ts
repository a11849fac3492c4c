import { Hono } from "hono";
import { changeSchedule, historyOf, resumeSchedule, runSchedule, viewOfSchedule } from "../../operations/schedules.ts";
import { viewOf } from "../../operations/view.ts";
import { listSchedules } from "../../schedules/records.ts";
import { type Api, idIn, pageOf } from "../request.ts";

export const schedules = new Hono<Api>();

schedules.get("/", async (c) => {
  const page = await pageOf(c, () => listSchedules(c.var.caller.store));
  return c.json(page.map(viewOfSchedule));
});

schedules.get("/:id/history", async (c) => {
  const latest = (count: number) => historyOf(c.var.caller, idIn(c), String(count));
  return c.json(await pageOf(c, latest));
});

schedules.post("/:id/pause", async (c) => c.json(await changeSchedule(c.var.caller, idIn(c), "pause")));
schedules.post("/:id/resume", async (c) => c.json(await resumeSchedule(c.var.caller, idIn(c))));

schedules.post("/:id/run", async (c) => {
  const started = await runSchedule(c.var.caller, idIn(c));
  return c.json("spec" in started ? viewOf(c.var.caller.store, started) : started);
});
