import type { ToolCall } from "../models/model.ts";
import { createCacheKey } from "../state/cache/entries.ts";

const MAX_CYCLE_LENGTH = 4;
const TIMES = /(?<!\d)\d+(\.\d+)? ?m?s\b|duration\S* [\d.]+|\d\d:\d\d:\d\d/g;

/**
 * A hash of a call and its result, ignoring durations and times. Rerunning tests between different edits does not count
 * as a loop, because the edits have different hashes.
 */
export const fingerprintCall = (call: ToolCall, result: string) =>
  createCacheKey(call.name, call.args, result.replace(TIMES, ""));

/** How many times in a row the latest call, or short cycle of calls, has been made. */
export function countRepeats(fingerprints: string[]): number {
  let max = 1;
  for (let period = 1; period <= MAX_CYCLE_LENGTH; period++) {
    let length = period;
    while (length < fingerprints.length && fingerprints.at(-length - 1) === fingerprints.at(period - length - 1))
      length++;
    max = Math.max(max, Math.floor(length / period));
  }
  return max;
}
