import { Hono } from "hono";
import {
  changeSchedule,
  readScheduleHistory,
  resumeSchedule,
  runSchedule,
  toScheduleView,
} from "../../../operations/schedules/manage.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import { listSchedules } from "../../../state/schedules/records.ts";
import { type ApiEnv, idParam, paginate } from "../request.ts";

export const scheduleRoutes = new Hono<ApiEnv>();

scheduleRoutes.get("/", async (c) => {
  const page = await paginate(c, () => listSchedules(c.var.app.store));
  return c.json(page.map(toScheduleView));
});

scheduleRoutes.get("/:id/history", async (c) => {
  const latest = (count: number) => readScheduleHistory(c.var.app.store, idParam(c), String(count));
  return c.json(await paginate(c, latest));
});

scheduleRoutes.post("/:id/pause", async (c) => c.json(await changeSchedule(c.var.app, idParam(c), "pause")));
scheduleRoutes.post("/:id/resume", async (c) => c.json(await resumeSchedule(c.var.app, c.var.caller, idParam(c))));

scheduleRoutes.post("/:id/run", async (c) => {
  const started = await runSchedule(c.var.app, c.var.caller, idParam(c));
  return c.json("spec" in started ? toGoalView(c.var.app.store, started) : started);
});
