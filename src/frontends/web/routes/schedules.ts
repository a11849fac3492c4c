import { Hono } from "hono";
import { z } from "zod";
import { addSchedule, editSchedule, warnAboutReboots } from "../../../operations/schedules/define.ts";
import { changeSchedule, resumeSchedule, runSchedule } from "../../../operations/schedules/manage.ts";
import { listScheduleViews, readScheduleHistory } from "../../../operations/schedules/read.ts";
import { toGoalView } from "../../../operations/views/goal-view.ts";
import {
  type ApiEnv,
  callerInProject,
  idParam,
  paginate,
  parseBody,
  parseOptions,
  sendPublicJson,
} from "../request.ts";

const TIMING = { expression: z.string(), tz: z.string().optional(), missed: z.string().optional() };
const NEW_SCHEDULE = z.looseObject({ ...TIMING, text: z.string(), project: z.string() });
const CHANGES = z.looseObject({ ...TIMING, text: z.string(), unset: z.string().array() }).partial();

export const scheduleRoutes = new Hono<ApiEnv>();

scheduleRoutes.get("/", async (c) => c.json(await paginate(c, () => listScheduleViews(c.var.app.store))));

scheduleRoutes.post("/", async (c) => {
  const { expression, tz, missed, text, project, ...options } = await parseBody(c, NEW_SCHEDULE);
  const caller = callerInProject(c, project);
  const schedule = await addSchedule(c.var.app, caller, {
    expression,
    tz,
    missed,
    text,
    options: parseOptions(options),
  });
  warnAboutReboots(c.var.app.paths, caller);
  return c.json(schedule, 201);
});

scheduleRoutes.post("/:id/edit", async (c) => {
  const { expression, tz, missed, text, unset, ...options } = await parseBody(c, CHANGES);
  const changes = { expression, tz, missed, text, unset, options: parseOptions(options) };
  return c.json(await editSchedule(c.var.app, c.var.caller, idParam(c), changes));
});

scheduleRoutes.post("/:id/remove", async (c) => c.json(await changeSchedule(c.var.app, idParam(c), "remove")));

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
