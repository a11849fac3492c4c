import { parseCount, parseDollars } from "../../config/units.ts";
import { UserError } from "../../config/user-error.ts";
import { improve as runImprove } from "../../evals/improve/improve.ts";
import { openSuite } from "../../evals/suite.ts";
import { parseFlag } from "../../operations/options.ts";
import { addSchedule, warnAboutReboots } from "../../operations/schedules.ts";
import type { Door } from "../door.ts";
import { interruptible } from "../interruptible.ts";
import { renderImprovement } from "../render/improve.ts";
import { plain } from "../terminal.ts";
import { describe } from "./cron.ts";

type Flags = Partial<Record<"maxCost" | "maxTrials" | "model" | "schedule" | "tz", string>> & { dryRun?: true };

const INTERRUPTED = "Interrupted. The evidence so far is kept, and the next run goes on from it.";

export async function improve(door: Door, name: string | undefined, flags: Flags): Promise<void> {
  const { model, dryRun, schedule: expression, tz } = flags;
  const limits = {
    maxCost: parseFlag("maxCost", flags.maxCost, parseDollars) ?? 2,
    maxTrials: parseFlag("maxTrials", flags.maxTrials, parseCount) ?? 40,
  };
  const suite = name ?? "own";
  if (limits.maxTrials < 2) throw new UserError("--max-trials: a pair takes two trials. Give 2 or more.");
  if (tz && !expression) throw new UserError("--tz goes with --schedule.");

  if (expression !== undefined) {
    // The daemon stands in another folder.
    const { folder } = await openSuite(door.caller, suite);
    const improve = { ...limits, suite: suite === "own" ? suite : folder };
    const text = `goal improve ${suite}`;
    const schedule = await addSchedule(door.caller, { expression, tz, text, options: { model }, improve });
    await door.answer(schedule, () => describe(schedule));
    return warnAboutReboots(door.caller);
  }

  const progress = (id: number, testCase: string, outcome: string) =>
    console.error(plain(`  learning ${id} on ${testCase}: ${outcome}`));
  const report = await interruptible(door.caller, INTERRUPTED, (caller) =>
    runImprove(caller, { ...limits, suite, model, dryRun, progress }),
  );
  await door.answer(report, () => renderImprovement(report, dryRun === true));
  process.exitCode = report.reason === "faults" ? 3 : 0;
}
