import { join, relative } from "node:path";
import { isTrusted } from "../../base/config/trust.ts";
import { nextStep } from "../../base/next-step.ts";
import { listSchedules, removeSchedule } from "../../state/schedules/records.ts";
import { findProject } from "../../workspace/git/project.ts";
import type { App } from "../app.ts";
import type { Caller } from "../caller.ts";
import { wakeDaemon } from "../daemon-client/lifecycle.ts";
import { listGoalFiles, readGoalFile } from "../goals/goal-file.ts";
import { addSchedule } from "./define.ts";
import { type ScheduleView, toScheduleView } from "./read.ts";

/** Adds, updates and removes a project's schedules to match the `schedule:` lines of its goal files. */
export async function syncSchedules(app: App, caller: Caller) {
  const { paths, store } = app;
  const { warn } = caller;
  const { root } = await findProject(caller.folder, caller.env);
  // Every file is read before anything is saved, so that one bad file changes nothing.
  const files = listGoalFiles(join(root, "goals")).map((path) => ({
    file: relative(root, path),
    ...readGoalFile(path),
  }));
  const scheduled = files.filter(({ schedule }) => schedule.expression);

  const schedules: ScheduleView[] = [];
  const skipped: string[] = [];
  for (const { schedule, trustDigest, ...goal } of scheduled) {
    if (isTrusted(paths, root, { [goal.file]: trustDigest }))
      schedules.push(await addSchedule(app, caller, { ...goal, ...schedule, expression: schedule.expression ?? "" }));
    else skipped.push(goal.file);
  }
  if (skipped.length)
    warn(`Skipped ${skipped.join(", ")}: new or changed.`, [
      nextStep("To allow it, once you have read it", "trust"),
      nextStep("Then", "syncSchedules"),
    ]);

  const removed = listSchedules(store).filter(
    ({ project, file }) => project === root && file && !scheduled.some((each) => each.file === file),
  );
  for (const { id } of removed) removeSchedule(store, id);
  if (removed.length) await wakeDaemon(paths);
  return { schedules, removed: removed.map(toScheduleView), skipped };
}
