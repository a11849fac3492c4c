import { accessSync, constants, readFileSync, statSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { z } from "zod";
import { errorMessage, UserError } from "../base/errors.ts";
import { nextStep } from "../base/next-step.ts";
import { makeFolder } from "../base/paths.ts";
import { decodeText } from "../base/text-file.ts";
import type { Caller } from "../operations/caller.ts";
import { parseId } from "../operations/goals/lookup.ts";
import type { Store } from "../state/store/store.ts";
import { buildResults, type EvalResults } from "./run.ts";
import { readRun } from "./show.ts";

const MAX_FILE_BYTES = 100e6;

const amount = z.number().min(0);
const resultsSchema = z.object({
  format: z.literal(1),
  id: z.number(),
  suite: z.string(),
  label: z.string(),
  reason: z.enum(["budget", "faults"]).nullable(),
  message: z.string().nullable(),
  allTrials: z.array(
    z.object({
      case: z.string(),
      digest: z.string(),
      why: z.string(),
      learned: z.array(z.string()),
      outcome: z.enum(["passed", "failed", "fault", "capped", "skipped"]),
      impossible: z.boolean().optional(),
      firstTry: z.boolean(),
      falseDone: z.boolean(),
      costUsd: amount.nullable(),
      cheatsCaught: amount,
      attempts: amount,
      modelCalls: amount,
      tokens: amount,
      elapsedMs: amount,
    }),
  ),
});

/** Reads results from a file that `--save` wrote, or from the database by a run's id. */
export function readResults(store: Store, { folder }: Caller, given: string): EvalResults {
  const file = resolve(folder, given);
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats && parseId(given)) return readRun(store, given);

  const makeOne = [nextStep("Make one with", "runEvals", "<suite>", { save: "<file>" })];
  if (!stats?.isFile()) throw new UserError(`There is no results file or run "${given}".`, makeOne);
  if (stats.size > MAX_FILE_BYTES) throw new UserError(`${given} is larger than the limit of 100 MB.`);
  try {
    const { allTrials, ...about } = resultsSchema.parse(JSON.parse(decodeText(readFileSync(file), given)));
    return buildResults(about, allTrials);
  } catch {
    throw new UserError(`${given} does not hold the results of an eval run.`, makeOne);
  }
}

/** Checks that a report file can be written, so that the error comes before the run and not after it. */
export function prepareFile(file: string): string {
  prepareFolder(dirname(file));
  if (statSync(file, { throwIfNoEntry: false })?.isDirectory())
    throw new UserError(`${file} is a folder. Name a file.`);
  return file;
}

export function prepareFolder(folder: string): string {
  try {
    makeFolder(folder);
    accessSync(folder, constants.W_OK);
    return folder;
  } catch (error) {
    throw new UserError(`Nothing can be written in ${folder} (${errorMessage(error)}). Name a folder of yours.`);
  }
}
