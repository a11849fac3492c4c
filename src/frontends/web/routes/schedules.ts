import { Hono } from "hono";
import { changeSchedule, resumeSchedule, runSchedule } from "../../../operations/schedules/manage.ts";
import { listScheduleViews, readScheduleHistory } from "../../../operations/schedules/read.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import { type ApiEnv, idParam, paginate, sendPublicJson } from "../request.ts";

export const scheduleRoutes = new Hono<ApiEnv>();

scheduleRoutes.get("/", async (c) => c.json(await paginate(c, () => listScheduleViews(c.var.app.store))));

scheduleRoutes.get("/:id/history", async (c) => {
  const latest = (count: number) => readScheduleHistory(c.var.app.store, idParam(c), String(count));
  return c.json(await paginate(c, latest));
});

scheduleRoutes.post("/:id/pause", async (c) => c.json(await changeSchedule(c.var.app, idParam(c), "pause")));
scheduleRoutes.post("/:id/resume", async (c) => c.json(await resumeSchedule(c.var.app, c.var.caller, idParam(c))));

scheduleRoutes.post("/:id/run", async (c) => {
  const started = await runSchedule(c.var.app, c.var.caller, idParam(c));
  return sendPublicJson(c, "spec" in started ? toGoalView(c.var.app.store, started) : started);
});
