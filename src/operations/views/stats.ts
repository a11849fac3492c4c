import { UserError } from "../../base/errors.ts";
import { parseChoice, parseDuration } from "../../base/parse-units.ts";
import { toIsoTime } from "../../base/units.ts";
import { sumProjectSpending, sumSpendingSince } from "../../state/budgets/spending.ts";
import { countUnfinished } from "../../state/queue/unfinished.ts";
import { PERIODS } from "../../state/stats/calendar.ts";
import { GROUPINGS } from "../../state/stats/read.ts";
import { computeGroups, computeTrends } from "../../state/stats/trends.ts";
import type { Store } from "../../state/store/store.ts";
import { countOwnChecks } from "../../state/trace/own-checks.ts";
import type { Caller } from "../caller.ts";
import { findProjectRoot } from "../project/root.ts";

export interface StatsOptions {
  since?: string;
  period?: string;
  by?: string;
  here?: boolean;
}

export type Stats = Awaited<ReturnType<typeof readStats>>;

const MAX_SINCE_MS = 36_500 * 86_400_000;

/** Reads statistics about past goals. It never starts the daemon. */
export async function readStats(store: Store, caller: Caller, options: StatsOptions = {}) {
  const since = options.since === undefined ? null : parseSince(options.since);
  const period = options.period === undefined ? undefined : parseChoice(options.period, PERIODS);
  const by = options.by === undefined ? null : parseChoice(options.by, GROUPINGS);
  const project = options.here ? await findProjectRoot(store, caller) : null;

  return {
    startAt: toIsoTime(since),
    project,
    ...countUnfinished(store, project),
    ...computeTrends(store, { since, project }, period),
    ownChecks: countOwnChecks(store, { since, project }),
    by,
    groups: by ? computeGroups(store, { since, project }, by) : [],
  };
}

/** Everything that was spent on models, also by goals that are unfinished or cancelled. Evals belong to no project. */
export async function readSpending(store: Store, caller: Caller, { since, here }: StatsOptions) {
  const start = since === undefined ? 0 : parseSince(since);
  return here ? sumProjectSpending(store, await findProjectRoot(store, caller), start) : sumSpendingSince(store, start);
}

/** Parses a duration back from now, or an ISO date or time. A time without a zone is local. */
export function parseSince(given: string): number {
  const text = given.normalize("NFKC").trim().toUpperCase();
  const [, date, clock = "00:00"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d\S*))?$/.exec(text) ?? [];
  const refusal = new UserError(
    `--since takes a duration of up to 100 years, such as 12h, 30d or 8w, or a date such as 2026-03-09, and not ${JSON.stringify(given)}.`,
  );

  if (!date) {
    try {
      return Date.now() - parseDuration(given, MAX_SINCE_MS);
    } catch {
      throw refusal;
    }
  }

  const time = Date.parse(`${date}T${clock}`);
  // Date reads 30 February as a day in March.
  if (Number.isNaN(time) || !new Date(date).toISOString().startsWith(date)) throw refusal;
  if (time > Date.now()) throw new UserError(`${given} is in the future. Give --since a time that has passed.`);
  return time;
}
