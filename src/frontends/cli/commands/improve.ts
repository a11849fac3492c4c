import { UserError } from "../../../base/errors.ts";
import { parseCount, parseDollars } from "../../../base/parse-units.ts";
import { improve } from "../../../evals/improve/improve.ts";
import { openSuite } from "../../../evals/suite.ts";
import { parseFlag } from "../../../operations/goals/options.ts";
import { addSchedule, warnAboutReboots } from "../../../operations/schedules/define.ts";
import type { CommandContext } from "../context.ts";
import { interruptible } from "../interruptible.ts";
import { renderImprovement } from "../render/improve.ts";
import { sanitise } from "../terminal.ts";
import { renderSchedule } from "./cron.ts";

type Flags = Partial<Record<"maxCost" | "maxTrials" | "model" | "schedule" | "tz", string>> & { dryRun?: true };

const INTERRUPTED = "Interrupted. The evidence so far is kept, and the next run goes on from it.";

export async function run(context: CommandContext, name: string | undefined, flags: Flags): Promise<void> {
  const { model, dryRun, schedule: expression, tz } = flags;
  const limits = {
    maxCost: parseFlag("maxCost", flags.maxCost, parseDollars) ?? 2,
    maxTrials: parseFlag("maxTrials", flags.maxTrials, parseCount) ?? 40,
  };
  const suite = name ?? "own";
  if (limits.maxTrials < 2) throw new UserError("--max-trials: a pair takes two trials. Give 2 or more.");
  if (tz && !expression) throw new UserError("--tz goes with --schedule.");

  if (expression !== undefined) {
    // The schedule stores the suite's absolute path, because the daemon has another working directory.
    const { folder } = await openSuite(context.app.paths, context.caller, suite);
    const schedule = await addSchedule(context.app, context.caller, {
      expression,
      tz,
      text: `goal improve ${suite}`,
      options: { model },
      improve: { ...limits, suite: suite === "own" ? suite : folder },
    });
    await context.print(schedule, () => renderSchedule(schedule));
    return warnAboutReboots(context.app.paths, context.caller);
  }

  const progress = (id: number, testCase: string, outcome: string) =>
    console.error(sanitise(`  learning ${id} on ${testCase}: ${outcome}`));
  const report = await interruptible(context.caller, INTERRUPTED, (caller) =>
    improve(context.app, caller, { ...limits, suite, model, dryRun, progress }),
  );
  await context.print(report, () => renderImprovement(report, dryRun === true));
  process.exitCode = report.reason === "faults" ? 3 : 0;
}
